"""Each case is a pair: what `precise` decides, beside what LLVM 24 does or beside a near twin."""

import pytest

from tests.rules.snippets import function

BUMP = """
    %x = tensor.extract %a[%i] : !t
    %w = tensor.insert %f into %a[%i] : !t  // as put
"""


def refused(solve, code, model="precise"):
    return solve(code, "out_of_place", model=model)


@pytest.mark.parametrize(
    "loop",
    [
        "affine.for %k = 0 to 4 {BODY}",
        "scf.parallel (%k) = (%c0) to (%c4) step (%c1) {BODY}",
        "%g = tensor.generate {\n^bb0(%k: index):BODY\ntensor.yield %f : f32\n} : !t",
        '"other.repeat"() ({BODY}) : () -> ()',
    ],
)
def test_every_loop_like_region_repeats(solve, loop):
    code = function(loop.replace("BODY", BUMP))
    assert refused(solve, code) == {"put(%a)"}
    assert refused(solve, code, "llvm-24") == set()


def test_a_loop_of_one_trip_does_not_repeat(solve):
    once, twice = (function(f"scf.for %k = %c0 to {end} step %c1 {{{BUMP}}}") for end in ("%c1", "%c2"))
    assert refused(solve, once) == set()
    assert refused(solve, twice) == refused(solve, once, "llvm-24") == {"put(%a)"}


def test_the_threads_of_scf_parallel_may_not_share_a_scratch_tensor(solve):
    code = function("""
        %e = tensor.empty() : !t
        scf.parallel (%k) = (%c0) to (%c4) step (%c1) {
          %w = linalg.fill ins(%f : f32) outs(%e : !t) -> !t
          %x = tensor.extract %w[%k] : !t
        }
    """)
    assert refused(solve, code) == {"linalg.fill(%e)"}
    assert refused(solve, code, "llvm-24") == set()


def test_only_a_real_path_makes_a_hazard(solve):
    def code(after_write):
        return function(f"""
            cf.cond_br %c, ^write, ^read
            ^write:
            scf.if %c {{
              %w = tensor.insert %f into %a[%i] : !t  // as put
            }}
            cf.br {after_write}
            ^read:
            %x = tensor.extract %a[%i] : !t
            cf.br ^end
            ^end:
        """)

    assert solve(code("^end"), "hazard_pairs", model="precise") == set()
    assert solve(code("^read"), "hazard_pairs", model="precise") == {("%a", "put(%a)", "other-block")}
    assert refused(solve, code("^end"), "llvm-24") == {"put(%a)"}


def test_a_loop_keeps_its_carried_buffer_to_itself(solve):
    def code(scratch):
        return function(f"""
            %e = tensor.empty() : !t
            %other = tensor.empty() : !t
            %r = scf.for %k = %c0 to %c4 step %c1 iter_args(%own = %e) -> !t {{
              %next = tensor.insert %f into %own[%k] : !t
              %junk = linalg.fill ins(%f : f32) outs({scratch} : !t) -> !t
              scf.yield %next : !t
            }}
            return %r : !t
        """)

    assert refused(solve, code("%e")) == {"linalg.fill(%e)"}
    assert refused(solve, code("%other")) == refused(solve, code("%e"), "llvm-24") == set()


@pytest.mark.parametrize(("second", "expected"), [("%x", {("%r#0", "%r#1"), ("%r#1", "%r#0")}), ("%y", set())])
def test_two_results_of_a_call_may_be_one_buffer(solve, second, expected):
    callee = f"""
        func.func @make(%s: f32) -> (!t, !t) {{
          %x = tensor.splat %s : !t
          %y = tensor.splat %s : !t
          return %x, {second} : !t, !t
        }}"""
    code = function("%r:2 = func.call @make(%f) : (f32) -> (!t, !t)", callee)
    assert solve(code, "results_may_alias", model="precise") == expected


def test_a_call_may_return_a_constant(solve):
    callee = "func.func @table() -> !t {\n%k = arith.constant dense<1.0> : !t\nreturn %k : !t\n}"
    code = function("%r = func.call @table() : () -> !t\n%w = tensor.insert %f into %r[%i] : !t", callee)
    assert refused(solve, code) == {"tensor.insert(%r)"}
    assert refused(solve, code, "llvm-24") == set()


