"""The plans of `loop-copy`, from the one with the fewest copies on."""

from collections.abc import Iterator, Sequence

from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.patterns import routes
from whycopy.folds.patterns.routes import Routes, following
from whycopy.folds.plans.contents import CopyInto
from whycopy.folds.plans.creations import Snapshot
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import Redirect
from whycopy.frontend.ir import Use
from whycopy.frontend.program import Program


def _set_aside(found: Routes, goal: Use, write: Use) -> Iterator[Plan]:
    """One-Shot copies the old state to update it. With the later readers on a copy, the update is in place."""
    op, target = write.op, found.targets[goal]
    late = [use for use in write.value.uses if use.id > op.id and use is not write]
    if late and all(use.op.ancestor_in(op.block) for use in late):
        plan = Plan([target.id])
        snapshot = plan.add(Snapshot(op, write.value))
        plan.steps += [Redirect(use, snapshot) for use in late]
        yield plan


def _copied_over(found: Routes, goal: Use, use: Use, *, via_snapshot: bool = False) -> Plan:
    """`use` is the goal, or what an arm yields for it. The sooner it is copied, the sooner its own buffer is free."""
    target, block = found.targets[goal], use.op.block
    plan = Plan([target.id])
    for other in (each for each in found.readers[target] if each.op is goal.op and each is not goal):
        plan.add(Redirect(other, plan.add(Snapshot(goal.op, other.value))))
    definition = use.value.producer if use.value.block is block else None
    last = max(filter(None, [definition, found.last_reader(goal, block)]), key=lambda op: op.id, default=None)
    anchor = following(found.program, last) if last else block.operations[0]
    source = plan.add(Snapshot(anchor, use.value)) if via_snapshot else use.value
    plan.add(Redirect(use, plan.add(CopyInto(anchor, source, target))))
    return plan


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    found, wanted = Routes(program, tables), set(sites)
    for goal in (program.use(row.goal) for row in tables.goal if row.target in wanted):
        ends, target = found.ends[goal], found.targets[goal]
        if goal.op.block is not target.block or goal.op.name not in ("scf.yield", "scf.condition"):
            continue
        kinds = [end.kind for end in ends]
        if kinds == ["copied"]:
            yield from _set_aside(found, goal, ends[0].use)
        elif kinds.count("contents") == 1 and "copied" not in kinds and ends[0].use is not goal:
            yield found.plan(target.id, goal, None, {})
        if len(ends) == 1 and (arm := found.arm(goal, ends[0].use)):
            yield _copied_over(found, goal, arm)
        yield _copied_over(found, goal, goal)
        if goal in found.readers[target]:
            yield _copied_over(found, goal, goal, via_snapshot=True)


FOLD = Fold(
    name="loop-copy",
    summary="copies the next state into the iter_arg, so that One-Shot accepts the loop",
    may_apply=lambda program: bool(program.named("scf.for", "scf.while")),
    may_pay=routes.may_yield_other_buffer,
    relations=routes.RELATIONS,
    plans=_plans,
    is_last_resort=True,
    wording={
        "same-sizes": "has the same sizes as what is yielded for it",
        "cannot-be-in-place": "because of this, the next state cannot be computed in the old one",
        "dynamic-size": "this may have another size than the iter_arg, so the loop cannot keep one buffer",
    },
    no_gain={"old-value-yielded": "the old contents are yielded here, so that iter_arg has to be settled first"},
)
