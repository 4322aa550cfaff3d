"""A seeded slice of `make differential`."""

import pytest

import whycopy
from tests.generators import programs_near
from tests.generators.disturbances import disturb
from tests.support.differential import CHECKED, FOLDED, Outcome, judge
from tests.support.execution import SEPARATOR, examples, needs_llvm
from whycopy.folds import all_folds


@pytest.mark.parametrize("fold", all_folds())
def test_each_fold_has_a_generator_on_whose_programs_it_fires(fold):
    assert whycopy.fold(SEPARATOR.join(examples(programs_near(fold), 5)), only=[fold]).changed


@needs_llvm
def test_disturbed_programs_stay_valid_and_print_the_same():
    originals = [program for fold in all_folds() for program in examples(programs_near(fold), 4)]
    programs = [variant.text for variant in disturb(originals, 1) if not variant.fault]
    verdicts = dict(zip(programs, judge(programs), strict=True))
    assert {text: each.reason for text, each in verdicts.items() if each.outcome is Outcome.BROKEN} == {}
    assert sum(each.outcome in CHECKED for each in verdicts.values()) >= 0.8 * len(originals)
    assert sum(each.outcome in FOLDED for each in verdicts.values()) >= 0.3 * len(originals)
