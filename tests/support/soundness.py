"""Runs generated programs with a model's in-place decisions, beside value semantics."""

from typing import NamedTuple

from tests.support.interpreter import differ, observations
from whycopy.analysis.analyze import Analysis
from whycopy.base.options import Options
from whycopy.frontend.parser import parse
from whycopy.frontend.source import Source

RUNS = 6


class Outcome(NamedTuple):
    """Sets of programs, by their index."""

    accepted: set
    wrong: set
    """In some run, these read another value than with a copy at every operand."""
    warned: set
    """These have an `unsafe-in-place` finding."""
    spared: set
    """These have a `needless-copy` finding."""
    wrong_when_spared: set
    """These compute wrong values once their needless copies are left out, and are right with them."""


def run_with_decisions(texts, model):
    chunks = [parse(Source(str(index), text))[0][0] for index, text in enumerate(texts)]
    analysis = Analysis(chunks, Options(model=model, engine="clingo", allow_return_allocs_from_loops=True))
    program, refused = analysis.program, set(analysis.decisions.replay.out_of_place)

    def index(entity):
        return int(program.chunk_of(entity).source.path)

    def about(code):
        return {entity for entity, finding in analysis.findings if finding.code == code}

    accepted = set(range(len(texts))) - set(map(index, about("unavoidable-conflict")))
    needless = about("needless-copy")
    warned, spared = set(map(index, about("unsafe-in-place"))), set(map(index, needless))
    wrong, wrong_when_spared = set(), set()
    for function in program.named("func.func"):
        number = index(function.id)
        for seed in range(RUNS if function.regions[0].blocks and number in accepted else 0):
            expected = observations(program, function, None, seed)
            if differ(expected, observations(program, function, refused, seed)):
                wrong.add(number)
            if number in spared and differ(expected, observations(program, function, refused - needless, seed)):
                wrong_when_spared.add(number)
    return Outcome(accepted, wrong, warned, spared & accepted, wrong_when_spared - wrong - warned)
