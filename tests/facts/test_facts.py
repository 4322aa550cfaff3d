from tests.support.reading import ONE_COPY, read
from whycopy.frontend.facts import lower

# A diamond whose join loops back to one arm, and a block that nothing reaches.
BLOCKS = """
    func.func @f(%c: i1, %t: tensor<4xf32>) {
      cf.cond_br %c, ^left, ^right
    ^left:
      cf.br ^join(%t : tensor<4xf32>)
    ^right:
      cf.br ^join(%t : tensor<4xf32>)
    ^join(%u: tensor<4xf32>):
      cf.cond_br %c, ^left, ^exit
    ^exit:
      return
    ^dead:
      return
    }
"""


def test_uses_name_their_operation_position_and_value(solve):
    assert solve(ONE_COPY, "tensor_use") == {
        ("tensor.insert(%t)", "tensor.insert", 1, "%t"),
        ("tensor.extract(%t)", "tensor.extract", 0, "%t"),
        ("func.return(%new)", "func.return", 0, "%new"),
    }


def test_definitions_are_results_and_arguments(solve):
    results, arguments = solve(ONE_COPY, "result", "argument")
    assert results == {("%new", "tensor.insert", 0), ("%old", "tensor.extract", 0)}
    assert {(name, index) for name, _, index in arguments} == {("%t", 0), ("%v", 1), ("%i", 2)}


def labelled(program, relation):
    return {tuple(program.entity(id).label for id in row) for row in lower(program, relation)}


def test_edges_follow_the_branches():
    assert labelled(read(BLOCKS), "edge") == {
        ("", "^left"),
        ("", "^right"),
        ("^left", "^join"),
        ("^right", "^join"),
        ("^join", "^left"),
        ("^join", "^exit"),
    }


def test_branch_operands_reach_their_arguments(solve):
    assert solve(BLOCKS, "branch_operand") == {("cf.br(%t)@4", "%u"), ("cf.br(%t)@6", "%u")}


def test_the_dominator_tree():
    tree = labelled(read(BLOCKS), "immediate_dominator")
    assert tree == {("^left", ""), ("^right", ""), ("^join", ""), ("^exit", "^join")}


def test_dominance_intervals_hold_exactly_the_dominated_blocks():
    program = read(BLOCKS)
    intervals = {program.entity(block).label: (first, last) for block, first, last in lower(program, "dominance")}
    dominated = {
        label: {other for other, (number, _) in intervals.items() if first <= number <= last}
        for label, (first, last) in intervals.items()
    }
    assert dominated == {
        "": {"", "^left", "^right", "^join", "^exit"},
        "^left": {"^left"},
        "^right": {"^right"},
        "^join": {"^join", "^exit"},
        "^exit": {"^exit"},
        "^dead": set(),
    }


def test_only_blocks_that_reach_themselves_are_in_a_cycle():
    assert {block for block, _ in labelled(read(BLOCKS), "in_cycle")} == {"^left", "^join"}


def test_a_name_that_would_break_a_fact_file_stays_out_of_the_facts():
    assert [row[1] for row in lower(read('"x.a\tb"() : () -> ()'), "operation")] == ["?"]
