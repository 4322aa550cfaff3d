"""clingo's grounder as a Datalog engine. Stratified rules ground to facts, so nothing is left to search."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import clingo

from whycopy.datalog.engine import EngineError, Table
from whycopy.datalog.functions import Functions
from whycopy.datalog.pruning import live_relations
from whycopy.datalog.rules import Relation, Rules, predicate

_TO_TUPLES = str.maketrans("[]", "()")
_TO_ARRAYS = str.maketrans("()", "[]")
_PREDICATE = re.compile(r'"[^"]*"|\b(?:r_(\w+)|(step_\w+))')
# Past this many facts, memory matters more than not deriving a relation twice.
_MOST_FACTS_KEPT = 200_000


class _Grounded(NamedTuple):
    run: int
    rules: list[str]
    facts: Table
    sources: dict[str, int]
    """For each relation that it was derived from, the run that grounded that."""


class Clingo:
    """Keeps what it has derived, so a later question about the same facts grounds only what is new or has changed."""

    name = "clingo"

    def __init__(self) -> None:
        self._control: clingo.Control | None = None
        self._grounded: dict[str, _Grounded] = {}
        self._runs = 0
        # A thread's first C++ exception allocates. If that one reported a lack of memory, glibc would end the process.
        with suppress(RuntimeError):
            clingo.parse_term("(", logger=lambda *_: None)

    def solve(self, rules: Rules, facts: Mapping[str, Table], outputs: Sequence[str]) -> dict[str, Table]:
        relations = live_relations(rules, facts, outputs)
        control = self._control or clingo.Control(["--warn=none"])
        self._control, self._runs = None, self._runs + 1
        try:
            control.add(f"run{self._runs}", [], self._new_rules(relations, facts))
            control.ground([(f"run{self._runs}", [])], context=Facts(facts))
            tables = {name: self._rows(control, rules.relations[name]) for name in outputs}
            if sum(len(facts.get(relation.name, ())) for relation in relations) <= _MOST_FACTS_KEPT:
                self._control = control
            return tables
        except RuntimeError as error:
            raise EngineError(f"clingo failed: {error}") from error
        finally:
            if self._control is None:
                self._grounded.clear()

    def _new_rules(self, relations: list[Relation], facts: Mapping[str, Table]) -> str:
        """clingo cannot take a fact back, so a relation that has changed is derived anew under another name."""
        stale = self._stale(relations, facts)
        runs = {each.name: self._runs if each.name in stale else self._grounded[each.name].run for each in relations}
        program = []
        for relation in relations:
            if relation.name in stale:
                texts, rows = [clause.text for clause in relation.clauses], facts.get(relation.name, [])
                sources = {name: runs[name] for clause in relation.clauses for name in clause.mentions}
                self._grounded[relation.name] = _Grounded(self._runs, texts, rows, sources)
                program += [*texts, loading_rule(relation)] if rows else texts

        def versioned(found: re.Match[str]) -> str:
            return f"{found[0]}_{runs[found[1]] if found[1] else self._runs}" if found.lastindex else found[0]

        return _PREDICATE.sub(versioned, "\n".join(program))

    def _stale(self, relations: list[Relation], facts: Mapping[str, Table]) -> set[str]:
        readers, changed = defaultdict(set), []
        for relation in relations:
            for clause in relation.clauses:
                for name in clause.mentions:
                    readers[name].add(relation.name)
            known, rows = self._grounded.get(relation.name), facts.get(relation.name, [])
            if (
                known is None
                or known.rules != [clause.text for clause in relation.clauses]
                or (known.facts is not rows and known.facts != rows)
                or any(self._grounded[name].run != run for name, run in known.sources.items())
            ):
                changed.append(relation.name)
        stale = set(changed)
        while changed:
            fresh = readers[changed.pop()] - stale
            stale |= fresh
            changed += fresh
        return stale

    def _rows(self, control: clingo.Control, relation: Relation) -> Table:
        name = f"{predicate(relation.name)}_{self._grounded[relation.name].run}"
        atoms = [atom.symbol for atom in control.symbolic_atoms.by_signature(name, len(relation.columns))]
        if not relation.columns:
            return [()] * len(atoms)
        # Printing them all at once is several times faster than taking each apart.
        printed = str(clingo.Function("", [*atoms, clingo.Number(0), clingo.Number(0)]))
        return list(map(tuple, json.loads(_outside_strings(printed, _TO_ARRAYS, without=name))[:-2]))


class Facts(Functions):
    """Hands rows to the grounder as terms, which is several times faster than parsing them as rules."""

    def __init__(self, facts: Mapping[str, Table]) -> None:
        self._facts = facts

    def rows(self, relation: clingo.Symbol) -> Sequence[clingo.Symbol]:
        text = json.dumps(self._facts[relation.string], separators=(",", ":"), ensure_ascii=False, check_circular=False)
        return clingo.parse_term(_outside_strings(f"{text[:-1]},]", _TO_TUPLES)).arguments


def _outside_strings(text: str, brackets: dict[int, int], without: str = "") -> str:
    """JSON arrays and clingo tuples differ only in their brackets. Symbols hold no quotes."""
    parts = text.split('"')
    parts[::2] = '"'.join(parts[::2]).replace(without, "").translate(brackets).split('"')
    return '"'.join(parts)


def loading_rule(relation: Relation) -> str:
    row = ",".join(f"X{position}" for position in range(len(relation.columns)))
    return f'{predicate(relation.name)}({row}) :- ({row}) = @rows("{relation.name}").'
