"""Writes mypy's view of `Tables` from the `.decl`s: python -m tests.support.row_types analyzer/datalog/tables.pyi

It has only the exported relations, so mypy also fails where Python reads a folder's private one.
"""

import sys
from pathlib import Path

from tests.support.rule_layers import exports
from whycopy.datalog.library import load_rules
from whycopy.datalog.tables import field_names

_HEAD = """\
# Made by `make setup` from the declarations in rules/.
# A column may be called `index` or `count`, like a method of tuples.
# mypy: disable-error-code="assignment"
from collections.abc import Mapping
from typing import NamedTuple

from whycopy.datalog.engine import Table
from whycopy.datalog.rules import Relation, Rules

def field_names(relation: Relation) -> tuple[str, ...]: ...
"""
_TABLES = """
class Tables(dict[str, Table]):
    def __init__(self, rules: Rules, rows: Mapping[str, Table]) -> None: ...
"""


def stub(relations):
    rows, attributes = "", ""
    for relation in relations:
        row_type = relation.name.title().replace("_", "") + "Row"
        columns = zip(field_names(relation), relation.columns, strict=True)
        fields = "".join(f"    {name}: {'str' if column.is_symbol else 'int'}\n" for name, column in columns)
        rows += f"\nclass {row_type}(NamedTuple):\n{fields or '    ...'}"
        attributes += f"    {relation.name}: list[{row_type}]\n"
    return _HEAD + rows + _TABLES + attributes


def exported_relations():
    # A relation with the name of a method of `dict` can only be read as `tables[name]`.
    exported = set().union(*exports("output").values()) - set(dir(dict))
    return [relation for name, relation in load_rules().relations.items() if name in exported]


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(stub(exported_relations()), encoding="utf-8")
