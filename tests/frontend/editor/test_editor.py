"""Each kind of change, straight to the editor."""

import pytest

from tests.support.editing import Editing, function
from tests.support.execution import mlir_opt, needs_llvm
from whycopy.frontend.types import parse_type

SUM, PRODUCT = "%y = arith.addi %x, %x : i32", "%z = arith.muli %x, %x : i32"
ROW = "tensor<4xi32>"


def test_no_change_gives_the_same_text():
    text = "\ufeff" + function([SUM + " // é"], "\r\n")
    assert Editing(text).result() == text


@pytest.mark.parametrize(("end", "unit"), [("\n", "  "), ("\r\n", "\t"), ("\n", "    ")])
def test_new_operations_follow_the_layout(end, unit):
    editing = Editing(function([], end, unit, "%i: index"))
    editing.changes.before(editing.end).sum(editing["%i"], 2)
    added = ["%c2 = arith.constant 2 : index", "%offset = arith.addi %i, %c2 : index"]
    assert editing.result() == function(added, end, unit, "%i: index")


def test_a_type_goes_by_an_alias_that_is_defined_above():
    def text(*body):
        return f"!row = {ROW}\n{function(body)}!late = tensor<2xi32>\n"

    editing = Editing(text())
    for spelling in ("tensor<4 x i32>", "tensor<2xi32>"):
        editing.changes.before(editing.end).operation("tensor.empty", [], parse_type(spelling), "e")
    assert editing.result() == text("%e = tensor.empty() : !row", "%e_0 = tensor.empty() : tensor<2xi32>")


def test_one_member_of_a_group_is_replaced_whole():
    editing = Editing(function(['%a, %r:2 = "a.b"() : () -> (i32, i32, i32)', "%y = arith.addi %r#1, %r#0 : i32"]))
    editing.changes.replaced[editing["%r#1"]] = editing["%x"]
    assert editing.result() == editing.text.replace("%r#1", "%x")


MARK = "// whycopy: allow read-after-write"


@pytest.mark.parametrize(
    "directive", ["// CHECK: muli", "// CHECK-NEXT: muli", "//LOWERED: a", "// expected-note {{}}"]
)
def test_a_moved_operation_takes_its_comments_along_but_no_directive_of_a_test(directive):
    first, second = ["// Note: a sum", SUM], ["// a product", MARK, PRODUCT + " // mine"]
    editing = Editing(function([*first, directive, *second]))
    editing.changes.move(editing.op("%z"), editing.op("%y"))
    assert editing.result() == function([*second, *first, directive])


@pytest.mark.parametrize("moves", [False, True])
def test_a_new_operation_does_not_part_a_mark_from_its_operation(moves):
    editing = Editing(function(["// a sum", MARK, SUM, PRODUCT]))
    editing.changes.before(editing.op("%y")).index(1)
    new = "%c1 = arith.constant 1 : index"
    if moves:
        editing.changes.move(editing.op("%y"), editing.end)
    expected = [new, PRODUCT, "// a sum", MARK, SUM] if moves else ["// a sum", new, MARK, SUM, PRODUCT]
    assert editing.result() == function(expected)


def test_an_operation_that_shares_its_line_moves_alone():
    editing = Editing(function([f"{SUM} {PRODUCT}"]))
    editing.changes.move(editing.op("%y"), editing.end)
    assert editing.result() == function([PRODUCT, SUM])


def test_a_copy_gets_a_new_name_and_no_comment():
    editing = Editing(function(["%y = arith.addi %x, // CHECK: addi", "    %x : i32", PRODUCT]))
    editing.changes.copy(editing.op("%y"), editing.end, {editing.op("%y").operands[1]: editing["%z"]})
    assert editing.result() == editing.text.replace("  return", "  %y_0 = arith.addi %x,\n      %z : i32\n  return")


@pytest.mark.parametrize(("stays", "left"), [(False, []), (True, [SUM])])
def test_what_loses_its_last_use_goes_unless_it_must_stay(stays, left):
    unused = "%idle = arith.subi %x, %x : i32"
    editing = Editing(function([unused, SUM, "%w = arith.muli %y, %y : i32", "vector.print %w : i32"]))
    editing.changes.replaced[editing["%w"]] = editing["%x"]
    editing.changes.sweep([editing.op("%y").id] * stays)
    assert editing.result() == function([unused, *left, "vector.print %x : i32"])


@needs_llvm
def test_each_new_operation_means_the_same_in_custom_and_generic_form():
    def printed(text):
        editing = Editing(text)
        tensor, memref, index, scalar = editing.end.block.arguments
        build, type = editing.changes.before(editing.end), parse_type(ROW)
        box = [build.product(build.sum(index, 1), 2)], [4], [1]
        tile = build.slice(tensor, box, "tile")
        square = build.expanded(tile, [[0, 1]], [2, 2], "square")
        filled = build.operation("linalg.fill", [scalar, build.collapsed(square, [[0, 1]], type, "flat")], type, "f")
        build.operation("tensor.insert_slice", [filled, tensor], tensor.type, "whole", box)
        for name in ("tensor.empty", "bufferization.alloc_tensor"):
            build.operation(name, [build.size(tensor, 0)], tensor.type, "empty")
        copy = build.operation("bufferization.alloc_tensor", [tile], type, "copy")
        build.operation("bufferization.materialize_in_destination", [copy, tile], type, "kept")
        build.operation("bufferization.to_tensor", [memref], type, "borrowed", restrict="", writable="")
        return editing.result()

    custom = function([], arguments="%t: tensor<?xi32>, %m: memref<4xi32>, %i: index, %x: i32")
    generic = printed(mlir_opt(custom, "--mlir-print-op-generic"))
    assert " = tensor." not in generic
    assert mlir_opt(generic) == mlir_opt(printed(custom))
    assert mlir_opt(generic).count(" = ") >= 16
