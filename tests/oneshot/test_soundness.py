"""A quick slice of `python -m bench.soundness`."""

import pytest

from tests.support.programs import program
from tests.support.soundness import run_with_decisions

PROGRAMS = [program(seed, forced_writes=False) for seed in range(40)]


@pytest.mark.slow
def test_the_decisions_of_precise_keep_every_value():
    outcome = run_with_decisions(PROGRAMS, "precise")
    assert len(outcome.accepted) > 30
    assert outcome.wrong == set()


def test_each_miscompile_of_llvm_22_is_reported_and_each_needless_copy_can_go():
    outcome = run_with_decisions(PROGRAMS, "llvm-22")
    assert len(outcome.wrong) > 3
    assert outcome.wrong <= outcome.warned
    assert len(outcome.warned) < len(PROGRAMS) * 3 // 4
    assert len(outcome.spared) > 3
    assert outcome.wrong_when_spared == set()
