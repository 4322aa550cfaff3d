from whycopy.datalog.engines import select_engine
from whycopy.datalog.library import load_rules
from whycopy.datalog.loader import load


def test_a_later_question_sees_changed_facts_also_through_a_relation_that_was_not_asked_between():
    engine, rules = select_engine("clingo"), load_rules()

    def reached(*edges, asking="reaches"):
        return sorted(engine.solve(rules, {"reach_query": [(1,)], "edge": list(edges)}, [asking])[asking])

    assert reached((1, 2), (2, 3)) == reached((1, 2), (2, 3)) == [(1, 1), (1, 2), (1, 3)]
    assert reached((1, 2)) == [(1, 1), (1, 2)]
    assert reached((1, 4), asking="edge") == [(1, 4)]
    assert reached((1, 4)) == [(1, 1), (1, 4)]


def test_a_plan_is_not_taken_for_a_key_as_it_may_have_a_row_for_each_operation(tmp_path):
    def steps(first_column):
        (tmp_path / "test.dl").write_text(
            f""".type {first_column} = number
            .decl made(group: {first_column}, op: number)
            .decl used(group: {first_column}, use: number, value: number)
            .decl gives(value: number, op: number)  .decl out(op: number)
            out(op) :- made(group, op), gives(value, op), used(group, _, value).""",
            encoding="utf-8",
        )
        (clause,) = load([tmp_path / "test.dl"]).relations["out"].clauses
        return len(clause.text.splitlines())

    assert (steps("Op"), steps("Plan")) == (1, 2)
