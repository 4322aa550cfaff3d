"""Relations as tables, with ids shown as the things and places that they stand for."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from whycopy.datalog.engines import Table
from whycopy.datalog.rules import OWN, Relation
from whycopy.datalog.symbols import to_text
from whycopy.facts.places import Places
from whycopy.frontend.ir import Block, Region, Use
from whycopy.frontend.program import Program
from whycopy.reports.terminal import printable

ID_TYPES = frozenset({"Id", "Op", "Use", "Value", "Block", "Region"})


def entity_name(program: Program, id: int) -> str:
    """`%t` for a value, `tensor.insert(%t)` for an operand, the name of an operation, the label of a block."""
    entity = program.entity(id)
    if isinstance(entity, Use):
        return f"{entity.op.name}({entity.name})"
    if isinstance(entity, Block):
        return entity.label or "^entry"
    return "{}" if isinstance(entity, Region) else entity.name


class Thing(NamedTuple):
    """What an id stands for."""

    line: int
    column: int
    name: str

    def __str__(self) -> str:
        return f"{self.name}@{self.line}:{self.column}"


Cell = Thing | int | str


def readable_rows(relation: Relation, rows: Table, program: Program) -> list[list[Cell]]:
    places = Places(program)

    def cell(value: int | str, type: str) -> Cell:
        if isinstance(value, str):
            return to_text(value)
        if type not in ID_TYPES or not 0 < value < program.size:
            return value
        span = places.span(program.entity(value))
        return Thing(span.line, span.column, entity_name(program, value))

    return [[cell(value, column.type) for value, column in zip(row, relation.columns, strict=True)] for row in rows]


def column_names(relation: Relation) -> list[str]:
    return [column.name.removeprefix(OWN) for column in relation.columns]


def table_lines(header: Sequence[str], cells: Iterable[Sequence[Cell]], right: Container[int] = ()) -> Iterator[str]:
    """The columns in `right` are aligned on the right."""
    rows = [list(map(str, row)) for row in cells]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, ["-" * width for width in widths], *rows):
        padded = ((cell.rjust if at in right else cell.ljust)(widths[at]) for at, cell in enumerate(row))
        yield printable("  ".join(padded).rstrip())
