"""Unit tests for rules. With `pytest_plugins = ["whycopy.testing"]`, a test that takes `solve` runs on every engine."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path
from textwrap import dedent
from typing import Any

import pytest
from networkx.utils import UnionFind

from whycopy.analysis.analyze import Analysis
from whycopy.analysis.asking import REPORTED, ask
from whycopy.base.options import Options
from whycopy.datalog.engines import Table, available_engines, select_engine
from whycopy.datalog.library import load_rules
from whycopy.datalog.rules import Rules
from whycopy.datalog.symbols import to_symbol, to_text
from whycopy.datalog.tables import Tables
from whycopy.facts.places import Places
from whycopy.facts.solver import Solver
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.oneshot.decisions import Decisions, decide
from whycopy.oneshot.hazards import hazards_by_owner
from whycopy.oneshot.replay import RELATIONS
from whycopy.reports.tables import ID_TYPES, entity_name

Rows = set[Any]
"""Tuples; but for a relation of one column, its plain cells."""

_HAZARD_PAIRS = "hazard_pairs"
_GIVEN_NAME = re.compile(r".*// as (\w+)$", re.MULTILINE)


class Solve:
    """Whole relations, from an MLIR snippet or from a few facts."""

    def __init__(self, engine: str) -> None:
        self.engine = engine

    def __call__(
        self,
        mlir: str,
        *relations: str,
        rules: Iterable[Path | str] = (),
        asked: Iterable[tuple[str, str]] | None = None,
        **options: Any,
    ) -> Any:
        """The rows of each relation, with ids as names: `%t`, `tensor.insert`, `tensor.insert(%t)`, `^bb1`.

        Where a snippet has several things of one name, each gets its line, as in `tensor.insert(%t)@3`; and if they
        share that too, its column. Or end a line in `// as early`: its operation is then `early`, with the regions
        `early{0}` and so on, and the operand `early(%t)`; or `early(%t)#0` and `early(%t)#1` if it has `%t` twice.

        One relation gives its rows, several give a tuple of them. Two need more than the snippet:

        - `hazard_pairs` is what the ranges of `hazard` mean: each `(read group, write, cause)` that is in a range and
          in no hole, where the two would share a buffer if all operands were in place.
        - `exemption` answers the `(read, write)` names in `asked`; without those, each in-place write with each read
          of its alias class.
        """
        chunks, errors = parse(Source("<snippet>", dedent(mlir).lstrip("\n")))
        if errors:
            raise errors[0]
        program, rules = Program(chunks), list(rules)
        names = unique_names(program)
        solver = Solver(program, Options(engine=self.engine, **options), load_rules([*map(Path, rules)]))
        # The decisions are the same on every engine, and the embedded one starts faster.
        decisions = decide(Solver(program, Options(engine="clingo", **options), solver.rules))
        given = decisions.facts
        if REPORTED & {relation.name for relation in solver.rules.needed_for(_declared(solver.rules, relations))}:
            given = Analysis(chunks, Options(engine="clingo", rules=rules, **options)).facts
        if asked is not None:
            ids = {name: id for id, name in names.items()}
            given["asked"] = [(ids[read], ids[write]) for read, write in asked]
        elif "exemption" in relations:
            given["asked"] = _pairs_in_place(decisions)
        relations = tuple(map(solver.rules.named, relations))
        wanted = [each for name in relations for each in (RELATIONS if name == _HAZARD_PAIRS else [name])]
        tables = ask(solver, wanted, **given)
        found = []
        for name in relations:
            if name == _HAZARD_PAIRS:
                table, is_id = _hazard_pairs(program, tables), [True, True, False]
            else:
                table = tables[name]
                is_id = [column.type in ID_TYPES for column in solver.rules.relations[name].columns]
            rows = [
                [names.get(cell, cell) if named else cell for cell, named in zip(row, is_id, strict=True)]
                for row in table
            ]
            found.append(_rows(rows))
        return found[0] if len(found) == 1 else tuple(found)

    def facts(self, *relations: str, rules: Iterable[Path | str] = (), **facts: Iterable[tuple[Any, ...]]) -> Any:
        """The same from facts alone, which may be given for any relation. Ids are plain numbers."""
        loaded = load_rules([*map(Path, rules)])
        given = {loaded.named(name): [_mapped(to_symbol, row) for row in rows] for name, rows in facts.items()}
        relations = tuple(map(loaded.named, relations))
        if unknown := (given.keys() | set(relations)) - loaded.relations.keys():
            raise KeyError(f"no such relation: {', '.join(sorted(unknown))}")
        tables = select_engine(self.engine).solve(loaded, given, relations)
        found = [_rows(tables[name]) for name in relations]
        return found[0] if len(found) == 1 else tuple(found)


def _declared(rules: Rules, names: Iterable[str]) -> list[str]:
    return [rules.named(name) for name in names if name != _HAZARD_PAIRS]


def _rows(rows: Iterable[Any]) -> Rows:
    return {row[0] if len(row) == 1 else row for row in (_mapped(to_text, row) for row in rows)}


def _mapped(convert: Callable[[str], str], row: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(convert(cell) if isinstance(cell, str) else cell for cell in row)


def _alias_classes(program: Program, tables: Tables, out_of_place: Container[int] = ()) -> UnionFind[int]:
    """Of values, and of operands, which go with their values."""
    classes: UnionFind[int] = UnionFind()
    for use in program.tensor_uses:
        classes.union(use.id, use.value.id)
    for row in tables.aliases:
        if row.use not in out_of_place:
            classes.union(row.use, row.value)
    return classes


def _hazard_pairs(program: Program, tables: Tables) -> Table:
    classes = _alias_classes(program, tables)
    return [
        (hazard.group, write, hazard.cause)
        for value, hazards in hazards_by_owner(program, tables).items()
        for hazard in hazards
        for write in (row.use for row in tables.writes)
        if hazard.first <= write <= hazard.last and classes[write] == classes[value]
    ]


def _pairs_in_place(decisions: Decisions) -> Table:
    tables, out_of_place = decisions.tables, decisions.replay.out_of_place
    classes = _alias_classes(decisions.program, tables, out_of_place)
    return [
        (read, write)
        for write in (row.use for row in tables.writes)
        if write not in out_of_place
        for read in (row.use for row in tables.needs_contents)
        if classes[read] == classes[write]
    ]


def _given_names(program: Program, places: Places) -> Iterator[tuple[int, str]]:
    """The names that `// as NAME` gives."""
    for op in program.operations:
        if given := _GIVEN_NAME.match(places.source(op).text, op.name_start):
            yield op.id, given[1]
            yield from ((region.id, f"{given[1]}{{{index}}}") for index, region in enumerate(op.regions))
            counts = Counter(use.name for use in op.operands)
            for index, use in enumerate(op.operands):
                yield use.id, f"{given[1]}({use.name})" + f"#{index}" * (counts[use.name] > 1)


def unique_names(program: Program) -> dict[int, str]:
    places, ids = Places(program), range(1, program.size)
    spans = {id: places.span(program.entity(id)) for id in ids}
    names = {id: entity_name(program, id) for id in ids} | dict(_given_names(program, places))
    for suffix in ("@{0.line}", ":{0.column}"):
        counts = Counter(names.values())
        names = {id: name + suffix.format(spans[id]) * (counts[name] > 1) for id, name in names.items()}
    return names


@pytest.fixture(params=available_engines())
def solve(request: pytest.FixtureRequest) -> Solve:
    return Solve(request.param)
