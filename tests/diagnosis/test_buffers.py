"""The buffers at the peak, what would shrink them, and the floor."""

import pytest

import whycopy
from tests.support.reading import FIXTURES
from tests.support.snippets import function

LAYERS = FIXTURES / "layers.mlir"
KIB = 1024


def footprint(mlir):
    (found,) = whycopy.analyze(mlir).functions
    return found


def test_the_buffers_at_the_peak_add_up_to_it():
    found = footprint(LAYERS)
    at_peak = [each for each in found.buffers if each.at_peak]
    assert sum(each.bytes for each in at_peak) == found.peak_bytes > found.floor_bytes == 2 * 512 * KIB
    assert all(each.span.line <= found.peak_line <= each.last_line and each.help for each in at_peak)
    assert not any(each.help for each in found.buffers if not each.at_peak)


@pytest.mark.parametrize(
    ("op", "floor"),
    [
        ("linalg.exp ins(%p : T4x6) outs(%f : T4x6) -> T4x6", 96),
        ("linalg.transpose ins(%p : T4x6) outs(%g : T6x4) permutation = [1, 0]", 192),
    ],
)
def test_only_an_elementwise_operation_can_replace_its_input(op, floor):
    found = footprint(
        function(f"""
        %e = tensor.empty() : T4x6
        %p = linalg.exp ins(%m : T4x6) outs(%e : T4x6) -> T4x6
        %f = tensor.empty() : T4x6
        %g = tensor.empty() : T6x4
        %q = {op}
        %v = tensor.extract %q[%i, %i] : {"T4x6" if floor == 96 else "T6x4"}
        """)
    )
    assert (found.peak_bytes, found.floor_bytes) == (192, floor)
    assert ("could write over its input `%p`" in found.buffers[1].help) == (floor == 96)


@pytest.mark.parametrize(("source", "floor"), [("%w", 0), ("%b", 16)])
def test_work_on_constants_is_not_in_the_floor(source, floor):
    found = footprint(
        function(f"""
        %w = arith.constant dense<1.0> : T4
        %e = tensor.empty() : T4
        %p = linalg.exp ins({source} : T4) outs(%e : T4) -> T4
        return %p : T4
        """)
    )
    assert (found.peak_bytes, found.floor_bytes) == (16, floor)
    assert ("from constants alone" in found.buffers[0].help) == (not floor)


def test_a_buffer_that_is_allocated_early_or_reused_late_is_named():
    found = footprint(
        function("""
        %early = tensor.empty() : T4
        %reused = tensor.empty() : T4
        %p = linalg.exp ins(%b : T4) outs(%reused : T4) -> T4
        %v = tensor.extract %p[%i] : T4
        %big = tensor.splat %v : T8
        %u = tensor.extract %big[%i] : T8
        %q = linalg.exp ins(%b : T4) outs(%early : T4) -> T4
        %r = linalg.exp ins(%b : T4) outs(%reused : T4) -> T4
        return %q, %r : T4, T4
        """)
    )
    early, reused, _ = (each.help for each in found.buffers)
    assert early.startswith("it is empty until line 8") and reused.startswith("it holds nothing from line 5 to line 9")


def test_a_buffer_that_nothing_touches_is_not_in_the_peak():
    found = footprint(
        function("""
        %e = tensor.empty() : T800
        scf.forall (%j) in (200) {
          %s = tensor.extract_slice %e[%j] [4] [1] : T800 to T4
          %t = linalg.fill ins(%x : f32) outs(%s : T4) -> T4
          %v = tensor.extract %t[%i] : T4
        }
        """)
    )
    assert (found.peak_bytes, [each.bytes for each in found.buffers]) == (16, [16])


def test_only_the_larger_arm_is_at_a_peak_after_it():
    found = footprint(
        function("""
        %r = scf.if %c -> T? {
          %p = tensor.splat %x : T4
          %pp = tensor.cast %p : T4 to T?
          scf.yield %pp : T?
        } else {
          %q = tensor.splat %x : T8
          %qq = tensor.cast %q : T8 to T?
          scf.yield %qq : T?
        }
        %s = tensor.splat %x : T4
        return %r, %s : T?, T4
        """)
    )
    assert [each.name for each in found.buffers if each.at_peak] == ["%q", "%s"]


def test_explain_shows_the_peak_when_asked_and_on_its_line():
    line = footprint(LAYERS).peak_line
    shown = str(whycopy.explain(LAYERS, peak=True))
    assert shown.startswith("peak: @layers holds ") and "its floor is 1 MiB" in shown
    assert str(whycopy.explain(LAYERS, line=line)).endswith(shown)
    assert "peak:" not in str(whycopy.explain(LAYERS, line=line + 1))


def test_a_peak_of_dynamic_buffers_shows_their_formulas():
    shown = str(whycopy.explain(function("%t = tensor.splat %x[%i] : T?"), peak=True))
    assert "4 B \N{MULTIPLICATION SIGN} %i: `%t`" in shown and "--assume-size" in shown
