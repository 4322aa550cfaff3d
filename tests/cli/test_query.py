import csv
import re

import pytest

from tests.support.corpus import LOOP, NO_COPY, write_files
from tests.support.reading import ONE_COPY, invoke
from whycopy.datalog.engines import available_engines
from whycopy.datalog.rules import RuleError

COPIED = """\
.decl copied(use: Use, name: Name)
copied(use, name) :- out_of_place(use), tensor_use(use, op, _, _), operation(op, name, _, _).
.output copied
"""


def rows(here, rules, *arguments, **files):
    write_files(here, {"q.dl": rules} | {f"{name}.mlir": text for name, text in files.items()})
    result = invoke("query", "q.dl", ".", "--format", "csv", *arguments)
    assert result.exit_code == 0, result.stderr
    return list(csv.reader(result.stdout.splitlines()))


@pytest.mark.parametrize("engine", available_engines())
def test_rows_of_a_corpus_with_ids_as_places(here, engine):
    assert rows(here, COPIED, "--engine", engine, a=ONE_COPY, b=NO_COPY, c="\n" + ONE_COPY) == [
        ["file", "line", "column", "use", "name"],
        ["a.mlir", "2", "32", "tensor.insert(%t)@2:32", "tensor.insert"],
        ["c.mlir", "3", "32", "tensor.insert(%t)@3:32", "tensor.insert"],
    ]


def test_the_table_and_a_file_that_does_not_parse(here):
    write_files(here, {"q.dl": COPIED, "a.mlir": ONE_COPY, "b.mlir": "}"})
    result = invoke("query", "q.dl", ".", "missing.mlir")
    assert (result.exit_code, re.findall(r"^\S+: error", result.stderr, re.MULTILINE)) == (
        2,
        ["b.mlir:1:1: error", "missing.mlir:1:1: error"],
    )
    assert result.stdout == (
        "copied: 1 row in 1 file\n"
        "place        use                     name\n"
        "-----------  ----------------------  -------------\n"
        "a.mlir:2:32  tensor.insert(%t)@2:32  tensor.insert\n"
    )


def test_an_aggregate_is_over_one_file(here):
    rules = ".decl total(ops: number)\ntotal(ops) :- ops = count : operation(_, _, _, _).\n.output total"
    found = rows(here, rules, a=ONE_COPY, b=ONE_COPY + "// -----\n" + ONE_COPY, c="")
    assert [(row[0], row[-1]) for row in found[1:]] == [("a.mlir", "4"), ("b.mlir", "8"), ("c.mlir", "0")]


@pytest.mark.parametrize(
    ("relation", "cells"),
    [("finding", {"yield-not-equivalent", "fold-available"}), ("legal", {"loop-destination", "loop-copy"})],
)
def test_findings_and_folds_can_be_asked_for(here, relation, cells):
    assert {row[3] for row in rows(here, "", "--relation", relation, a=LOOP)[1:]} == cells


@pytest.mark.parametrize("engine", available_engines())
def test_a_relation_may_have_the_name_of_an_undocumented_one(here, engine):
    rules = '.decl pooling(pooling: Use, word: symbol)\npooling(use, "pooling") :- out_of_place(use).\n.output pooling'
    assert [row[3:] for row in rows(here, rules, "--engine", engine, a=ONE_COPY)] == [
        ["pooling", "word"],
        ["tensor.insert(%t)@2:32", "pooling"],
    ]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (".decl reads(use: Use)", "q.dl:1:7: `reads` is already declared"),
        (".decl pooling(a: Use)\npooling(1, 2).", "q.dl:2:1: `pooling` has 1 columns"),
    ],
)
def test_an_error_points_into_the_query(here, rules, cause):
    with pytest.raises(RuleError, match=cause):
        rows(here, rules, a="")


@pytest.mark.parametrize(
    ("rules", "options", "cause"),
    [
        ("", [], "has no `.output`"),
        (".output reads, writes", ["--format", "csv"], "choose among reads, writes with --relation"),
        ("", ["--relation", "nothing"], "declares `nothing`"),
    ],
)
def test_it_must_be_clear_what_to_print(here, rules, options, cause):
    write_files(here, {"q.dl": rules})
    result = invoke("query", "q.dl", "-", *options, input="")
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_a_spreadsheet_gets_no_formula(here):
    assert rows(here, COPIED, **{'=1+1,"x"': ONE_COPY})[1][0] == '\'=1+1,"x".mlir'


def test_users_can_unit_test_their_query(solve, tmp_path):
    rules = [write_files(tmp_path, {"q.dl": COPIED.replace("copied", "pooling")}) / "q.dl"]
    assert solve(ONE_COPY, "pooling", "finding", rules=rules) == (
        {("tensor.insert(%t)", "tensor.insert")},
        {("read-after-write", "tensor.insert(%t)"), ("fold-available", "tensor.insert(%t)")},
    )
    facts = {"tensor_use": [(2, 1, 0, 9)], "operation": [(1, "my.op", 0, 2)], "out_of_place": [(2,)]}
    assert solve.facts("pooling", rules=rules, **facts) == {(2, "my.op")}
