"""The notes `data-movement` and `constant-work`."""

import pytest

import whycopy
from tests.support.snippets import function

TURN = (
    "%e{0} = tensor.empty() : T6x4\n%t{0} = linalg.transpose ins({1} : T4x6) outs(%e{0} : T6x4) permutation = [1, 0]\n"
)
WEIGHTS = "%w = arith.constant dense<1.0> : T4x6\n"
PRODUCT = """
%out = tensor.empty() : T4x4
%zeros = linalg.fill ins(%x : f32) outs(%out : T4x4) -> T4x4
%y = linalg.matmul ins(%m, {} : T4x6, T6x4) outs(%zeros : T4x4) -> T4x4
return %y : T4x4
"""


def notes(body):
    found = whycopy.analyze(function(body)).findings
    return [each for each in found if each.code in ("data-movement", "constant-work")]


@pytest.mark.parametrize(("ending", "fold"), [(PRODUCT.format("%t0"), "read-through"), ("return %t0 : T6x4", "")])
def test_a_transpose_only_moves_data(ending, fold):
    (note,) = notes(TURN.format(0, "%m") + ending)
    assert (note.code, note.line, note.work_bytes, note.fold, note.cost) == ("data-movement", 3, 96, fold, None)
    assert ("--only read-through" in note.help) == bool(fold)


def test_only_the_last_step_of_constant_work_is_reported():
    squared = "%s = linalg.mul ins(%t0, %t0 : T6x4, T6x4) outs(%e0 : T6x4) -> T6x4"
    (note,) = notes(WEIGHTS + TURN.format(0, "%w") + squared + PRODUCT.format("%s"))
    assert (note.code, note.op, note.work_bytes) == ("constant-work", "linalg.mul", 2 * 96)


@pytest.mark.parametrize(
    "body",
    [
        "%w = arith.constant dense<1.0> : T6x4" + PRODUCT.format("%w"),
        "%one = arith.constant 1.0 : f32\n%e = tensor.empty() : T6x4\n"
        "%f = linalg.fill ins(%one : f32) outs(%e : T6x4) -> T6x4" + PRODUCT.format("%f"),
        "%bias = arith.constant dense<1.0> : T6\n%e = tensor.empty() : T4x6\n"
        "%start = linalg.broadcast ins(%bias : T6) outs(%e : T4x6) dimensions = [0]\n"
        "%r = tensor.insert %x into %start[%i, %i] : T4x6\nreturn %r : T4x6",
        WEIGHTS + "%e = tensor.empty() : T4x6\n"
        "%r = linalg.add ins(%w, %m : T4x6, T4x6) outs(%e : T4x6) -> T4x6\nreturn %r : T4x6",
    ],
    ids=["a constant", "a fill", "an accumulator", "work on an argument"],
)
def test_what_is_no_constant_work(body):
    assert notes(body) == []


def test_a_tiled_loop_over_a_constant_is_constant_work():
    (note,) = notes(f"""{WEIGHTS}%e = tensor.empty() : T4x6
%r = scf.forall (%j) in (4) shared_outs(%o = %e) -> T4x6 {{
  %row = tensor.extract_slice %w[%j, 0] [1, 6] [1, 1] : T4x6 to T6
  %to = tensor.extract_slice %o[%j, 0] [1, 6] [1, 1] : T4x6 to T6
  %done = linalg.exp ins(%row : T6) outs(%to : T6) -> T6
  scf.forall.in_parallel {{
    tensor.parallel_insert_slice %done into %o[%j, 0] [1, 6] [1, 1] : T6 into T4x6
  }}
}}
return %r : T4x6""")
    assert (note.code, note.op) == ("constant-work", "scf.forall")


@pytest.mark.parametrize(("rows", "expected"), [("4", [288]), ("4000", [96_000] * 3)])
def test_small_ones_of_a_kind_are_one_note(rows, expected):
    body = "".join(TURN.format(number, "%m") for number in range(3)) + "return %t0, %t1, %t2 : T6x4, T6x4, T6x4"
    found = whycopy.analyze(function(body).replace("<4x6", f"<{rows}x6").replace("6x4x", f"6x{rows}x")).findings
    assert [each.work_bytes for each in found if each.code == "data-movement"] == expected
