"""The plans of `align-while`."""

from collections.abc import Iterator, Sequence

from whycopy.arithmetic.linear import tied_operand
from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.patterns import routes
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import Realign
from whycopy.frontend.forwarding import forwarded, terminators
from whycopy.frontend.ir import Operation, Value
from whycopy.frontend.program import Program


def _origin(value: Value) -> Value:
    while value.producer and (destination := tied_operand(value)):
        value = destination.value
    return value


def _in_step(loop: Operation) -> list[Value]:
    """For each argument of the test, the result that it becomes, or else one of its type, or else itself."""
    arguments, passed = loop.regions[0].blocks[0].arguments, terminators(loop)[0].operands[1:]
    partners: dict[Value, Value] = {}
    for use, result in zip(passed, loop.results, strict=True):
        if (origin := _origin(use.value)).type == result.type and origin.owner is arguments[0].owner:
            partners.setdefault(origin, result)
    others = [result for result in loop.results if result not in partners.values()]
    for argument in (each for each in arguments if each not in partners):
        partners[argument] = next((result for result in others if result.type == argument.type), argument)
        others = [result for result in others if result is not partners[argument]]
    return [*(partners[argument] for argument in arguments), *others]


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    for loop in map(program.operation, sites):
        if loop.operands and forwarded(loop) and (order := _in_step(loop)) != loop.results:
            yield Plan([loop.id], [Realign(loop, order)])


FOLD = Fold(
    name="align-while",
    summary="has the loop's test pass each value on at the position where it was given it",
    may_apply=lambda program: bool(program.named("scf.while")),
    may_pay=routes.may_yield_other_buffer,
    relations=[],
    plans=_plans,
    wording={"out-of-step": "One-Shot wants this in the buffer that its region was given at the same position"},
)
