"""The fast rules and replay against the plain reference and the real compiler, on generated programs."""

import pytest

from bench.shapes import SHAPES
from tests.support.compilers import PROGRAMS, compiler, disagreements
from tests.support.pipelines import option_string, view_program
from tests.support.programs import program
from tests.support.reference import Reference
from whycopy import Options, analyze, explain, fold
from whycopy.base.options import Heuristic
from whycopy.datalog.engines import available_engines
from whycopy.reports.json_report import render_json

SETTINGS = [*({"heuristic": heuristic} for heuristic in Heuristic), {"function_boundaries": False}]


def generated(first, count):
    return [program(seed) for seed in range(first, first + count)]


@pytest.mark.parametrize("model", PROGRAMS)
@pytest.mark.parametrize("setting", SETTINGS, ids=str)
@pytest.mark.slow
def test_decisions_equal_the_plain_reference(model, setting):
    # A forced write can be a conflict from the start, after which One-Shot decides nothing.
    programs = [text for text in generated(100 * SETTINGS.index(setting), 60) if "materialize" not in text]
    reference = Reference("// -----\n".join(programs), Options(model=model, engine="clingo", **setting))
    expected = reference.out_of_place()
    assert len(expected) > 100
    assert set(reference.decisions.replay.out_of_place) == expected


@pytest.mark.parametrize("model", PROGRAMS)
@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_decisions_equal_the_real_compiler(model, setting):
    if not compiler(model):
        pytest.skip(f"needs {PROGRAMS[model]}")
    options = Options(model=model, engine="clingo", allow_return_allocs_from_loops=True, **setting)
    wrong, real = disagreements(generated(1000 + 100 * SETTINGS.index(setting), 20), options)
    assert wrong == {}
    assert sum(outcome.decisions is not None for outcome in real.values()) >= 6


@pytest.mark.parametrize("seed", range(4))
def test_costs_and_failures_equal_the_real_compiler_under_random_options(seed):
    model = list(PROGRAMS)[seed % 2]
    if not compiler(model):
        pytest.skip(f"needs {PROGRAMS[model]}")
    options = Options(model=model, engine="clingo", one_shot_bufferize=option_string(seed, model))
    wrong, real = disagreements([view_program(20 * seed + each) for each in range(20)], options)
    assert wrong == {}
    assert sum(not outcome.fails for outcome in real.values()) >= 6


@pytest.mark.skipif("souffle" not in available_engines(), reason="needs souffle")
@pytest.mark.parametrize("model", [*PROGRAMS, "precise"])
def test_both_engines_give_the_same_report(model):
    text = "// -----\n".join(generated(2000, 20))
    reports = (analyze(text, Options(model=model, engine=name)) for name in available_engines())
    clingo, souffle = ("".join(render_json([report])) for report in reports)
    assert clingo == souffle


@pytest.mark.parametrize("shape", ["loop-nest", "if-nest", "call-chain"])
def test_depth_beyond_the_recursion_limit(shape):
    text = SHAPES[shape](1200)
    explanation = explain(text, Options(engine="clingo"))
    assert len(explanation.report.operations) > 2400
    assert all(bit is not False for op in explanation.report.operations for bit in op.in_place)
    assert not fold(text, Options(engine="clingo")).changed
