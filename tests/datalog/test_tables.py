"""Rows with named columns, and mypy's view of them."""

import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support.row_types import stub
from whycopy.datalog.library import load_rules
from whycopy.datalog.rules import Column
from whycopy.datalog.tables import Tables


def test_rows_have_the_columns_of_the_declaration():
    tables = Tables(load_rules(), {"edge": [(1, 2)], "result": [(3, 4, 5)]})
    assert [(row.from_, row.to) for row in tables.edge] == tables["edge"] == [(1, 2)]
    assert tables.result[0].index == 5


def test_a_relation_that_was_not_asked_for_is_not_empty_but_an_error():
    with pytest.raises(AttributeError, match="not asked for `writes`"):
        _ = Tables(load_rules(), {}).writes


def test_mypy_fails_where_a_column_has_changed(tmp_path):
    aliases = load_rules().relations["aliases"]
    stubs = {
        "same": [aliases],
        "renamed": [replace(aliases, columns=[Column("operand", "Use", False), aliases.columns[1]])],
        "retyped": [replace(aliases, columns=[Column("use", "Name", True), aliases.columns[1]])],
        "private": [],
    }
    for name, relations in stubs.items():
        (tmp_path / f"{name}.pyi").write_text(stub(relations))
        reader = f"from {name} import Tables\ndef first(tables: Tables) -> int:\n    return tables.aliases[0].use\n"
        (tmp_path / f"reads_{name}.py").write_text(reader)
    command = [sys.executable, "-m", "mypy", "--no-site-packages", "--ignore-missing-imports", "."]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.splitlines()
    assert {line.partition(":")[0]: line.split()[-1] for line in lines if ": error:" in line} == {
        "reads_renamed.py": "[attr-defined]",
        "reads_retyped.py": "[return-value]",
        "reads_private.py": "[attr-defined]",
    }
