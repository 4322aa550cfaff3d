import pytest

from tests.rules.snippets import function


def generic(maps="#same, #same", loop="parallel", element="%in"):
    return function(f"""
        %r = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["{loop}"]}}  // as map
            ins(%a : !t) outs(%a : !t) {{
        ^body(%in: f32, %out: f32):
          linalg.yield {element} : f32
        }} -> !t
    """)


def test_a_parallel_generic_with_identity_maps_may_read_what_it_writes(solve):
    assert solve(generic(), "exempt", "hazard_pairs") == ({("map(%a)#0", "map(%a)#1", "elementwise")}, set())


@pytest.mark.parametrize("change", [{"maps": "#reversed, #same"}, {"maps": "#same, #reversed"}, {"loop": "reduction"}])
def test_another_map_or_a_reduction_is_not_elementwise(solve, change):
    assert solve(generic(**change), "exempt", "hazard_pairs") == (set(), {("%a", "map(%a)#1", "later-read")})


def test_an_input_that_is_not_read_needs_no_exemption(solve):
    assert solve(generic(element="%f"), "exempt", "hazard_pairs") == (set(), set())


def test_named_elementwise_operations_and_materializing_are_in_step_and_a_transpose_is_not(solve):
    code = function("""
        %0 = linalg.map { math.exp } ins(%a : !t) outs(%a : !t)  // as exp
        %1 = bufferization.materialize_in_destination %b in %b : (!t, !t) -> !t  // as move
        %2 = linalg.transpose ins(%q : !square) outs(%q : !square) permutation = [1, 0]
    """)
    assert solve(code, "exempt") == {
        ("exp(%a)#0", "exp(%a)#1", "elementwise"),
        ("move(%b)#0", "move(%b)#1", "elementwise"),
    }


CALLEES = """
    func.func private @identity(%given: !t) -> !t { return %given : !t }
    func.func private @external(!t) -> !t
"""
FOR = "%x = scf.for %k = %c0 to %n step %c1 iter_args(%y = %a) -> !t { {body} }"
SAME_LAYOUT = {
    "casts": "%y = tensor.cast %a : !t to !any \n %x = tensor.cast %y : !any to !t",
    "write": "%x = tensor.insert %f into %a[%i] : !t",
    "select": "%x = arith.select %c, %b, %a : !t",
    "call": "%x = func.call @identity(%a) : (!t) -> !t",
    "branch": "cf.br ^next(%a : !t) \n ^next(%x: !t):",
    "idle loop": FOR.replace("{body}", "scf.yield %y : !t"),
}
OTHER_LAYOUT = {
    "slice": "%x = tensor.extract_slice %a[0] [8] [1] : !t to !t",
    "reshapes": """
        %y = tensor.expand_shape %a [[0, 1]] output_shape [2, 4] : !t into tensor<2x4xf32>
        %x = tensor.collapse_shape %y [[0, 1]] : tensor<2x4xf32> into !t""",
    "external call": "%x = func.call @external(%a) : (!t) -> !t",
    "writing loop": FOR.replace("{body}", "%w = tensor.insert %f into %y[%k] : !t \n scf.yield %w : !t"),
    "half idle loop": """
        %x = scf.while (%y = %a) : (!t) -> !t { scf.condition(%c) %y : !t } do {
        ^body(%z: !t):
          %w = tensor.insert %f into %z[%i] : !t
          scf.yield %w : !t
        }""",
}


def mapping(steps, source="%x", destination="%a"):
    exp = f"%r = linalg.map {{ math.exp }} ins({source} : !t) outs({destination} : !t)  // as exp"
    return function(f"{steps}\n{exp}", CALLEES)


@pytest.mark.parametrize("steps", SAME_LAYOUT)
def test_the_input_may_descend_from_the_output_by_steps_that_keep_the_layout(solve, steps):
    assert solve(mapping(SAME_LAYOUT[steps]), "exempt") == {("exp(%x)", "exp(%a)", "elementwise")}


@pytest.mark.parametrize("steps", OTHER_LAYOUT)
def test_other_steps_do_not_count(solve, steps):
    assert solve(mapping(OTHER_LAYOUT[steps]), "exempt") == set()


def test_the_output_may_descend_from_the_input(solve):
    assert solve(mapping(SAME_LAYOUT["casts"], "%a", "%x"), "exempt") == {("exp(%a)", "exp(%x)", "elementwise")}


def test_two_casts_of_one_tensor_do_not_count(solve):
    siblings = "%x = tensor.cast %a : !t to !t \n %y = tensor.cast %a : !t to !t"
    assert solve(mapping(siblings, "%x", "%y"), "exempt") == set()


@pytest.mark.parametrize(("passed", "exempt"), [("%later", {("exp(%x)", "exp(%later)", "elementwise")}), ("%b", set())])
def test_the_steps_may_lead_over_a_back_edge(solve, passed, exempt):
    code = function(f"""
          cf.br ^loop(%a : !t)
        ^loop(%carried: !t):
          %later = tensor.splat %f : !t
          %x = tensor.cast %carried : !t to !t
          %r = linalg.map {{ math.exp }} ins(%x : !t) outs(%later : !t)  // as exp
          cf.cond_br %c, ^loop({passed} : !t), ^exit
        ^exit:
    """)
    assert solve(code, "exempt") == exempt


def test_the_maps_and_loops_may_stand_behind_one_alias(solve):
    def code(read_map):
        trait = f'#trait = {{indexing_maps = [{read_map}, #same], iterator_types = ["parallel"]}}'
        body = """
            %r = linalg.generic #trait ins(%a : !t) outs(%a : !t) {
            ^bb0(%in: f32, %out: f32):
              linalg.yield %in : f32
            } -> !t
        """
        return function(body, trait)

    assert solve(code("#same"), "out_of_place") == set()
    assert len(solve(code("#reversed"), "out_of_place")) == 1
