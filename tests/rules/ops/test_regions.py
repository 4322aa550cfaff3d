import pytest

from tests.rules.snippets import function


def test_only_the_loops_of_scf_that_have_a_model_repeat(solve):
    code = function("""
        scf.for %k = %c0 to %c1 step %c1 {}  // as once
        scf.while : () -> () { scf.condition(%c) } do { scf.yield }  // as while
        scf.forall (%k) in (2) {}  // as threads
        scf.forall (%k) in (1) {}
        scf.parallel (%k) = (%c0) to (%n) step (%c1) { scf.reduce }
        affine.for %k = 0 to 4 {}
        scf.if %c {}
    """)
    repetitive, parallel = solve(code, "repetitive", "parallel")
    assert repetitive == {"once{0}", "while{0}", "while{1}", "threads{0}"}
    assert parallel == {"threads{0}"}


@pytest.mark.parametrize(("threads", "shared"), [("2", {("put(%s)", "%a", "loop{0}")}), ("1", set())])
def test_several_threads_share_a_tensor_from_outside_at_any_depth(solve, threads, shared):
    code = function(f"""
        scf.forall (%k) in ({threads}) {{  // as loop
          %s = tensor.extract_slice %a[%k] [4] [1] : !t to !half
          scf.if %c {{
            %w = tensor.insert %f into %s[%i] : !half  // as put
          }}
        }}
    """)
    assert solve(code, "parallel_write") == shared


def test_an_empty_tensor_is_shared_only_if_it_is_made_outside(solve):
    code = function("""
        %outside = tensor.empty() : !t
        scf.forall (%k) in (2) {  // as loop
          %inside = tensor.empty() : !t
          %0 = linalg.fill ins(%f : f32) outs(%outside : !t) -> !t
          %1 = linalg.fill ins(%f : f32) outs(%inside : !t) -> !t
        }
    """)
    assert solve(code, "parallel_write") == {("linalg.fill(%outside)", "%outside", "loop{0}")}


def test_a_shared_output_belongs_to_its_own_loop_and_not_to_an_inner_one(solve):
    code = function("""
        %r = scf.forall (%k) in (2) shared_outs(%x = %a) -> !t {
          %0 = tensor.insert %f into %x[%k] : !t
          scf.forall (%l) in (2) {  // as inner
            %1 = tensor.insert %f into %x[%l] : !t  // as nested
          }
        }
    """)
    assert solve(code, "parallel_write") == {("nested(%x)", "%x", "inner{0}")}
