"""The plans of `compute-late`, one for each block whose peak falls if some tensors are computed after it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.patterns import buffer_assignment
from whycopy.folds.plans.creations import Empty
from whycopy.folds.plans.plan import Plan, outer_operands
from whycopy.folds.plans.steps import Move, Redirect
from whycopy.frontend.ir import Block, Operation, Value
from whycopy.frontend.program import Program

# How many operations may move with one tensor.
_MOST_MOVED = 24
# A move that saves less of the peak than this is not worth its place in a diff.
_LEAST_SHARE = 0.01
_COST_NOTHING = ("arith.constant", "tensor.empty", "bufferization.alloc_tensor")


class _Delay(NamedTuple):
    ops: list[Operation]
    before: Operation
    saved_bytes: int


def _bytes_kept(value: Value, peak: int) -> int:
    """What it costs at the peak to read `value` after it. A dynamic size counts as 1."""
    op = value.producer
    if value.type.kind != "tensor" or op is None or op.name in _COST_NOTHING or value.uses[-1].id > peak:
        return 0
    return buffer_assignment.least_bytes(value)


def _delay(program: Program, value: Value, peak: int, before: Operation) -> _Delay | None:
    """The operations that only serve to make `value`, as far back as saves the most at the peak."""
    best, moving, inputs, op = None, set[Operation](), set[Value](), value.producer
    while op and len(moving) < _MOST_MOVED:
        moving.add(op)
        inputs = {each for each in (*inputs, *outer_operands(program, op)) if each.producer not in moving}
        saved = buffer_assignment.least_bytes(value) - sum(_bytes_kept(each, peak) for each in inputs)
        if saved > (best.saved_bytes if best else 0):
            best = _Delay(sorted(moving, key=lambda op: op.id), before, saved)
        producers = (each.producer for each in inputs if _bytes_kept(each, peak) and each.block is value.block)
        alone = (each for each in producers if each and _users(each) <= moving)
        op = max(alone, key=lambda op: op.id, default=None)
    return best


def _users(op: Operation) -> set[Operation]:
    """Each as the operation beside `op` that it is or lies in."""
    return {use.op.ancestor_in(op.block) or use.op for result in op.results for use in result.uses}


def _plan(program: Program, block: Block, lasts_until: Mapping[int, int], least: float) -> Plan | None:
    peaks, delays, relieved, moving = list(lasts_until), list[_Delay](), set[int](), set[Operation]()
    for op in reversed(block.operations):
        if len(op.results) != 1 or op.results[0].type.kind != "tensor" or op.name in _COST_NOTHING or op in moving:
            continue
        first = min(users := _users(op), key=lambda user: user.id, default=op)
        passed = peaks[bisect_left(peaks, op.last) : bisect_left(peaks, first.id)]
        if passed and first.block is block and not users & moving:
            delay = _delay(program, op.results[0], passed[0], first)
            if delay and delay.saved_bytes >= least and moving.isdisjoint(delay.ops):
                delays.append(delay)
                moving.update(delay.ops)
                # Where the peak lasts until the first use, the tensor is computed under it after all.
                relieved.update(peak for peak in passed if lasts_until[peak] < first.id)
    if not delays or len(relieved) < len(peaks):
        return None
    plan = Plan([min(op.id for op in moving)])
    for ops, before, _ in reversed(delays):
        for op in ops:
            # A buffer is allocated where its empty tensor stands.
            scratch = [use for use in op.operands if buffer_assignment.is_scratch(use.value)]
            plan.steps += [Redirect(use, plan.add(Empty(before, use.value, lasting=True))) for use in scratch[-1:]]
            plan.add(Move(op, before))
    return plan


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    for block, most, stretches in buffer_assignment.peaks(program, tables):
        if plan := _plan(program, block, stretches, most * _LEAST_SHARE):
            yield plan


FOLD = Fold(
    name="compute-late",
    summary="computes a tensor just before its first use, so that it is not held at the peak",
    may_apply=lambda program: len(program.named(*(name for name in program.operation_names if "linalg." in name))) > 2,
    relations=buffer_assignment.RELATIONS,
    plans=_plans,
    is_announced=False,
    wording={
        "waits-across-peak": "its result is held, but not used, where the most bytes are live",
        "moves-down-to": "is the first to use it",
    },
)
