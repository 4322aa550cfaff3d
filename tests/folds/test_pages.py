"""The examples in docs/folds/ are what the folds really do."""

import re
from pathlib import Path

import pytest

from tests.support.folding import folded
from whycopy.folds import all_folds


@pytest.mark.parametrize("fold", all_folds())
def test_the_page_shows_the_real_result_and_every_reason(fold):
    page = (Path(__file__).parents[2] / f"docs/folds/{fold}.md").read_text()
    before, after = re.findall(r"```mlir\n(.*?)```", page, re.DOTALL)
    assert folded(fold, before) == after
    assert [why for why in all_folds()[fold].wording if f"`{why}`" not in page] == []
