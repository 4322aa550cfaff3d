import pytest

from whycopy.folds import printing
from whycopy.folds.edits import Patch
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.frontend.types import parse_type


def read(text):
    chunks, errors = parse(Source("a.mlir", text))
    assert not errors
    return Program(chunks)


def function(body, end="\n", unit="  "):
    lines = ["func.func @f(%x: i32) {", *(unit + line for line in [*body, "return"]), "}", ""]
    return end.join(lines)


@pytest.mark.parametrize(("end", "unit"), [("\n", "  "), ("\r\n", "\t"), ("\n", "    ")])
def test_new_operations_follow_the_layout(end, unit):
    text = function([], end, unit)
    (anchor,) = read(text).named("func.return")
    assert printing.indent_unit(text, anchor) == unit
    assert printing.line_end(text, len(text)) == end
    assert Patch(text, [printing.insert_above(text, anchor, ["a.b", "a.c"])]).text == function(
        ["a.b", "a.c"], end, unit
    )


def test_reindenting_leaves_empty_lines_empty():
    assert printing.reindented("a {\r\n\r\n  b\r\n}", "", "\t") == "a {\r\n\r\n\t  b\r\n\t}"
    assert printing.reindented("    a\n      b\n", "    ", "  ", first_line=True) == "  a\n    b\n"


@pytest.mark.parametrize(
    ("name", "expected"), [("%sum", ["%sum_0", "%sum_1", "%tile", "%0"]), ("%4", ["%5", "%6", "%7", "%8"])]
)
def test_fresh_names_follow_the_habit_of_the_function(name, expected):
    program = read(function([f"{name} = arith.addi %x, %x : i32"]))
    (op,) = program.named("arith.addi")
    assert [printing.fresh_names(program, op).fresh(hint) for hint in ("sum", "%sum#1", "tile", "%3")] == expected


def test_fresh_names_avoid_values_around_the_function():
    program = read("%tile = arith.constant 0 : i32\n" + function([]))
    assert printing.fresh_names(program, *program.named("func.return")).fresh("tile") == "%tile_0"


def test_types_are_spelled_as_in_the_function():
    program = read("!row = tensor<4xf32>\nfunc.func @f(%x: !row) { return }")
    (op,) = program.named("func.return")
    assert printing.type_spelling(program, parse_type("tensor<4xf32>"), op) == "!row"
    assert printing.type_spelling(program, parse_type("memref<4xf32,1>"), op) == "memref<4xf32, 1>"


@pytest.mark.parametrize(
    ("before", "dropped", "after"),
    [
        ("1, 2, 3", {0}, "2, 3"),
        ("1, 2, 3", {1, 2}, "1"),
        ("1, 2, 3", {0, 2}, "2"),
        ("1, 2, 3", {0, 1, 2}, ""),
        ('1, "//", [3, 4]', {1}, "1, [3, 4]"),
        ("1, // one\n  2", {1}, "1 // one\n  "),
        ("1, // one\r\n  2", {0}, " // one\r\n  2"),
    ],
)
def test_entries_go_with_one_comma_and_no_comment(before, dropped, after):
    template = '"a.b"() ({ "a.c"() : () -> () }) {k = [LIST]} : () -> ()'
    text = template.replace("LIST", before)
    attributes = printing.own_tokens(text, *read(text).named("a.b"))[3]
    edits = printing.remove_entries(text, printing.list_entries(attributes.items[-1].items), dropped)
    assert Patch(text, edits).text == template.replace("LIST", after)


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("%y = arith.addi %x, %x : i32", []),
        ("%y = arith.addi %x, %x : i32 // why", ["// why"]),
        ("%y = arith.addi %x, %x : i32 %z = arith.muli %x, %x : i32", ["%z = arith.muli %x, %x : i32"]),
    ],
)
def test_a_deleted_operation_takes_only_its_own_text(line, left):
    text = function([line], "\r\n")
    edit = printing.delete_operation(text, *read(text).named("arith.addi"))
    assert Patch(text, [edit]).text == function(left, "\r\n")


def test_members_of_a_group_are_renamed_whole():
    text = function(['%a, %r:2 = "a.b"() : () -> (i32, i32, i32)', "%y = arith.addi %r#1, %r#0 : i32"])
    (op,) = read(text).named("a.b")
    assert [len(group) for group in printing.result_groups(op)] == [1, 2]
    assert Patch(text, printing.rename(op.results[2].uses, "%x")).text == text.replace("%r#1", "%x")
