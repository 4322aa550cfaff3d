"""The relations that a run of the rules returns, with named columns.

mypy reads tables.pyi instead of this file. `make setup` writes that from the `.decl`s of the exported relations.
"""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Mapping
from functools import cache, partial
from keyword import iskeyword
from typing import Any

from whycopy.datalog.engine import Table
from whycopy.datalog.rules import Relation, Rules


class Tables(dict[str, Table]):
    """`tables.aliases` has rows with the fields `use` and `value`. `tables[name]` has plain tuples."""

    def __init__(self, rules: Rules, rows: Mapping[str, Table]) -> None:
        super().__init__(rows)
        self._rules = rules

    def __getattr__(self, name: str) -> list[Any]:
        if name not in self:
            raise AttributeError(f"the rules were not asked for `{name}`")
        row_type = _row_type(name, field_names(self._rules.relations[name]))
        rows = vars(self)[name] = list(map(partial(tuple.__new__, row_type), self[name]))
        return rows


def field_names(relation: Relation) -> tuple[str, ...]:
    """The names of the columns, with an underscore after a Python keyword."""
    return tuple(column.name + "_" * iskeyword(column.name) for column in relation.columns)


@cache
def _row_type(name: str, fields: tuple[str, ...]) -> type[tuple[Any, ...]]:
    return namedtuple(f"{name}_row", fields)
