import pytest

import whycopy
from tests.support.compilers import compiler
from tests.support.inserted import predicted_counts, real_counts
from tests.support.programs import program
from tests.support.snippets import SCRATCH_TILE, SHARED_FILL, TILE_IN_PLACE, function
from whycopy import Footprint, Options
from whycopy.costs.footprint import footprints
from whycopy.facts.solver import Solver
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.oneshot.decisions import decide


def footprint(body):
    (found,) = whycopy.analyze(function(body)).functions
    return found


def peak(body):
    found = footprint(body)
    return found.peak_bytes, found.peak_line


def test_counts_and_bytes():
    assert footprint(SHARED_FILL) == Footprint(
        function="f", line=1, allocations=3, copies=2, allocated_bytes=48, copied_bytes=32, peak_bytes=48, peak_line=5
    )


def test_copies_between_identical_views_are_kept_apart():
    assert footprint(TILE_IN_PLACE) == Footprint(function="f", line=1, identical_view_copies=1)


@pytest.mark.parametrize(("bound", "byte_count", "exact"), [("5", 80, True), ("%i", 16, False)])
def test_bytes_grow_with_static_trips_and_counts_do_not(bound, byte_count, exact):
    found = footprint(f"scf.forall (%j) in ({bound}) {{\n%t = tensor.splat %x : T4\n}}")
    assert (found.allocations, found.allocated_bytes, found.peak_bytes, found.exact) == (1, byte_count, 16, exact)


def test_a_dynamic_size_is_counted_without_bytes():
    assert footprint("%t = tensor.splat %x[%i] : T?") == Footprint(function="f", line=1, allocations=1, exact=False)


def test_a_buffer_dies_after_its_last_use_through_any_alias():
    body = """
        %p = tensor.splat %x : T8
        %s = tensor.extract_slice %p[0] [4] [1] : T8 to T4
        %q = tensor.splat %x : T4
    """
    assert peak(body) == (32, 2)
    assert peak(body + "    %v = tensor.extract %s[%i] : T4") == (48, 4)


@pytest.mark.parametrize(("opening", "expected"), [("scf.for %j = %i to %i step %i", (48, 5)), ("scf.if %c", (32, 2))])
def test_a_loop_keeps_alive_what_it_reads_from_outside(opening, expected):
    body = f"""
        %p = tensor.splat %x : T8
        {opening} {{
          %v = tensor.extract %p[%i] : T8
          %q = tensor.splat %x : T4
        }}
    """
    assert peak(body) == expected


@pytest.mark.parametrize(("target", "expected"), [("^head", (48, 6)), ("^exit", (32, 2))])
def test_so_does_a_cycle_of_blocks(target, expected):
    body = f"""
        %p = tensor.splat %x : T8
        cf.br ^head
        ^head:
        %v = tensor.extract %p[%i] : T8
        %q = tensor.splat %x : T4
        cf.cond_br %c, {target}, ^exit
        ^exit:
    """
    assert peak(body) == expected


def test_only_one_arm_counts_towards_the_peak():
    body = """
        %r = scf.if %c -> T8 {
          %p = tensor.splat %x : T8
          scf.yield %p : T8
        } else {
          %q = tensor.splat %x : T8
          scf.yield %q : T8
        }
        %s = tensor.splat %x : T4
        return %r : T8
    """
    assert peak(body) == (48, 9)


def test_each_function_with_a_body_has_its_own():
    text = function(SCRATCH_TILE) + "func.func private @external()\n" + function("", name="idle")
    assert [(each.function, each.line, each.copies) for each in whycopy.analyze(text).functions] == [
        ("f", 1, 1),
        ("idle", 8, 0),
    ]


def test_costs_outside_functions_are_not_lost():
    text = "%x = arith.constant 0.0 : f32\n%t = tensor.splat %x : tensor<4xf32>\n"
    assert [(each.function, each.allocations) for each in whycopy.analyze(text).functions] == [("", 1)]


def test_footprints_need_only_decisions():
    text = function(SCRATCH_TILE) + function(SHARED_FILL, name="g")
    parsed = Program(parse(Source("<text>", text))[0])
    found = footprints(decide(Solver(parsed, Options())))
    assert found == dict(zip(parsed.named("func.func"), whycopy.analyze(text).functions, strict=True))


@pytest.mark.skipif(not compiler("llvm-22"), reason="needs mlir-opt-22")
def test_counts_are_the_compilers_on_generated_programs():
    texts = [program(seed) for seed in range(40)]
    real = {text: counts for text, counts in zip(texts, real_counts(texts), strict=True) if counts}
    assert len(real) >= 10
    assert predicted_counts(list(real)) == list(real.values())
