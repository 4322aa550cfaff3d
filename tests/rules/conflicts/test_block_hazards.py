import pytest

from tests.rules.snippets import function

both_models = pytest.mark.parametrize("model", ["llvm-24", "llvm-22"])

DEFINE = "%t = tensor.splat %f : !t"
READ = "%x = tensor.extract %t[%i] : !t"
WRITE = "%w = linalg.fill ins(%f : f32) outs(%t : !t) -> !t  // as fill"
NESTED_WRITE = f"scf.if %c {{ scf.if %c {{\n{WRITE}\n}} }}"
NESTED_READ = f"scf.if %c {{ {READ} }}"
FROM_OTHER_BLOCK = {("%t", "fill(%t)", "other-block")}
OVER_BACK_EDGE = {("%t", "fill(%t)", "back-edge")}


def diamond(entry=DEFINE, left="", right="", join=""):
    return f"""
          {entry}
          cf.cond_br %c, ^left, ^right
        ^left:
          {left}
          cf.br ^join
        ^right:
          {right}
          cf.br ^join
        ^join:
          {join}
    """


def cycle(entry=DEFINE, head="", latch="", exit=""):
    return f"""
          {entry}
          cf.br ^head
        ^head:
          {head}
          cf.br ^latch
        ^latch:
          {latch}
          cf.cond_br %c, ^head, ^exit
        ^exit:
          {exit}
    """


def hazards(solve, blocks, model="llvm-24"):
    return solve(function(blocks), "hazard_pairs", model=model)


@both_models
@pytest.mark.parametrize(("write", "read"), [(WRITE, READ), (WRITE, NESTED_READ), (NESTED_WRITE, READ)])
def test_a_write_spoils_a_read_in_a_block_that_it_leads_to(solve, model, write, read):
    assert hazards(solve, diamond(entry=f"{DEFINE}\n{write}", join=read), model) == FROM_OTHER_BLOCK


@both_models
def test_a_read_that_dominates_the_write_is_safe(solve, model):
    assert (
        hazards(
            solve, diamond(entry=f"{DEFINE}\n{READ}", left=WRITE, right=NESTED_WRITE.replace("%w", "%other")), model
        )
        == set()
    )


@pytest.mark.parametrize("places", [{"left": WRITE, "right": READ}, {"left": READ, "join": WRITE}])
def test_only_llvm_24_sees_that_no_path_leads_from_the_write_to_the_read(solve, places):
    assert hazards(solve, diamond(**places), "llvm-24") == set()
    assert hazards(solve, diamond(**places), "llvm-22") == FROM_OTHER_BLOCK


def test_llvm_24_does_not_see_that_for_a_nested_write(solve):
    assert hazards(solve, diamond(left=NESTED_WRITE, right=READ)) == FROM_OTHER_BLOCK


def test_a_direct_write_beside_a_nested_one_is_still_judged_by_paths(solve):
    writes = f"%d = linalg.fill ins(%f : f32) outs(%t : !t) -> !t  // as direct\n{NESTED_WRITE}"
    assert hazards(solve, diamond(left=writes, right=READ)) == FROM_OTHER_BLOCK
    assert hazards(solve, diamond(left=writes, join=READ)) == FROM_OTHER_BLOCK | {("%t", "direct(%t)", "other-block")}


@pytest.mark.parametrize(
    ("model", "write", "pairs"),
    [("llvm-24", WRITE, set()), ("llvm-24", NESTED_WRITE, FROM_OTHER_BLOCK), ("llvm-22", WRITE, FROM_OTHER_BLOCK)],
)
def test_the_same_holds_for_a_definition_outside_the_region(solve, model, write, pairs):
    code = f"{DEFINE} scf.execute_region {{ {diamond(entry='', left=write, right=READ, join='scf.yield')} }}"
    assert hazards(solve, code, model) == pairs


@both_models
def test_a_path_counts_for_a_definition_outside_the_region(solve, model):
    code = f"{DEFINE} scf.execute_region {{ {diamond(entry='', left=WRITE, join=f'{READ} scf.yield')} }}"
    assert hazards(solve, code, model) == FROM_OTHER_BLOCK


# `%t` is made in the buffer of `%a`, which another write also goes to.
REDEFINE = "%t = linalg.fill ins(%f : f32) outs(%a : !t) -> !t"
RIVAL = "%w = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as rival"


@both_models
def test_a_write_before_the_definition_is_safe(solve, model):
    assert hazards(solve, diamond(entry=f"{RIVAL}\n{REDEFINE}", join=READ), model) == set()
    assert hazards(solve, diamond(entry=RIVAL, join=f"{REDEFINE}\n{READ}"), model) == set()


@pytest.mark.parametrize(("model", "pairs"), [("llvm-24", set()), ("llvm-22", {("%t", "rival(%a)", "other-block")})])
def test_llvm_22_asks_that_such_a_write_dominate_the_definition(solve, model, pairs):
    assert hazards(solve, diamond(entry="", left=RIVAL, join=f"{REDEFINE}\n{READ}"), model) == pairs


