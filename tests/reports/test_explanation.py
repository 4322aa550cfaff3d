"""`explain` on a large file."""

import re

import pytest

import whycopy
from tests.support.snippets import function


def pads(count):
    pad = "%p{0} = tensor.pad %a low[{0}] high[0] {{\n^bb0(%j: index):\ntensor.yield %x : f32\n}} : T8 to T{1}\n"
    return "".join(pad.format(number, 8 + number) for number in range(1, count + 1))


def test_causes_of_one_kind_are_shown_once_unless_all_are_asked_for():
    text = function(pads(30) + "%both = tensor.concat dim(0) %p1, %b : (T9, T4) -> T13")
    brief, full = (str(whycopy.explain(text, everything=everything)) for everything in (False, True))
    assert [each.count("warning[implicit-copy]") for each in (brief, full)] == [2, 31]
    assert "%p30 = tensor.pad" in brief and "likewise: 29 more causes, with 29 copies (928 B)" in brief
    assert "--all" in brief and "--all" not in full


def test_a_few_causes_are_all_shown():
    assert str(whycopy.explain(function(pads(3)))).count("warning[implicit-copy]") == 3


@pytest.mark.parametrize("width", range(3, 40, 4))
def test_a_long_line_is_cut_between_tokens(width):
    attributes = ", ".join(f"{'n' * width}{number} = {number} : i64" for number in range(12))
    line = f"%a_long_name_for_the_result = linalg.fill {{{attributes}}} ins(%x : f32) outs(%b : T4) -> T4"
    text = function(f"{line}\nreturn %b, %a_long_name_for_the_result : T4, T4")
    shown = re.search(r"^2 \| (.*)", str(whycopy.explain(text, line=2)), re.MULTILINE)[1].split()
    assert "..." in shown and "linalg.fill" in shown
    assert set(shown) - {"..."} <= set(text.split())
