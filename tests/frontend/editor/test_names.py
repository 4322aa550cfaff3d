import pytest

from tests.support.editing import function, read
from whycopy.frontend.editor.names import FreshNames, result_groups, scope_of


def fresh_names(text):
    program = read(text)
    return FreshNames(program, scope_of(*program.named("func.return")))


@pytest.mark.parametrize(
    ("name", "expected"), [("%sum", ["%sum_0", "%sum_1", "%tile", "%0"]), ("%4", ["%5", "%6", "%7", "%8"])]
)
def test_fresh_names_follow_the_habit_of_the_function(name, expected):
    names = fresh_names(function([f"{name} = arith.addi %x, %x : i32"]))
    assert [names.fresh(hint) for hint in ("sum", "%sum#1", "tile", "%3")] == expected


def test_fresh_names_avoid_values_around_the_function():
    assert fresh_names("%tile = arith.constant 0 : i32\n" + function([])).fresh("tile") == "%tile_0"


def test_results_are_grouped_by_their_name():
    program = read(function(['%a, %r:2 = "a.b"() : () -> (i32, i32, i32)', '"a.c"() : () -> i32']))
    assert [list(map(len, result_groups(*program.named(name)))) for name in ("a.b", "a.c")] == [[1, 2], []]
