"""Unit tests for rules. With `pytest_plugins = ["whycopy.testing"]`, a test that takes `solve` runs on every engine."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from textwrap import dedent
from typing import Any

import pytest

from whycopy.decisions import decide
from whycopy.diagnosis.places import Places
from whycopy.engines import available_engines, select_engine
from whycopy.engines.rules import load_rules
from whycopy.folds import all_folds
from whycopy.folds.judge import judge, possible_in
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.options import Options
from whycopy.reports.tables import ID_TYPES, entity_name
from whycopy.solver import Solver

Rows = set[Any]
"""Tuples; but for a relation of one column, its plain cells."""


class Solve:
    """Whole relations, from an MLIR snippet or from a few facts."""

    def __init__(self, engine: str) -> None:
        self.engine = engine

    def __call__(self, mlir: str, *relations: str, rules: Iterable[Path] = (), **options: Any) -> Any:
        """The rows of each relation, with ids as names: `%t`, `tensor.insert`, `tensor.insert(%t)`, `^bb1`.

        Where a snippet has several things of one name, each gets its line, as in `tensor.insert(%t)@3`; and if they
        share that too, its column. One relation gives its rows, several give a tuple of them.
        """
        chunks, errors = parse(Source("<snippet>", dedent(mlir).lstrip("\n")))
        if errors:
            raise errors[0]
        program = Program(chunks)
        solver = Solver(program, Options(engine=self.engine, **options), load_rules(list(rules)))
        # The decisions are the same on every engine, and the embedded one starts faster.
        decisions = decide(Solver(program, Options(engine="clingo", **options), solver.rules))
        tables = judge(solver, possible_in(program, all_folds().values()), relations, **decisions.facts)
        names = unique_names(program)
        found = []
        for name in relations:
            is_id = [column.type in ID_TYPES for column in solver.rules.relations[name].columns]
            rows = [
                [names.get(cell, cell) if named else cell for cell, named in zip(row, is_id, strict=True)]
                for row in tables[name]
            ]
            found.append(_rows(rows))
        return found[0] if len(found) == 1 else tuple(found)

    def facts(self, *relations: str, rules: Iterable[Path] = (), **facts: Iterable[tuple[Any, ...]]) -> Any:
        """The same from facts alone, which may be given for any relation. Ids are plain numbers."""
        given = {name: list(rows) for name, rows in facts.items()}
        loaded = load_rules(list(rules))
        if unknown := (given.keys() | set(relations)) - loaded.relations.keys():
            raise KeyError(f"no such relation: {', '.join(sorted(unknown))}")
        tables = select_engine(self.engine).solve(loaded, given, relations)
        found = [_rows(tables[name]) for name in relations]
        return found[0] if len(found) == 1 else tuple(found)


def _rows(rows: Iterable[Any]) -> Rows:
    return {row[0] if len(row) == 1 else tuple(row) for row in rows}


def unique_names(program: Program) -> dict[int, str]:
    places, ids = Places(program), range(1, program.size)
    spans = {id: places.span(program.entity(id)) for id in ids}
    names = {id: entity_name(program, id) for id in ids}
    for suffix in ("@{0.line}", ":{0.column}"):
        counts = Counter(names.values())
        names = {id: name + suffix.format(spans[id]) * (counts[name] > 1) for id, name in names.items()}
    return names


@pytest.fixture(params=available_engines())
def solve(request: pytest.FixtureRequest) -> Solve:
    return Solve(request.param)
