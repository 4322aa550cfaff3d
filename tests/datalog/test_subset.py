"""The part of Soufflé's language that whycopy runs gives the same rows on every engine."""

import pytest

from whycopy.datalog.engines import available_engines, select_engine
from whycopy.datalog.loader import load

GIVEN = """
.decl number_of(x: number)    number_of(-3). number_of(0). number_of(2).
.decl edge(x: number, y: number)    edge(1, 2). edge(1, 3). edge(2, 3).
.decl nothing(x: number)
"""


@pytest.fixture(params=available_engines())
def run(request, tmp_path):
    def run(text, **facts):
        (tmp_path / "test.dl").write_text(GIVEN + text, encoding="utf-8")
        return sorted(select_engine(request.param).solve(load([tmp_path / "test.dl"]), facts, ["out"])["out"])

    return run


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("1 + 2 * 3", 7),
        ("(1 + 2) * 3", 9),
        ("7 - 2 - 1", 4),
        ("2 - -3", 5),
        ("010", 10),
        ("7 / 2", 3),
        ("-7 / 2", -3),
        ("7 / -2", -3),
        ("-7 % 2", -1),
        ("7 % -2", 1),
        ("min(-1, 2) * 10 + max(-1, 2)", -8),
        ("max(min(5, 3), 3)", 3),
        ("max(0, 1500000000)", 1500000000),
        ("2147483647", 2**31 - 1),
    ],
)
def test_arithmetic_is_that_of_c(run, term, value):
    assert run(f".decl out(x: number) out({term}).") == [(value,)]


NEGATION = [
    ("number_of(x), !edge(x, _)", [-3, 0]),
    ("number_of(x), !number_of(x + 2)", [-3, 2]),
    ("number_of(x), !nothing(_)", [-3, 0, 2]),
    ("number_of(x), !edge(_, _)", []),
]
COMPARISON = [
    ("number_of(x), x < 0", [-3]),
    ("number_of(x), x >= 0, x != 2", [0]),
    ("x = y, y = 3", [3]),
    ("edge(x, x + 1)", [1, 2]),
    ("number_of(y), y != 0, x = 6 / y", [-2, 3]),
]
DISJUNCTION = [
    ("edge(x, 2) ; number_of(x), x < 0", [-3, 1]),
    ("(x = 1 ; x = 2), (edge(x, 2) ; nothing(x))", [1]),
    ("nothing(x) ; edge(_, x)", [2, 3]),
]
AGGREGATES = [
    ("x = count : edge(_, _)", [3]),
    ("x = count : nothing(_)", [0]),
    ("x = sum y : number_of(y)", [-1]),
    ("x = sum y : nothing(y)", [0]),
    ("x = min y : number_of(y)", [-3]),
    ("x = max y : number_of(y)", [2]),
    ("x = min y : nothing(y)", []),
    ("x = max y : nothing(y)", []),
    ("number_of(y), x = count : { edge(y, _) }", [0, 1]),
    ("number_of(x), 0 < count : edge(x, _)", [2]),
    ("x = sum z : { number_of(y), z = y * y }", [13]),
    ("x = count : { number_of(y), !edge(y, _) }", [2]),
    ("low = min y : number_of(y), x = count : { number_of(y), y > low }", [2]),
    # Over one atom each row counts; over several, each distinct choice of the named variables.
    ("x = sum y : edge(y, _)", [4]),
    ("x = count : { edge(y, _), !nothing(y) }", [3]),
    ("x = count : { edge(y, one), edge(y, other) }", [5]),
    ("x = count : { edge(y, _), number_of(_) }", [2]),
    ("x = sum y : { edge(y, _), number_of(_) }", [3]),
    ("x = count : { edge(_, _), number_of(_) }", [1]),
]


@pytest.mark.parametrize(("body", "values"), NEGATION + COMPARISON + DISJUNCTION + AGGREGATES)
def test_a_body_gives_these_values(run, body, values):
    assert run(f".decl out(x: number) out(x) :- {body}.") == [(value,) for value in values]


def test_recursion_ends_on_a_cycle(run):
    closure = ".decl out(x: number, y: number) out(x, y) :- edge(x, y). out(x, z) :- out(x, y), out(y, z)."
    rows = run(f"{closure} .plan 1: (2, 1)", edge=[(3, 2)])
    assert rows == [(x, y) for x in (1, 2, 3) for y in (2, 3)]


def test_mutual_recursion_may_count(run):
    text = """
        .decl out(x: number)  .decl odd(x: number)
        out(0).  odd(x + 1) :- out(x), x < 5.  out(x + 1) :- odd(x).
    """
    assert run(text) == [(0,), (2,), (4,), (6,)]


@pytest.mark.parametrize(("given", "rows"), [([()], [()]), ([], [])])
def test_a_relation_without_columns_is_true_or_false(run, given, rows):
    text = ".decl flag() .decl unset() .decl out()  unset() :- !flag().  out() :- !unset()."
    assert run(text, flag=given) == rows


@pytest.mark.parametrize("given", [[], [(-1,)], [(-(2**31) + 1,), (2**31 - 1,)]])
def test_a_relation_of_one_column_comes_back_as_given(run, given):
    assert run(".decl out(x: number)", out=given) == given


SYMBOLS = ["", "()", "(a, b)", "[0]", "two words", " padded ", "a,b", "%t", "// no comment", "7", "größe"]


def test_symbols_pass_unchanged_from_facts_and_from_rules(run):
    written = " ".join(f'written("{symbol}").' for symbol in SYMBOLS)
    text = f"""
        .decl given(x: symbol) .decl written(x: symbol) .decl out(x: symbol, y: number, z: symbol)
        {written}  out(x, 1, x) :- given(x), written(x).
    """
    assert run(text, given=[(symbol,) for symbol in SYMBOLS]) == [(symbol, 1, symbol) for symbol in sorted(SYMBOLS)]


def test_names_that_mean_something_to_clingo_are_plain_names(run):
    text = ".decl Not(x: number) .decl out(x: number)  Not(not) :- edge(not, _Y).  out(X) :- Not(X)."
    assert run(text) == [(1,), (2,)]


def test_a_subtype_fits_its_base_and_its_union(run):
    text = """
        .type Odd <: number  .type Even <: number  .type Either = Odd | Even  .type Alias = number
        .decl odd(x: Odd) .decl even(x: Even) .decl either(x: Either) .decl out(x: Alias)
        odd(1). even(2). even(4).
        either(x) :- odd(x) ; even(x), edge(x, _).
        out(x) :- either(x).
    """
    assert run(text) == [(1,), (2,)]


def test_a_plan_outlives_the_recursion_that_it_is_for(run):
    text = """
        .decl out(x: number)  .decl step(x: number, y: number)
        step(x, y) :- edge(x, y).  step(x, y) :- out(x), nothing(y).
        out(1).  out(y) :- out(x), step(x, y).  .plan 1: (2, 1)
    """
    assert run(text) == [(1,), (2,), (3,)]
