import operator

import pytest

from whycopy.frontend.affine_map import affine_map, affine_maps, integer_set

ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": lambda left, right: -(-left // right),
    "mod": operator.mod,
}


def value(expression, *inputs):
    return expression.evaluate(inputs, int, lambda name, left, right: ARITHMETIC[name](left, right))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("i + n * 2", 13),
        ("i - n - 1", 3),
        ("i-1", 6),
        ("-i floordiv 2", -4),
        ("-(i floordiv 2)", -3),
        ("i ceildiv 2 * 2 mod 5", 3),
        ("i + 0x10 + 010", 33),
        ("(" * 2000 + "i" + ")" * 2000, 7),
    ],
    ids=lambda case: str(case)[:24],
)
def test_precedence_and_literals(written, expected):
    (result,) = affine_map(f"affine_map<(i)[n] -> ({written})>").results
    assert value(result, 7, 3) == expected


def test_inputs_may_have_any_name():
    assert affine_map("affine_map<(mod, if, a.b$) -> (a.b$, mod, if)>").result_dimensions == (2, 0, 1)


@pytest.mark.parametrize("written", ["", "#map", "affine_map<(i) -> (j)>", "affine_map<(i) -> (i ** 2)>"])
def test_what_is_no_map(written):
    assert affine_map(written) is None


def test_an_unreadable_map_keeps_its_place_in_a_list():
    first, second = affine_maps("[#other, affine_map<() -> ()>]")
    assert (first, second.results) == (None, ())


def test_sets():
    found = integer_set("affine_set<(i)[n] : (i >= 1, i <= n, i mod 2 == 0)>")
    assert (found.dimensions, found.symbols) == (1, 1)
    assert [(value(each.expression, 7, 3), each.is_equality) for each in found.constraints] == [
        (6, False),
        (-4, False),
        (1, True),
    ]
