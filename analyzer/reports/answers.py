"""The rows of a query over many files, as a table or as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence

from whycopy.base import wording
from whycopy.datalog.rules import OWN, Relation
from whycopy.reports.tables import Cell, Thing, column_names, table_lines
from whycopy.reports.terminal import printable

Rows = Sequence[tuple[str, list[Cell]]]
"""Each with the path of its file."""

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t")


def _first_place(row: list[Cell]) -> tuple[int, ...]:
    return next((cell[:2] for cell in row if isinstance(cell, Thing)), ())


def answer_table(relation: Relation, rows: Rows) -> str:
    cells = [[":".join(map(str, (path, *_first_place(row)))), *row] for path, row in rows]
    files = f" in {wording.counted(len({path for path, _ in rows}), 'file')}" if rows else ""
    lines = [f"{relation.name.removeprefix(OWN)}: {wording.counted(len(rows), 'row')}{files}"]
    lines += table_lines(["place", *column_names(relation)], cells) if rows else ()
    return "\n".join(lines) + "\n"


def answer_csv(relation: Relation, rows: Rows) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["file", "line", "column", *column_names(relation)])
    writer.writerows([_as_text(path), *(_first_place(row) or ("", "")), *map(_as_text, row)] for path, row in rows)
    return text.getvalue()


def _as_text(cell: Cell) -> int | str:
    """A spreadsheet would run a cell that looks like a formula, unless an apostrophe comes first."""
    if isinstance(cell, int):
        return cell
    text = printable(str(cell))
    return "'" * text.startswith(_STARTS_A_FORMULA) + text
