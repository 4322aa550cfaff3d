"""Each case makes one mistake in a valid program. `mlir-opt`, where it is installed, confirms that it is one."""

import shutil
from pathlib import Path

import pytest

from bench.verifier import rejections
from tests.support.reading import FIXTURES, read
from whycopy.frontend.verifier import violations

VALID = """\
#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func private @g(memref<8xf32, 1 : i64>) -> f32
func.func @shapes(%t: tensor<8x4xf32>, %n: index, %x: f32, %k: i32) -> tensor<?x4xf32> {
  %e = tensor.empty(%n) : tensor<?x4xf32>
  %a = bufferization.alloc_tensor(%n) : tensor<?xf32>
  %sp = tensor.splat %x[%n] : tensor<?xf32>
  %s = tensor.extract_slice %t[2, 0] [1, 4] [1, 1] : tensor<8x4xf32> to tensor<4xf32>
  %i = tensor.insert_slice %s into %e[%n, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<?x4xf32>
  %gs = "tensor.extract_slice"(%a, %n) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>,
      static_offsets = array<i64: -9223372036854775808>, static_sizes = array<i64: 2>,
      static_strides = array<i64: 1>}> : (tensor<?xf32>, index) -> tensor<2xf32>
  %c = tensor.collapse_shape %t [[0, 1]] : tensor<8x4xf32> into tensor<32xf32>
  %ex = tensor.expand_shape %a [[0, 1]] output_shape [%n, 2] : tensor<?xf32> into tensor<?x2xf32>
  %j = tensor.concat dim(0) %s, %s : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %p = tensor.pad %s low[1] high[2] { ^bb0(%at: index): tensor.yield %x : f32 } : tensor<4xf32> to tensor<7xf32>
  %v = tensor.extract %t[%n, %n] : tensor<8x4xf32>
  %sum = linalg.generic {indexing_maps = [#id, #row], iterator_types = ["parallel", "reduction"]}
      ins(%t : tensor<8x4xf32>) outs(%j : tensor<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %add = arith.addf %in, %out : f32
    linalg.yield %add : f32
  } -> tensor<8xf32>
  %mv = linalg.matvec ins(%t, %s : tensor<8x4xf32>, tensor<4xf32>) outs(%sum : tensor<8xf32>) -> tensor<8xf32>
  return %i : tensor<?x4xf32>
}
func.func @control(%t: tensor<8xf32>, %m: memref<8xf32, 1>, %n: index, %x: f32, %b: i1) {
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
    %y = func.call @g(%m) : (memref<8xf32, 1>) -> f32
    scf.yield %y : f32
  }
  %all = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<8xf32> {
    scf.forall.in_parallel { tensor.parallel_insert_slice %t into %o[0] [8] [1] : tensor<8xf32> into tensor<8xf32> }
  }
  affine.for %i = 0 to 8 {
    %twice = arith.addi %n, %n : index
    %varying = arith.addi %i, %n : index
    affine.for %j = 0 to %twice { affine.store %x, %m[%j] : memref<8xf32, 1> }
  }
  cf.cond_br %b, ^left, ^join(%r : f32)
^left:
  %z = arith.negf %x : f32
  cf.br ^join(%z : f32)
^join(%w: f32):
  %last = arith.mulf %w, %r : f32
  return
}
"""
MISTAKES = [
    ("tensor.empty(%n)", "tensor.empty()", "0 dynamic sizes"),
    ("alloc_tensor(%n)", "alloc_tensor(%n, %n)", "2 dynamic sizes"),
    ("%x[%n]", "%x[%k]", "is i32, but must be index"),
    ("[2, 0] [1, 4]", "[2, 0] [2, 4]", "sizes do not give tensor<4xf32>"),
    ("[2, 0] [1, 4]", "[8, 0] [1, 4]", "out of bounds"),
    ("%e[%n, 0]", "%e[%n]", "one offset, size and stride"),
    ("1, 1, 0, 0>", "1, 0, 1, 0>", "does not match the static lists"),
    ("1, 1, 0, 0>", "1, 1, 1, 0>", "does not add up"),
    ("into tensor<32xf32>", "into tensor<?xf32>", "do not collapse"),
    ("[%n, 2]", "[%n]", "output shape"),
    ("concat dim(0) %s, %s : (tensor<4xf32>, ", "concat dim(0) %s : (", "do not add up"),
    ("high[2]", "high[3]", "does not give tensor<7xf32>"),
    ("yield %x : f32 }", "yield %k : i32 }", "yielded value is i32"),
    ("%t[%n, %n]", "%t[%n]", "1 indices"),
    ("%t[%n, %n] : tensor<8x4xf32>", "%t[%n, %n] : tensor<8x4xf32, 1>", "an operand is tensor<8x4xf32>"),
    ("(i, j) -> (i)>", "(i, j) -> (j)>", "do not agree with its indexing maps"),
    ("[#id, #row]", "[#id, #id]", "rank of an operand"),
    ('"parallel", "reduction"', '"parallel"', "one dimension for each loop"),
    ("%in: f32, %out: f32", "%in: f32, %out: f32, %more: f32", "3 block arguments"),
    ("ins(%t, %s : tensor<8x4xf32>, tensor<4xf32>)", "ins(%t, %p : tensor<8x4xf32>, tensor<7xf32>)", "do not agree"),
    ("return %i : tensor<?x4xf32>", "return %t : tensor<8x4xf32>", "must be tensor<?x4xf32>"),
    ("%add", "%v", "defines a name"),
    ("scf.yield %y : f32", "", "0 yielded values"),
    ("i64>) -> f32", "i64>) -> f64", "call result is f32"),
    ("call @g", "call @h", "not defined"),
    ("into %o[0]", "into %t[0]", "no shared output"),
    ("to %twice", "to %varying", "no valid affine symbol"),
    ("%m[%j]", "%m[%varying]", "no valid affine dimension"),
    ("%m[%j]", "%m[symbol(%j)]", "no valid affine symbol"),
    ("%w, %r :", "%w, %z :", "does not dominate"),
    ("^join(%z : f32)", "^join", "0 branch operands"),
    ("  return\n", "", "lacks its terminator"),
    ("#row = ", "%top = arith.constant 0 : index\nfunc.func @h() -> index { return %top : index }\n#row = ", "outside"),
]


def causes(text):
    return [each.cause for chunk in read(text).chunks for each in violations(chunk)]


def test_the_valid_program_passes():
    assert causes(VALID) == []


@pytest.mark.parametrize(("old", "new", "cause"), MISTAKES, ids=[each[2] for each in MISTAKES])
def test_a_mistake_is_found(old, new, cause):
    assert cause in causes(VALID.replace(old, new))[0]


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
def test_the_compiler_agrees():
    errors = rejections("mlir-opt-22", [VALID, *(VALID.replace(old, new) for old, new, _ in MISTAKES)])
    assert list(map(bool, errors)) == [False] + [True] * len(MISTAKES)


@pytest.mark.parametrize("name", ["known-ops.mlir", "known-ops.generic.mlir"])
def test_every_known_operation_passes(name):
    assert causes(Path(FIXTURES, "syntax", name).read_text()) == []


def test_a_cause_does_not_change_when_lines_move_or_values_are_renamed():
    broken = VALID.replace("%w, %r :", "%w, %z :")
    assert causes(broken) == causes("// one more line\n" + broken.replace("%z", "%renamed")) != []
