"""clingo's grounder as a Datalog engine. Stratified rules ground to facts, so nothing is left to search."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice

import clingo

from whycopy.datalog.engine import EngineError, Table
from whycopy.datalog.functions import Functions
from whycopy.datalog.pruning import live_relations
from whycopy.datalog.rules import Relation, Rules, predicate

_TO_TUPLES = str.maketrans("[]", "()")
_PREDICATE = re.compile(r'"[^"]*"|\b(?:r_(\w+)|(step_\w+))')
# A theory atom collects all rows of a relation. Printing it is several times faster than visiting each row.
_THEORY = "#theory output { term {}; &rows/1 : term, directive }."
# Past this many facts, memory matters more than not deriving a relation twice.
_MOST_FACTS_KEPT = 200_000


class Clingo:
    """Keeps what it has derived, so a later question about the same facts grounds only what is new or has changed."""

    name = "clingo"

    def __init__(self) -> None:
        self._grounder: _Grounder | None = None
        # A thread's first C++ exception allocates. If that one reported a lack of memory, glibc would end the process.
        with suppress(RuntimeError):
            clingo.parse_term("(", logger=lambda *_: None)

    def solve(self, rules: Rules, facts: Mapping[str, Table], outputs: Sequence[str]) -> dict[str, Table]:
        relations = live_relations(rules, facts, outputs)
        grounder, self._grounder = self._grounder or _Grounder(), None
        try:
            tables = grounder.solve(relations, facts, [rules.relations[name] for name in outputs])
        except RuntimeError as error:
            raise EngineError(f"clingo failed: {error}") from error
        if sum(len(facts.get(relation.name, ())) for relation in relations) <= _MOST_FACTS_KEPT:
            self._grounder = grounder
        return tables


def new_control() -> clingo.Control:
    control = clingo.Control(["--warn=none"])
    # Nothing will be searched, so the solver need not be given each row.
    control.register_observer(clingo.Observer(), replace=True)
    return control


class _Grounder:
    """clingo cannot take a fact back, so a relation is derived under another name for each set of rules and facts that
    it rests on. That name ends in the number of the run that derived it.
    """

    def __init__(self) -> None:
        self._control = new_control()
        self._control.add("base", [], _THEORY)
        self._run = 0
        self._facts_seen: dict[str, list[Table]] = defaultdict(list)
        self._bits: dict[tuple[object, ...], int] = {}
        self._runs: dict[tuple[str, int], int] = {}
        self._rows: dict[str, Table] = {}

    def solve(
        self, relations: Sequence[Relation], facts: Mapping[str, Table], outputs: Sequence[Relation]
    ) -> dict[str, Table]:
        self._run += 1
        runs = {key[0]: self._runs.setdefault(key, self._run) for key in self._foundations(relations, facts).items()}
        names = {each.name: f"{each.name}_{runs[each.name]}" for each in outputs}
        unread = {names[each.name]: each for each in outputs if names[each.name] not in self._rows}
        program = [_output_rule(name, relation) for name, relation in unread.items()]
        for relation in (relation for relation in relations if runs[relation.name] == self._run):
            program += [clause.text for clause in relation.clauses]
            program += [loading_rule(relation)] if facts.get(relation.name) else []

        def versioned(found: re.Match[str]) -> str:
            return f"{found[0]}_{runs[found[1]] if found[1] else self._run}" if found.lastindex else found[0]

        self._control.add(f"run{self._run}", [], _PREDICATE.sub(versioned, "\n".join(program)))
        self._control.ground([(f"run{self._run}", [])], context=Facts(facts))
        for atom in islice(self._control.theory_atoms, len(self._rows), None):
            name = atom.term.arguments[0].name.strip('"')
            self._rows[name] = _rows(str(atom))
        return {output: self._rows[name] for output, name in names.items()}

    def _foundations(self, relations: Sequence[Relation], facts: Mapping[str, Table]) -> dict[str, int]:
        """For each relation, a bit for its own rules and facts and for those of each that it is derived from."""
        masks, sources = {}, {}
        for relation in relations:
            rows, seen = facts.get(relation.name, []), self._facts_seen[relation.name]
            if rows not in seen:
                seen.append(rows)
            definition = relation.name, seen.index(rows), *(clause.text for clause in relation.clauses)
            masks[relation.name] = 1 << self._bits.setdefault(definition, len(self._bits))
            sources[relation.name] = relation.sources()
        before: dict[str, int] = {}
        while before != masks:
            before = dict(masks)
            for name, names in sources.items():
                for source in names:
                    masks[name] |= masks[source]
        return masks


class Facts(Functions):
    """Hands rows to the grounder as terms, which is several times faster than parsing them as rules."""

    def __init__(self, facts: Mapping[str, Table]) -> None:
        self._facts = facts

    def rows(self, relation: clingo.Symbol) -> Sequence[clingo.Symbol]:
        # JSON arrays and clingo tuples differ only in their brackets. Symbols hold no quotes.
        text = json.dumps(self._facts[relation.string], separators=(",", ":"), ensure_ascii=False, check_circular=False)
        parts = f"{text[:-1]},]".split('"')
        parts[::2] = '"'.join(parts[::2]).translate(_TO_TUPLES).split('"')
        return clingo.parse_term('"'.join(parts)).arguments


def _variables(relation: Relation) -> str:
    return ",".join(f"X{position}" for position in range(len(relation.columns)))


def loading_rule(relation: Relation) -> str:
    row = _variables(relation)
    return f'{predicate(relation.name)}({row}) :- ({row}) = @rows("{relation.name}").'


def _output_rule(name: str, relation: Relation) -> str:
    row = _variables(relation)
    return f'&rows("{name}") {{ {row or "()"} : {predicate(relation.name)}({row}) }}.'


def _rows(printed: str) -> Table:
    """From `&rows("name"){1,"a";(-2),"b"}`."""
    if not (elements := printed[printed.index("{") + 1 : -1]):
        return []
    parts = elements.split('"')
    parts[::2] = '"'.join(parts[::2]).replace("(", "").replace(")", "").replace(";", "],[").split('"')
    return list(map(tuple, json.loads("[[" + '"'.join(parts) + "]]")))
