"""Relations as tables, with ids shown as the things and places that they stand for."""

from __future__ import annotations

from collections.abc import Iterator

from whycopy.diagnosis.places import Places
from whycopy.engines import Table
from whycopy.engines.rules import Relation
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


def readable_rows(relation: Relation, rows: Table, program: Program) -> list[list[str]]:
    places = Places(program)

    def cell(value: int | str, type: str) -> str:
        if type not in ID_TYPES or not isinstance(value, int) or not 0 < value < program.size:
            return str(value)
        span = places.span(program.entity(value))
        return f"{entity_name(program, value)}@{span.line}:{span.column}"

    return [[cell(value, column.type) for value, column in zip(row, relation.columns, strict=True)] for row in rows]


def table_lines(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, ["-" * width for width in widths], *rows):
        yield printable("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
