"""The rows of a query over many files, as a table, as CSV or as JSON."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from whycopy.base import wording
from whycopy.base.findings import Problem
from whycopy.base.paths import quoted
from whycopy.datalog.rules import OWN, Relation
from whycopy.reports.tables import Cell, Thing, column_names, table_lines
from whycopy.reports.terminal import printable

Rows = Sequence[tuple[str, list[Cell]]]
"""Each with the path of its file."""

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t")


def _first_place(row: list[Cell]) -> tuple[int, ...]:
    return next((cell[:2] for cell in row if isinstance(cell, Thing)), ())


def answer_table(relation: Relation, rows: Rows) -> str:
    cells = [[":".join(map(str, (quoted(path), *_first_place(row)))), *row] for path, row in rows]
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


def answers_json(answers: Sequence[tuple[Relation, Rows]], failures: Mapping[str, Sequence[Problem]]) -> str:
    """docs/queries.md describes it."""

    def row_json(relation: Relation, path: str, row: list[Cell]) -> dict[str, object]:
        line, column = _first_place(row) or (None, None)
        cells = (cell._asdict() if isinstance(cell, Thing) else cell for cell in row)
        return {
            "path": path,
            "line": line,
            "column": column,
            "values": dict(zip(column_names(relation), cells, strict=True)),
        }

    relations = {each.name.removeprefix(OWN): [row_json(each, *row) for row in rows] for each, rows in answers}
    errors = [{"path": path, **asdict(problem)} for path, problems in failures.items() for problem in problems]
    return json.dumps({"version": 1, "relations": relations, "errors": errors}) + "\n"
