# The blocks 2 to 5 are a cycle with a detour through 4.
GRAPH = {
    "edge": [(1, 2), (2, 3), (3, 4), (3, 5), (4, 5), (5, 2), (5, 6)],
    "in_cycle": [(2, 2), (3, 2), (4, 2), (5, 2)],
}


def circling(solve, start, barrier):
    found = solve.facts("on_cycle_avoiding", **GRAPH, cycle_query=[(start, barrier)])
    assert {row[:2] for row in found} <= {(start, barrier)}
    return {block for _, _, block in found}


def test_a_barrier_outside_a_cycle_leaves_it_whole(solve):
    assert circling(solve, start=2, barrier=1) == {2, 3, 4, 5}


def test_a_barrier_on_a_detour_cuts_only_that(solve):
    assert circling(solve, start=2, barrier=4) == {2, 3, 5}


def test_a_barrier_on_every_way_round_cuts_the_cycle(solve):
    assert circling(solve, start=2, barrier=3) == set()
    assert circling(solve, start=2, barrier=2) == set()


def test_a_block_outside_cycles_circles_nothing(solve):
    assert circling(solve, start=6, barrier=1) == set()


def test_a_block_reaches_itself_and_all_that_follows(solve):
    found = solve.facts("reaches", **GRAPH, reach_query=[(4,), (6,)])
    assert found == {(4, 4), (4, 5), (4, 2), (4, 3), (4, 6), (6, 6)}


def test_nothing_is_derived_unasked(solve):
    assert solve.facts("on_cycle_avoiding", "reaches", **GRAPH) == (set(), set())
