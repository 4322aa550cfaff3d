"""The plans of `repeat-producer`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.plans.creations import Clone, Empty
from whycopy.folds.plans.plan import Plan, Planned
from whycopy.folds.plans.steps import Redirect
from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions

_NO_PRODUCERS = ("tensor.empty", "bufferization.alloc_tensor", "arith.constant")


def _may_pay(decisions: Decisions) -> bool:
    producers = (decisions.program.use(use).value.producer for use in decisions.replay.out_of_place)
    return any(op and op.name not in _NO_PRODUCERS for op in producers)


def _repeat(plan: Plan, op: Operation, producer: Operation, destination: Use | None, before: Operation) -> Planned:
    """`op`, which is the producer or a reshape of its result, made anew."""
    operands: dict[Use, Planned] = {}
    if op is not producer and (source := op.operands[0].value.producer):
        operands[op.operands[0]] = _repeat(plan, source, producer, destination, before)
    elif destination:
        operands[destination] = plan.add(Empty(before, destination.value, lasting=True))
    return plan.add(Clone(before, op, operands))


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    destinations = {row.op: program.use(row.use) for row in tables.destination}
    writers, copiers = defaultdict[int, list[Use]](list), defaultdict[int, list[Use]](list)
    for rows, uses in ((tables.repeated_for, writers), (tables.copying_accumulator, copiers)):
        for producer, use in rows:
            uses[producer].append(program.use(use))
    for site in sites:
        # Handing the original to its first writer can cost others the buffer that they share with it. If so, it stays.
        for served in dict.fromkeys([tuple(writers[site]), tuple(copiers[site])]):
            plan = Plan([site])
            for each in served:
                assert each.value.producer is not None
                repeat = _repeat(plan, each.value.producer, program.operation(site), destinations.get(site), each.op)
                plan.add(Redirect(each, repeat))
            yield plan


FOLD = Fold(
    name="repeat-producer",
    summary="makes the tensor anew for each of its writers, so that none has to copy it",
    may_apply=lambda program: bool(program.tensor_uses),
    may_pay=_may_pay,
    relations=["destination", "repeated_for", "copying_accumulator"],
    plans=_plans,
    wording={
        "cheap": "has no effects, and costs no more to run again than its result does to copy",
        "repeated-for": "gets a tensor of its own",
        "no-empty-like-it": "it has an encoding or a memory space, so no new buffer is known to match it",
        "producer-has-effects": "its side effects would happen again",
    },
    no_gain={
        "not-cheap": "this does more work than a copy, and would be done again",
        "reads-as-much-as-a-copy": "a repeat would read all of this, and be a copy by another name",
        "input-may-change": "a repeat would read this later, when its buffer may have been reused",
        "not-shared": "its only writer follows it already, and is copied for another reason",
    },
)
