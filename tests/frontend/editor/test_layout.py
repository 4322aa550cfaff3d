import pytest

from tests.support.editing import function, read
from whycopy.frontend.editor import layout
from whycopy.frontend.editor.spans import Patch


@pytest.mark.parametrize(("end", "unit"), [("\n", "  "), ("\r\n", "\t"), ("\n", "    ")])
def test_the_indentation_and_the_line_ends_are_those_of_the_file(end, unit):
    text = function([], end, unit)
    assert layout.indent_unit(text, *read(text).named("func.return")) == unit
    assert layout.line_end(text, len(text)) == end


def test_reindenting_leaves_empty_lines_empty():
    assert layout.reindented("a {\r\n\r\n  b\r\n}", "", "\t") == "a {\r\n\r\n\t  b\r\n\t}"
    assert layout.reindented("a\n      b\n", "    ", "  ") == "a\n    b\n"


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
    attributes = layout.own_tokens(text, *read(text).named("a.b"))[3]
    edits = layout.remove_entries(text, layout.list_entries(attributes.items[-1].items), dropped)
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
    assert Patch(text, [layout.delete(text, *read(text).named("arith.addi"))]).text == function(left, "\r\n")


def test_slashes_in_a_string_are_no_comment():
    assert layout.without_comments('a "//b" // c\n  // d\ne') == 'a "//b"\ne'