@pytest.mark.parametrize(("indices", "expected"), [("d, d", {"linalg.generic(%q)"}), ("e, d", set())])
def test_an_output_keeps_the_elements_that_no_iteration_visits(solve, indices, expected):
    code = function(f"""
        %w = linalg.generic {{indexing_maps = [affine_map<(d, e) -> ({indices})>],
                             iterator_types = ["parallel", "parallel"]}} outs(%q : !square) {{
        ^bb0(%old: f32):
          linalg.yield %f : f32
        }} -> !square
    """)
    assert solve(code, "reads", model="precise") == expected


@pytest.mark.parametrize(("offset", "expected"), [(4, set()), (3, {"part(%a)"})])
def test_slices_that_do_not_overlap_do_not_conflict(solve, offset, expected):
    code = function(f"""
        %low = tensor.extract_slice %a[0] [4] [1] : !t to !half  // as part
        %w = linalg.fill ins(%f : f32) outs(%low : !half) -> !half
        %high = tensor.extract_slice %a[{offset}] [4] [1] : !t to !half
        %x = tensor.extract %high[%i] : !half
    """)
    assert refused(solve, code) == expected
    assert refused(solve, code, "llvm-24") == {"part(%a)"}


@pytest.mark.parametrize(("start", "expected"), [(1, set()), (2, {"even(%a)"})])
def test_strides_count(solve, start, expected):
    code = function(f"""
        %even = tensor.extract_slice %a[0] [4] [2] : !t to !half  // as even
        %w = linalg.fill ins(%f : f32) outs(%even : !half) -> !half
        %x = tensor.extract %a[%c{start}] : !t
    """)
    assert refused(solve, code) == expected


@pytest.mark.parametrize(("offset", "in_place"), [(5, True), (4, False)])
def test_slices_of_slices_compose(solve, offset, in_place):
    code = function(f"""
        %half = tensor.extract_slice %a[4] [4] [1] : !t to !half
        %pair = tensor.extract_slice %half[1] [2] [1] : !half to tensor<2xf32>
        %w = linalg.fill ins(%f : f32) outs(%pair : tensor<2xf32>) -> tensor<2xf32>
        %r = tensor.insert_slice %w into %a[{offset}] [2] [1] : tensor<2xf32> into !t
        return %r : !t
    """)
    assert (refused(solve, code) == set()) == in_place


def test_a_slice_beside_the_read_is_no_longer_beside_it_in_the_next_iteration(solve):
    body = """
        %next = arith.addi INDEX, %c1 : index
        %x = tensor.extract %a[INDEX] : !t
        %cell = tensor.extract_slice %a[%next] [1] [1] : !t to tensor<1xf32>
        %w = linalg.fill ins(%f : f32) outs(%cell : tensor<1xf32>) -> tensor<1xf32>
        %y = tensor.extract %a[INDEX] : !t
    """
    looped = "scf.for %k = %c0 to %c4 step %c1 {" + body.replace("INDEX", "%k") + "}"
    assert refused(solve, function(body.replace("INDEX", "%i"))) == set()
    assert refused(solve, function(looped)) == {"tensor.extract_slice(%a)"}


@pytest.mark.parametrize(
    ("write", "keeps_some"),
    [
        ("vector.transfer_write %pair, %a[%c0] : vector<2xf32>, !t", False),
        ("vector.transfer_write %pair, %a[%c0], %lanes : vector<2xf32>, !t", True),
        ("vector.mask %lanes { vector.transfer_write %pair, %a[%c0] : vector<2xf32>, !t } : vector<2xi1> -> !t", True),
    ],
)
@pytest.mark.parametrize("start", [0, 1])
def test_a_masked_transfer_needs_even_the_part_that_it_covers(solve, write, keeps_some, start):
    size = 2 - start
    code = function(f"""
        %pair = vector.broadcast %f : f32 to vector<2xf32>
        %lanes = vector.create_mask %i : vector<2xi1>
        %part = tensor.extract_slice %a[{start}] [{size}] [1] : !t to tensor<{size}xf32>
        %w = linalg.fill ins(%f : f32) outs(%part : tensor<{size}xf32>) -> tensor<{size}xf32>
        %r = {write}
    """)
    assert bool(refused(solve, code)) == keeps_some
