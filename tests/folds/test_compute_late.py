"""compute-late orders independent operations for the peak, and `--aim` says which cost wins."""

import pytest

import whycopy
from tests.support.execution import needs_llvm
from tests.support.folding import folded
from tests.support.printed import assert_prints_the_same, program, squared

FOLD = "compute-late"
LARGE = [
    *("%large = tensor.empty() : T64", "%filled = linalg.fill ins(%x : i32) outs(%large : T64) -> T64"),
    *("%v = tensor.extract %filled[%n] : T64", "vector.print %v : i32"),
]
END = "%r = tensor.insert %v into %q[%n] : T3"
WAITING = program("T3", squared("%p", "%a"), squared("%q", "%p"), *LARGE, END)


def totals(text):
    function = whycopy.analyze(text).functions[0]
    return function.peak_bytes, function.allocations


def test_a_waiting_tensor_moves_with_all_that_only_it_needs():
    result = folded(FOLD, WAITING)
    assert result.index("vector.print") < result.index("%p =") < result.index("%q =")
    assert (totals(WAITING)[0], totals(result)[0]) == (268, 256)


def test_analyze_does_not_promise_it():
    assert FOLD not in {finding.fold for finding in whycopy.analyze(WAITING).findings}


@needs_llvm
def test_the_result_prints_the_same():
    assert_prints_the_same(FOLD, [WAITING])


def test_a_tensor_stays_if_its_larger_input_would_have_to_wait_instead():
    source = ["%e = tensor.empty() : T8", "%big = linalg.fill ins(%x : i32) outs(%e : T8) -> T8"]
    source += ["%w = tensor.extract %big[%n] : T8", "vector.print %w : i32"]
    part = "%part = tensor.extract_slice %big[0] [3] [1] : T8 to T3"
    assert not whycopy.fold(program("T3", *source, part, squared("%q", "%part"), *LARGE, END), only=[FOLD]).changed


def test_no_move_is_tried_where_the_peak_lasts_until_the_first_use():
    put = "%put = tensor.insert_slice %q into %filled[0] [3] [1] : T3 into T64"
    early, end = [squared("%p", "%a"), squared("%q", "%p")], "%r = tensor.insert %x into %put[%n] : T64"
    text = program("T64", *early, *LARGE[:2], put, end)
    result = whycopy.fold(text, only=[FOLD])
    assert (result.applied, result.refused) == ([], [])


@pytest.mark.parametrize(("aim", "expected"), [("copies", (256, 3)), ("peak", (256, 3)), ("allocations", (268, 2))])
def test_the_aim_decides_whether_a_dead_buffer_is_kept_across_the_peak(aim, expected):
    early = [squared("%p", "%a"), "%w = tensor.extract %p[%n] : T3", "vector.print %w : i32"]
    text = program("T3", *early, *LARGE, squared("%q", "%b"), END)
    assert totals(whycopy.fold(text, whycopy.Options(aim=aim)).text) == expected


@pytest.mark.parametrize(("aim", "is_folded"), [("copies", True), ("peak", False)])
def test_the_aim_decides_whether_a_copy_goes_at_the_cost_of_the_peak(aim, is_folded):
    join = "%r = tensor.concat dim(0) %p, %q : (T3, T3) -> T6"
    text = program("T6", squared("%p", "%a"), *LARGE, squared("%q", "%b"), join)
    assert whycopy.fold(text, whycopy.Options(aim=aim), only=["final-place"]).changed == is_folded
