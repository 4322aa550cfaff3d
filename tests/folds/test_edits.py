import pytest

from whycopy.folds.edits import Edit, Patch, Rewrite, edited, independent


def test_no_edits_give_the_same_text():
    assert Patch("a\r\n\udcff", []).text == "a\r\n\udcff"


def test_edits_apply_in_the_order_of_the_text_and_insertions_as_given():
    edits = [Edit(4, 6, "Z"), Edit(1, 2, ""), Edit(4, 4, "x"), Edit(4, 4, "y")]
    assert Patch("012345", edits).text == "023xyZ"


@pytest.mark.parametrize("other", [Edit(2, 5, ""), Edit(2, 2, "x"), Edit(1, 3, "")])
def test_overlapping_edits_are_an_error(other):
    with pytest.raises(ValueError, match="overlap"):
        Patch("012345", [Edit(1, 3, ""), other])


def test_each_new_character_has_a_place_in_the_old_text():
    patch = Patch("012345", [Edit(0, 2, ""), Edit(3, 4, "new"), Edit(5, 5, "01", origin=0)])
    assert patch.text == "2new4015"
    assert [patch.old_offset(offset) for offset in range(9)] == [2, 3, 3, 3, 4, 0, 1, 5, 6]


def test_a_part_is_edited_by_offsets_into_the_whole():
    assert edited("012345", 2, 5, [Edit(3, 4, "x")]) == "2x4"


@pytest.mark.parametrize(
    ("span", "relies_on", "is_chosen"),
    [
        ((15, 25), (), False),
        ((20, 25), (), True),
        ((15, 15), (), False),
        ((10, 10), (), True),
        ((35, 36), (), False),
        ((0, 1), [(19, 21)], False),
        ((0, 1), [(30, 40)], True),
    ],
)
def test_a_rewrite_waits_if_it_meets_an_earlier_one(span, relies_on, is_chosen):
    first, second = Rewrite(1, [Edit(10, 20, "")], [(30, 40)]), Rewrite(2, [Edit(*span, "")], relies_on)
    assert independent([first, second]) == [first, second][: 1 + is_chosen]


def test_a_rewrite_that_waits_holds_up_no_other():
    rewrites = [Rewrite(site, [Edit(site, site + 2, "")]) for site in range(4)]
    assert [rewrite.site for rewrite in independent(rewrites)] == [0, 2]
