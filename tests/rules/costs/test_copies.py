import pytest

from tests.support.snippets import SCRATCH_TILE, SHARED_FILL, TILE_IN_PLACE, function


def inserted(solve, body, **options):
    return solve(function(body), "inserted_allocation", "inserted_copy", **options)


def test_an_out_of_place_write_allocates_and_copies(solve):
    writes = {(f"tensor.insert(%z)@{line}", "%z", "out-of-place") for line in (4, 5)}
    assert inserted(solve, SHARED_FILL) == ({("tensor.empty", "%e", "result"), *writes}, writes)


def test_an_empty_tensor_is_allocated_only_while_something_uses_it(solve):
    body = """
        %unused = tensor.empty() : T4
        %e = tensor.empty() : T4
        scf.forall (%j) in (4) {
          %t = linalg.fill ins(%x : f32) outs(%e : T4) -> T4
          %v = tensor.extract %t[%i] : T4
        }
    """
    assert inserted(solve, body) == ({("linalg.fill(%e)", "%e", "out-of-place")}, set())
    assert inserted(solve, body.replace("in (4)", "in (1)")) == ({("tensor.empty@3", "%e", "result")}, set())


def test_an_out_of_place_slice_copies_only_the_slice(solve):
    body = """
        %s = tensor.extract_slice %a[0] [4] [1] : T8 to T4
        %w = tensor.insert %x into %s[%i] : T4
        %r = tensor.insert_slice %w into %a[0] [4] [1] : T4 into T8
        %v = tensor.extract %s[%i] : T4
        return %r : T8
    """
    assert solve(function(body), "inserted_copy") == {
        ("tensor.insert(%s)", "%s", "out-of-place"),
        ("tensor.extract_slice(%a)", "%s", "out-of-place"),
        ("tensor.insert_slice(%w)", "%w", "implicit"),
    }


@pytest.mark.parametrize(
    ("body", "why"),
    [
        (SCRATCH_TILE, "implicit"),
        (TILE_IN_PLACE, "identical-views"),
        (TILE_IN_PLACE.replace("into %a[2]", "into %a[3]"), "implicit"),
    ],
)
def test_an_insertion_copies_onto_itself_only_from_the_matching_slice(solve, body, why):
    assert solve(function(body), "inserted_copy") == {("tensor.insert_slice(%t)", "%t", why)}


@pytest.mark.parametrize(("start", "why"), [("%b", "identical-views"), ("%e", "implicit")])
def test_materializing_copies_onto_itself_only_from_the_destination(solve, start, why):
    body = f"""
        %e = tensor.empty() : T4
        %t = linalg.fill ins(%x : f32) outs({start} : T4) -> T4
        %r = bufferization.materialize_in_destination %t in %b : (T4, T4) -> T4
    """
    assert solve(function(body), "inserted_copy") == {("bufferization.materialize_in_destination(%t)", "%t", why)}


@pytest.mark.parametrize(
    ("flags", "target", "why"),
    [("writable", "%own", "identical-views"), ("writable", "%other", "implicit"), ("", "%own", "implicit")],
)
def test_materializing_in_the_memref_that_was_written_copies_onto_itself(solve, flags, target, why):
    body = f"""
        %own = memref.alloc() : memref<4xf32>
        %other = memref.alloc() : memref<4xf32>
        %start = bufferization.to_tensor %own restrict {flags} : memref<4xf32> to T4
        %t = linalg.fill ins(%x : f32) outs(%start : T4) -> T4
        bufferization.materialize_in_destination %t in writable {target} : (T4, memref<4xf32>) -> ()
    """
    assert solve(function(body), "inserted_copy") == {("bufferization.materialize_in_destination(%t)", "%t", why)}


def test_a_concatenation_has_one_buffer_and_a_copy_for_each_part(solve):
    assert inserted(solve, "%r = tensor.concat dim(0) %a, %b : (T8, T4) -> T12") == (
        {("tensor.concat", "%r", "result")},
        {("tensor.concat(%a)", "%a", "implicit"), ("tensor.concat(%b)", "%b", "implicit")},
    )


def test_a_requested_copy_is_dropped_if_nothing_uses_it(solve):
    body = "%k = bufferization.alloc_tensor() copy(%b) : T4"
    assert inserted(solve, body) == (set(), set())
    assert inserted(solve, body + "\nreturn %k : T4") == (
        {("bufferization.alloc_tensor", "%k", "result")},
        {("bufferization.alloc_tensor(%b)", "%b", "implicit")},
    )


@pytest.mark.parametrize(("yielded", "copied"), [("%outer", {"scf.yield(%outer)"}), ("%fresh", set()), ("%t", set())])
def test_a_for_loop_copies_only_a_yield_from_outside(solve, yielded, copied):
    body = f"""
        %outer = tensor.splat %x : T4
        %r = scf.for %j = %i to %i step %i iter_args(%t = %b) -> T4 {{
          %fresh = tensor.splat %x : T4
          scf.yield {yielded} : T4
        }}
    """
    assert solve(function(body), "copied_yield") == copied


@pytest.mark.parametrize(("yielded", "copied"), [("%fresh", {"scf.condition(%t)"}), ("%u", set())])
def test_a_while_loop_copies_at_its_condition(solve, yielded, copied):
    body = f"""
        %r = scf.while (%t = %b) : (T4) -> T4 {{
          scf.condition(%c) %t : T4
        }} do {{
        ^bb0(%u: T4):
          %fresh = tensor.splat %x : T4
          scf.yield {yielded} : T4
        }}
    """
    assert solve(function(body), "copied_yield") == copied


def test_plain_updates_need_no_run_after_the_decisions(solve):
    assert solve(function("%w = tensor.insert %x into %b[%i] : T4"), "may_cost_in_place") == set()
    assert solve(function(SCRATCH_TILE), "may_cost_in_place") == {()}


def test_a_shared_output_is_written_in_place_whatever_is_decided(solve):
    body = """
        %r = scf.forall (%j) in (2) shared_outs(%o = %a) -> T8 {
          scf.forall.in_parallel { tensor.parallel_insert_slice %b into %o[%j] [4] [1] : T4 into T8 }
        }
    """
    assert solve(function(body), "never_copied") == {("tensor.parallel_insert_slice(%o)", "shared-output")}
    decided = {"out_of_place": [(1,), (2,)], "never_copied": [(1, "shared-output")]}
    assert solve.facts("operand_gets_new_buffer", **decided) == {2}
