from tests.rules.snippets import function

GLOBALS = function(
    """
    %loaded = ml_program.global_load @state : !t  // as load
    ml_program.global_store @state = %a : !t  // as store
    """,
    beside="ml_program.global private mutable @state : !t",
)
ASSUMING = function("""
    %witness = shape.const_witness true
    %r = shape.assuming %witness -> (!t) {  // as assuming
      shape.assuming_yield %a : !t  // as yield
    }
""")


def test_llvm_22_knows_that_a_store_only_writes_and_a_global_is_read_only(solve):
    found = solve(GLOBALS, "reads", "writes", "read_only", "unknown_op", model="llvm-22")
    assert found == (set(), {"store(%a)"}, {"%loaded"}, set())


def test_globals_are_unknown_to_llvm_24(solve):
    assert solve(GLOBALS, "unknown_op") == {"load", "store"}


def test_llvm_22_sees_through_an_assumption(solve):
    found = solve(ASSUMING, "equivalent_result", "forced", "unknown_op", model="llvm-22")
    assert found == ({("yield(%a)", "%r")}, {"yield(%a)"}, set())


def test_an_assumption_is_unknown_to_llvm_24(solve):
    assert solve(ASSUMING, "equivalent_result", "forced", "unknown_op") == (set(), set(), {"assuming", "yield"})


def test_the_arms_of_an_affine_if_exclude_each_other(solve):
    code = function("""
        affine.if affine_set<(d) : (d >= 0)>(%i) {
          %w = tensor.insert %f into %a[%i] : !t
        } else {
          %x = tensor.extract %a[%i] : !t
        }
    """)
    assert solve(code, "hazard_pairs") == set()


def test_terminators_hand_values_to_their_parent_even_without_a_model(solve):
    code = function("""
        %r = affine.for %k = 0 to 4 iter_args(%x = %a) -> !t {
          affine.yield %x : !t
        }
    """)
    assert solve(code, "yielded") == {("affine.yield(%x)", "affine.for", 0, 0)}
    assert solve(ASSUMING, "yielded") == {("yield(%a)", "assuming", 0, 0)}
