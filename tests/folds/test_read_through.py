"""read-through takes elements from the source of a transpose, a broadcast or a copy."""

import pytest

from tests.support.execution import needs_llvm
from tests.support.folding import folded, in_generic_form
from tests.support.printed import assert_prints_the_same, program, refusals

FOLD = "read-through"


def tensor(shape):
    return f"tensor<{shape}xi32>"


def table(name, *shape):
    """A tensor whose elements all differ."""
    loops = ", ".join(f"%{name}{k}: index" for k in range(len(shape)))
    lines = [f"%{name} = tensor.generate {{", f"^bb0({loops}):", f"%{name}s0 = arith.addi %n, %n : index"]
    for k in range(len(shape)):
        lines.append(f"%{name}s{k + 1} = affine.apply affine_map<(s, i) -> (s * 5 + i)>(%{name}s{k}, %{name}{k})")
    lines += [f"%{name}v = arith.index_cast %{name}s{len(shape)} : index to i32", f"tensor.yield %{name}v : i32"]
    return "\n".join([*lines, f"}} : {tensor('x'.join(map(str, shape)))}"])


def copy(name, source, old, new, rest, result="%t"):
    written = f"ins({source} : {tensor(old)}) outs({result}_e : {tensor(new)})"
    return f"{result}_e = tensor.empty() : {tensor(new)}\n{result} = linalg.{name} {written} {rest}"


def reader(name, inputs, shapes, result, maps=""):
    types, type = ", ".join(map(tensor, shapes)), tensor(result)
    start = f"%re = tensor.empty() : {type}\n%rf = linalg.fill ins(%x : i32) outs(%re : {type}) -> {type}"
    return f"{start}\n%r = linalg.{name} {maps} ins({inputs} : {types}) outs(%rf : {type}) -> {type}"


def generic(inputs, shapes, result, maps):
    listed = ", ".join(f"affine_map<(i, j) -> ({each})>" for each in maps)
    header = f'{{indexing_maps = [{listed}], iterator_types = ["parallel", "parallel"]}}'
    body = "{\n^bb0(%u: i32, %v: i32, %o: i32):\n%d = arith.subi %u, %v : i32\nlinalg.yield %d : i32\n}"
    return reader("generic", inputs, shapes, result, header).replace(
        f"outs(%rf : {tensor(result)})", f"outs(%rf : {tensor(result)}) {body}"
    )


M, W = table("m", 2, 3), table("w", 4, 3)
SWAPPED = copy("transpose", "%w", "4x3", "3x4", "permutation = [1, 0]")
ROWS = copy("broadcast", "%a", "3", "2x3", "dimensions = [0]")
ROW = "tensor<1x1x3xi32>"


def row_by_row(rows):
    """`%t`, with the first `rows` rows of `%m` under one more dimension."""
    return f"""%e = tensor.splat %x : tensor<1x2x3xi32>
%t = scf.forall (%row) in ({rows}) shared_outs(%all = %e) -> tensor<1x2x3xi32> {{
%from = tensor.extract_slice %m[%row, 0] [1, 3] [1, 1] : tensor<2x3xi32> to tensor<1x3xi32>
{copy("broadcast", "%from", "1x3", "1x1x3", "dimensions = [0]", "%tile")}
scf.forall.in_parallel {{
tensor.parallel_insert_slice %tile into %all[0, %row, 0] [1, 1, 3] [1, 1, 1] : {ROW} into tensor<1x2x3xi32>
}}
}}
%r = tensor.generate {{
^bb0(%k: index):
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%v = tensor.extract %t[%c0, %c1, %k] : tensor<1x2x3xi32>
tensor.yield %v : i32
}} : T3"""


