from whycopy.datalog.engines import select_engine
from whycopy.datalog.library import load_rules


def test_a_later_question_sees_changed_facts_also_through_a_relation_that_was_not_asked_between():
    engine, rules = select_engine("clingo"), load_rules()

    def reached(*edges, asking="reaches"):
        return sorted(engine.solve(rules, {"reach_query": [(1,)], "edge": list(edges)}, [asking])[asking])

    assert reached((1, 2), (2, 3)) == reached((1, 2), (2, 3)) == [(1, 1), (1, 2), (1, 3)]
    assert reached((1, 2)) == [(1, 1), (1, 2)]
    assert reached((1, 4), asking="edge") == [(1, 4)]
    assert reached((1, 4)) == [(1, 1), (1, 4)]
