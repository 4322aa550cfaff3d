"""A quick slice of `make differential`."""

import pytest

from tests.generators import programs_near
from tests.support.execution import differential, examples, needs_llvm
from whycopy.folds import all_folds


@needs_llvm
@pytest.mark.parametrize("fold", all_folds())
def test_generated_programs_print_the_same_after_the_fold(fold):
    fired, wrong = differential(fold, examples(programs_near(fold), 15))
    assert wrong == []
    assert fired >= 3
