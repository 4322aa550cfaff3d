"""The cases in cases/, whose form tests/support/kernel_cases.py describes."""

import pytest

from tests.support.execution import mlir_opt, needs_llvm
from tests.support.kernel_cases import FILES, Suite
from tests.support.mutants import mutants, survives


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_kernel_gives_each_plan_its_verdict(solve, path):
    failures = Suite(path, solve.engine).failures()
    assert not failures, "\n".join(failures)


@needs_llvm
def test_the_cases_are_valid_programs():
    cases = (case for path in FILES for case in Suite(path).cases if "(not valid)" not in case.title)
    mlir_opt("// -----\n".join(case.mlir for case in cases), "--split-input-file", "--allow-unregistered-dialect")


def test_a_deleted_rule_is_noticed_by_the_cases_that_need_it_and_by_no_others():
    suites = {path.stem: Suite(path) for path in FILES}
    (mutant,) = (each for each in mutants(suites["removal"].solver.rules) if '"malformed"' in each.text)
    assert [survives(mutant, [suites[name]]) for name in ("removal", "arguments")] == [False, True]
