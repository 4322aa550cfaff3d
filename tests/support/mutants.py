"""Deletes each rule of the kernel in turn, and fails if the cases in tests/rules/safety/cases still hold.

A mutant lacks one rule, one fact of a table, or one side of one `;`. Arguments limit them to those whose file or text
holds one of these words.
"""

import multiprocessing
import sys
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from tests.support.kernel_cases import FILES, Suite
from whycopy.datalog.syntax import bodies, parse_statements

KERNEL = "safety/"


class Mutant(NamedTuple):
    file: str
    text: str
    relation: str
    deleted: frozenset[int]
    """Positions among the relation's clauses, which have no `;`."""

    def of(self, rules):
        relation = rules.relations[self.relation]
        kept = [clause for position, clause in enumerate(relation.clauses) if position not in self.deleted]
        return replace(rules, relations=rules.relations | {self.relation: replace(relation, clauses=kept)})


def mutants(rules):
    for name, relation in rules.relations.items():
        for (file, text), run in groupby(enumerate(relation.clauses), lambda each: (each[1].file, each[1].statement)):
            if file.startswith(KERNEL):
                positions = [position for position, _ in run]
                yield Mutant(file, text, name, frozenset(positions))
                for side, alternatives in _sides(text) if len(positions) > 1 else ():
                    deleted = frozenset(positions[each] for each in alternatives)
                    yield Mutant(file, f"`{side}` in {text}", name, deleted)


def _sides(text):
    """Each side of each `;`, with the numbers of the alternatives that take it."""
    (statement,) = parse_statements([text])
    alternatives = [set(map(id, literals)) for literals in bodies(statement.node)]
    for choice in statement.node.find_data("disjunction"):
        for side in choice.children if len(choice.children) > 1 else ():
            inside = set(map(id, side.iter_subtrees()))
            taking = [number for number, literals in enumerate(alternatives) if literals & inside]
            yield text[side.meta.start_pos : side.meta.end_pos], taking


def survives(mutant, suites):
    return not any(suite.failures(mutant.of(suite.solver.rules)) for suite in suites)


# Each mutant runs in a fork, which inherits the engines and derives only what rests on the deleted rule anew.
_filled = {}


def _run(mutant):
    suites = [suite for suite, relations in _filled.items() if mutant.relation in relations]
    return mutant, survives(mutant, sorted(suites, key=lambda suite: suite.path.stem not in mutant.file))


def main(words):
    for suite in map(Suite, FILES):
        everything = list(mutants(suite.solver.rules))
        heads = sorted({mutant.relation for mutant in everything})
        tables = suite.solve(heads)
        _filled[suite] = {name for name in heads if tables[name]}
        if failures := suite.failures():
            sys.exit("\n".join([f"{suite.path} fails as it is:", *failures]))
    chosen = [each for each in everything if not words or any(word in each.file + each.text for word in words)]
    survivors = 0
    with multiprocessing.get_context("fork").Pool(maxtasksperchild=1) as pool:
        for mutant, has_survived in pool.imap(_run, chosen):
            if has_survived:
                survivors += 1
                print(f"rules/{mutant.file}: no case needs {mutant.text}", flush=True)
    print(f"{len(chosen)} mutants, {survivors} survivors")
    sys.exit(bool(survivors or not chosen))


if __name__ == "__main__":
    main(sys.argv[1:])