SAME = ["i, j"] * 3
FOLDED = {
    "tiled-copy": program("T3", M, row_by_row(2)),
    "transpose-into-matmul": program(tensor("2x4"), M, W, SWAPPED, reader("matmul", "%m, %t", ["2x3", "3x4"], "2x4")),
    "broadcast-into-generic": program(tensor("2x3"), M, ROWS, generic("%m, %t", ["2x3"] * 2, "2x3", SAME)),
    "read-twice": program(tensor("3x4"), W, SWAPPED, generic("%t, %t", ["3x4"] * 2, "3x4", ["i, j", "i, 0", "i, j"])),
    "unit-broadcast": program(
        *("T3", copy("broadcast", "%a", "3", "1x3x1", "dimensions = [0, 2]")),
        *("%c0 = arith.constant 0 : index", "%v = tensor.extract %t[%c0, %n, %c0] : tensor<1x3x1xi32>"),
        "%r = tensor.splat %v : T3",
    ),
    "batch-left-out": program(
        *(tensor("2x2x4"), table("m", 2, 2, 3), table("w", 3, 4)),
        copy("broadcast", "%w", "3x4", "2x3x4", "dimensions = [0]"),
        reader("batch_matmul", "%m, %t", ["2x2x3", "2x3x4"], "2x2x4"),
    ),
    "through-a-unit-reshape-and-a-slice": program(
        *(tensor("1x2x2"), table("m", 1, 2, 3), W, SWAPPED),
        "%l = tensor.expand_shape %t [[0, 1], [2]] output_shape [1, 3, 4] : tensor<3x4xi32> into tensor<1x3x4xi32>",
        "%s = tensor.extract_slice %l[0, 0, %n] [1, 3, 2] [1, 1, 1] : tensor<1x3x4xi32> to tensor<1x3x2xi32>",
        reader("batch_matmul", "%m, %s", ["1x2x3", "1x3x2"], "1x2x2"),
    ),
}
FLAT = "%f = tensor.collapse_shape %t [[0, 1]] : tensor<3x4xi32> into tensor<12xi32>"
BORROWED = (
    "%buffer = memref.alloc() : memref<3xi32>\n%c = bufferization.to_tensor %buffer restrict : memref<3xi32> to T3"
)
REFUSED = {
    "not-reindexable": program(
        "T3", W, SWAPPED, FLAT, "%v = tensor.extract %f[%n] : tensor<12xi32>", "%r = tensor.splat %v : T3"
    ),
    "result-is-written": program(tensor("2x3"), ROWS, "%r = tensor.insert %x into %t[%n, %n] : tensor<2x3xi32>"),
    "result-is-handed-on": program(tensor("2x3"), copy("broadcast", "%a", "3", "2x3", "dimensions = [0]", "%r")),
    "result-is-unused": program("T3", ROWS, "%r = tensor.splat %x : T3"),
    "source-may-change": program(
        tensor("2x3"), M, BORROWED, ROWS.replace("%a", "%c"), generic("%m, %t", ["2x3"] * 2, "2x3", SAME)
    ),
}


@pytest.mark.parametrize("name", FOLDED)
def test_the_copy_goes(name):
    result = folded(FOLD, FOLDED[name])
    assert "linalg.transpose" not in result and "linalg.broadcast" not in result


@needs_llvm
@pytest.mark.parametrize("form", [str, in_generic_form], ids=["custom", "generic"])
def test_the_results_print_the_same(form):
    assert_prints_the_same(FOLD, list(map(form, FOLDED.values())))


@pytest.mark.parametrize("reason", REFUSED)
def test_a_refusal_has_its_reason(reason):
    assert refusals(FOLD, REFUSED[reason]) == {reason}


def test_a_batch_has_to_come_first():
    swapped = copy("transpose", "%w", "3x2x4", "2x3x4", "permutation = [1, 0, 2]")
    product = reader("batch_matmul", "%m, %t", ["2x2x3", "2x3x4"], "2x2x4")
    text = program(tensor("2x2x4"), table("m", 2, 2, 3), table("w", 3, 2, 4), swapped, product)
    assert refusals(FOLD, text) == {"not-reindexable"}


def test_a_loop_keeps_the_operand_that_gives_its_bound():
    summed = generic("%t, %t", ["2x3"] * 2, "3", ["i, j", "i, j", "j"]).replace('"parallel", "p', '"reduction", "p')
    assert refusals(FOLD, program("T3", ROWS, summed)) == {"not-reindexable"}


def test_a_loop_that_leaves_a_tile_out_is_no_copy():
    assert "scf.forall" in folded(FOLD, program("T3", M, row_by_row(1)))
