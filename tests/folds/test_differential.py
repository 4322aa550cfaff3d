"""A quick slice of `make differential`."""

from importlib import import_module

import pytest

from tests.support.execution import differential, examples, needs_llvm
from whycopy.folds import all_folds


@needs_llvm
@pytest.mark.parametrize("fold", all_folds())
def test_generated_programs_print_the_same_after_the_fold(fold):
    programs = examples(import_module(f"tests.generators.{fold.replace('-', '_')}").programs(), 25)
    fired, wrong = differential(fold, programs)
    assert wrong == []
    assert fired >= 3
