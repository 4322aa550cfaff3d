import pytest

from whycopy.frontend.editor.spans import Edit, Patch


def test_no_edits_give_the_same_text():
    assert Patch("a\r\n\udcff", []).text == "a\r\n\udcff"


def test_edits_apply_in_the_order_of_the_text_and_insertions_as_given():
    edits = [Edit(4, 6, "Z"), Edit(1, 2, ""), Edit(4, 4, "x"), Edit(4, 4, "y")]
    assert Patch("012345", edits).text == "023xyZ"


def test_edits_that_overlap_in_part_are_an_error():
    with pytest.raises(ValueError, match="overlap"):
        Patch("012345", [Edit(1, 3), Edit(2, 5)])


def test_an_edit_inside_a_removed_span_shows_only_where_that_span_is_quoted():
    removal, inner = Edit(1, 4), Edit(2, 3, "x")
    assert Patch("012345", [removal, inner]).text == "045"
    assert Patch("012345", [removal, inner, Edit(5, 5, ["<", (1, 4), ">"])]).text == "04<1x3>5"


def test_each_character_of_the_result_has_a_place_in_the_old_text():
    patch = Patch("012345", [Edit(0, 2), Edit(3, 4, "new"), Edit(5, 5, [(0, 2)])])
    assert patch.text == "2new4015"
    assert [patch.origin(offset) for offset in range(8)] == [2, None, None, None, 4, 0, 1, 5]
    assert [patch.nearest_origin(offset) for offset in range(9)] == [2, 3, 3, 3, 4, 0, 1, 5, 6]


def test_a_part_is_edited_by_offsets_into_the_whole():
    patch = Patch("012345", [Edit(3, 4, "x")], (2, 5))
    assert (patch.text, patch.origin(2), patch.nearest_origin(2)) == ("2x4", 4, 2)
