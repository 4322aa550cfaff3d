"""Each case is checked against the rules, and against LLVM 22 where it is installed."""

import pytest

from tests.support.compilers import compiler
from tests.support.inserted import predicted_counts, real_counts
from tests.support.snippets import function

DENSE = "%e = tensor.empty() : T4x6\n%d = linalg.fill ins(%x : f32) outs(%e : T4x6) -> T4x6\n"
FLATTEN = "\n%r = tensor.collapse_shape %v [[0, 1]] : T4x6 into T24"
EXPOSE = "\n%r = bufferization.to_buffer %v read_only : T2x6 to memref<2x6xf32{}>"
RESHAPE = "\n%n = arith.constant dense<12> : tensor<1xi64>\n%r = tensor.reshape %v(%n) : (T2x6, tensor<1xi64>) -> T12"
LOOP = "%v = scf.for %j = %i to %i step %i iter_args(%t = {}) -> T4x6 {{ scf.yield %t : T4x6 }}"
IN_LOOP = """%l = scf.for %j = %i to %i step %i iter_args(%v = {}) -> T4x6 {{
    %r = tensor.collapse_shape %v [[0, 1]] : T4x6 into T24
    scf.yield %v : T4x6
}}"""
BRANCH = "%v = scf.if %c -> T4x6 {{ scf.yield %d : T4x6 }} else {{ {} scf.yield {} : T4x6 }}"


def sliced(offset, rows, columns):
    return DENSE + f"%v = tensor.extract_slice %d[{offset}, 0] [{rows}, {columns}] [1, 1] : T4x6 to T{rows}x{columns}"


def flattened_slice(offset, rows, columns):
    collapse = f"\n%r = tensor.collapse_shape %v [[0, 1]] : T{rows}x{columns} into T{rows * columns}"
    return sliced(offset, rows, columns) + collapse


def regrouped(groups, result):
    return f"""{sliced(0, 4, 3)}
        %w = tensor.expand_shape %v [[0, 1], [2]] output_shape [2, 2, 3] : T4x3 into T2x2x3
        %r = tensor.collapse_shape %w {groups} : T2x2x3 into {result}"""


CASES = {
    "an argument": ("%v = linalg.fill ins(%x : f32) outs(%m : T4x6) -> T4x6" + FLATTEN, True),
    "a new buffer": (DENSE.replace("%d", "%v") + FLATTEN, False),
    "a copy of an argument": (
        "%v = tensor.insert %x into %m[%i, %i] : T4x6" + FLATTEN + "\nreturn %m, %r : T4x6, T24",
        False,
    ),
    "parts of rows": (flattened_slice(1, 2, 3), True),
    "whole rows": (flattened_slice(1, 2, 6), False),
    "a part of one row": (flattened_slice(1, 1, 3), False),
    "across a gap": (regrouped("[[0], [1, 2]]", "T2x6"), True),
    "beside a gap": (regrouped("[[0, 1], [2]]", "T4x3"), False),
    "a loop over an argument": (LOOP.format("%m") + FLATTEN, True),
    "a loop over a new buffer": (DENSE + LOOP.format("%d") + FLATTEN, False),
    "inside a loop over an argument": (IN_LOOP.format("%m"), True),
    "inside a loop over a new buffer": (DENSE + IN_LOOP.format("%d"), False),
    "arms that differ": (DENSE + BRANCH.format("", "%m") + FLATTEN, True),
    "arms that agree": (DENSE + BRANCH.format("", "%d") + FLATTEN, False),
    "an arm that allocates": (DENSE + BRANCH.format("%n = tensor.empty() : T4x6\n", "%n") + FLATTEN, True),
    "exposed at an offset": (sliced(1, 2, 6) + EXPOSE.format(""), True),
    "exposed from the start": (sliced(0, 2, 6) + EXPOSE.format(""), False),
    "exposed with a layout": (sliced(1, 2, 6) + EXPOSE.format(", strided<[?, ?], offset: ?>"), False),
    "reshaped at an offset": (sliced(1, 2, 6) + RESHAPE, True),
    "reshaped new buffer": ("%v = tensor.splat %x : T2x6" + RESHAPE, False),
}


@pytest.mark.parametrize("case", CASES)
def test_a_layout_forces_a_copy(solve, case):
    body, copied = CASES[case]
    assert len(solve(function(body), "copied_for_layout", model="llvm-22")) == copied


@pytest.mark.skipif(not compiler("llvm-22"), reason="needs mlir-opt-22")
def test_the_compiler_agrees():
    texts = [function(body) for body, _ in CASES.values()]
    assert dict(zip(CASES, predicted_counts(texts), strict=True)) == dict(zip(CASES, real_counts(texts), strict=True))