def test_for_a_nested_definition_only_later_writes_of_its_block_and_other_blocks_count(solve):
    inside = f"scf.if %c {{ {REDEFINE}\n{READ} }}"
    assert hazards(solve, diamond(entry="", left=RIVAL, join=inside), "llvm-22") == {("%t", "rival(%a)", "other-block")}
    assert hazards(solve, diamond(entry=RIVAL, join=inside), "llvm-22") == set()


@pytest.mark.parametrize(("model", "spoilers"), [("llvm-24", {"own", "rival"}), ("llvm-22", {"own"})])
def test_for_an_argument_llvm_22_looks_only_at_its_own_block(solve, model, spoilers):
    own = "%o = linalg.fill ins(%f : f32) outs(%a : !t) -> !t  // as own"
    code = diamond(entry=own, left=RIVAL, join="%x = tensor.extract %a[%i] : !t")
    assert hazards(solve, code, model) == {("%a", f"{op}(%a)", "other-block") for op in spoilers}


@both_models
def test_a_cycle_brings_a_later_write_before_the_read(solve, model):
    assert hazards(solve, cycle(head=READ, latch=WRITE), model) == OVER_BACK_EDGE


@both_models
def test_not_if_it_repeats_the_definition_or_the_write_follows_it(solve, model):
    assert hazards(solve, cycle(entry="", head=f"{DEFINE}\n{READ}", latch=WRITE), model) == set()
    assert hazards(solve, cycle(head=READ, exit=WRITE), model) == set()


@pytest.mark.parametrize("places", [{"head": NESTED_READ, "latch": WRITE}, {"head": READ, "latch": NESTED_WRITE}])
def test_llvm_22_sees_a_cycle_only_between_operations_directly_in_it(solve, places):
    assert hazards(solve, cycle(**places), "llvm-24") == OVER_BACK_EDGE
    assert hazards(solve, cycle(**places), "llvm-22") == set()


@both_models
def test_a_write_before_a_cycle_spoils_a_read_in_it(solve, model):
    assert hazards(solve, cycle(entry=f"{DEFINE}\n{WRITE}", latch=READ), model) == FROM_OTHER_BLOCK


@pytest.mark.parametrize(("value", "pairs"), [("%carried", set()), ("%a", {("%a", "fill(%a)", "back-edge")})])
def test_a_block_argument_is_new_on_each_trip(solve, value, pairs):
    code = f"""
          cf.br ^head(%b : !t)
        ^head(%carried: !t):
          %x = tensor.extract {value}[%i] : !t
          cf.br ^latch
        ^latch:
          %w = linalg.fill ins(%f : f32) outs({value} : !t) -> !t  // as fill
          cf.cond_br %c, ^head(%w : !t), ^exit
        ^exit:
    """
    assert hazards(solve, code) == pairs


@pytest.mark.parametrize(
    ("model", "place", "pairs"),
    [("llvm-24", "latch", {("%t", "rival(%a)", "back-edge")}), ("llvm-24", "exit", set()), ("llvm-22", "latch", set())],
)
def test_on_a_cycle_llvm_24_holds_an_earlier_arm_against_a_definition_in_a_later_one(solve, model, place, pairs):
    arms = f"scf.if %c {{\n{RIVAL}\n}} else {{ {REDEFINE}\n{READ} }}"
    assert hazards(solve, cycle(entry="", **{place: arms}), model) == pairs


@pytest.mark.parametrize("arms", [{"left": WRITE, "right": READ}, {"left": READ, "right": WRITE}])
def test_a_path_round_a_cycle_is_cut_by_a_block_argument_but_not_by_a_result(solve, arms):
    entry = "cf.br ^head(%a : !t)\n^head(%t: !t):"
    join = "%empty = tensor.empty() : !t\ncf.cond_br %c, ^head(%empty : !t), ^exit\n^exit:"
    assert hazards(solve, diamond(entry, **arms, join=join)) == set()
    entry, join = f"cf.br ^head\n^head:\n{DEFINE}", "cf.cond_br %c, ^head, ^exit\n^exit:"
    assert hazards(solve, diamond(entry, **arms, join=join)) == FROM_OTHER_BLOCK


@pytest.mark.parametrize(("back", "pairs"), [("^head", {("%t", "rival(%a)", "other-block")}), ("^exit", set())])
def test_a_write_on_the_way_to_the_definition_counts_if_a_cycle_brings_it_after(solve, back, pairs):
    join = f"{REDEFINE}\ncf.br ^latch\n^latch:\n{READ}\ncf.cond_br %c, {back}, ^exit\n^exit:"
    assert hazards(solve, diamond(entry="cf.br ^head\n^head:", left=RIVAL, join=join)) == pairs


def test_an_earlier_arm_counts_at_any_depth_on_a_cycle(solve):
    arms = f"scf.if %c {{ scf.if %c {{\n{RIVAL}\n}} else {{ {REDEFINE}\n{READ} }} }}"
    assert hazards(solve, cycle(entry="", latch=arms)) == {("%t", "rival(%a)", "back-edge")}
    assert hazards(solve, cycle(entry="", exit=arms)) == set()
