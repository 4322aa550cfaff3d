import pytest

from tests.rules.snippets import function


def test_an_if_may_be_what_either_arm_yields(solve):
    code = function("""
        %r = scf.if %c -> !t {
          scf.yield %a : !t
        } else {
          scf.yield %b : !t
        }
    """)
    reads, forced, aliases, becomes, read_only = solve(
        code, "reads", "forced", "aliases", "equivalent_result", "read_only"
    )
    assert reads == forced == {"scf.yield(%a)", "scf.yield(%b)"}
    assert aliases == {("scf.yield(%a)", "%r"), ("scf.yield(%b)", "%r")}
    assert becomes == read_only == set()


@pytest.mark.parametrize(
    ("model", "aliases"), [("llvm-24", {("scf.yield(%a)", "%r"), ("scf.yield(%b)", "%r")}), ("llvm-22", set())]
)
def test_both_models_look_back_through_a_switch_but_only_llvm_24_aliases_it(solve, model, aliases):
    code = function("""
        %r = scf.index_switch %i -> !t
        case 0 { scf.yield %a : !t }
        default { scf.yield %b : !t }
    """)
    defined_by = {("%a", "%a"), ("%b", "%b"), ("%r", "%a"), ("%r", "%b")}
    assert solve(code, "aliases", "defined_by", model=model) == (aliases, defined_by)


def test_an_executed_region_is_exactly_what_it_yields(solve):
    code = function("%r:2 = scf.execute_region -> (!t, !t) { scf.yield %a, %b : !t, !t }")
    becomes, rejected, unknown = solve(code, "equivalent_result", "rejected", "unknown_op")
    assert becomes == {("scf.yield(%a)", "%r#0"), ("scf.yield(%b)", "%r#1")}
    assert rejected == unknown == set()


@pytest.mark.parametrize(
    ("ending", "rejected"), [("scf.yield %a : !t", {("scf.execute_region", "several-yields")}), ("cf.br ^last", set())]
)
def test_an_executed_region_may_have_only_one_yield(solve, ending, rejected):
    code = function(f"""
        %r = scf.execute_region -> !t {{
          cf.cond_br %c, ^first, ^last
        ^first:
          {ending}
        ^last:
          scf.yield %b : !t
        }}
    """)
    assert solve(code, "rejected") == rejected


def test_a_for_writes_its_init_even_if_untouched_and_aliases_only_its_result(solve):
    code = function("""
        %r:2 = scf.for %k = %c0 to %n step %c1 iter_args(%s = %f, %x = %a) -> (f32, !t) {
          scf.yield %s, %x : f32, !t
        }
    """)
    writes, aliases, becomes, read_only = solve(code, "writes", "aliases", "equivalent_result", "read_only")
    assert (writes, aliases) == ({"scf.for(%a)"}, {("scf.for(%a)", "%r#1")})
    assert becomes == read_only == set()


@pytest.mark.parametrize(("bound", "inits"), [("%c4", {"scf.for(%b)"}), ("%n", {"scf.for(%a)", "scf.for(%b)"})])
def test_a_for_reads_an_init_if_its_body_does_or_may_not_run(solve, bound, inits):
    code = function(f"""
        %r:2 = scf.for %k = %c0 to {bound} step %c1 iter_args(%x = %a, %y = %b) -> (!t, !t) {{
          %w = linalg.fill ins(%f : f32) outs(%x : !t) -> !t
          scf.yield %w, %y : !t, !t
        }}
    """)
    assert solve(code, "reads") == inits | {"scf.yield(%w)", "scf.yield(%y)"}


def test_a_while_reads_and_writes_its_inits_and_aliases_results_of_the_same_type(solve):
    code = function("""
        %r:2 = scf.while (%x = %a, %y = %b) : (!t, !t) -> (!t, !half) {
          scf.condition(%c) %x, %h : !t, !half
        } do {
        ^body(%z: !t, %part: !half):
          scf.yield %z, %b : !t, !t
        }
    """)
    reads, writes, aliases, forced = solve(code, "reads", "writes", "aliases", "forced")
    assert writes == {"scf.while(%a)", "scf.while(%b)"}
    assert forced == {"scf.condition(%x)", "scf.condition(%h)", "scf.yield(%z)", "scf.yield(%b)"}
    assert reads == writes | forced
    assert aliases == {("scf.while(%a)", "%r#0")}


def test_a_forall_reads_and_writes_its_shared_outputs_which_become_its_results(solve):
    code = function("%r:2 = scf.forall (%k) in (%n) shared_outs(%x = %a, %y = %b) -> (!t, !t) {}")
    reads, writes, aliases, becomes = solve(code, "reads", "writes", "aliases", "equivalent_result")
    assert reads == writes == {"scf.forall(%a)", "scf.forall(%b)"}
    assert aliases == becomes == {("scf.forall(%a)", "%r#0"), ("scf.forall(%b)", "%r#1")}
