"""The plans of `missing-copy`."""

from collections.abc import Iterator, Sequence

from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.plans.creations import Empty, Snapshot
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import Redirect
from whycopy.frontend.ir import Use
from whycopy.frontend.program import Program
from whycopy.oneshot import audit


def _on_copy(site: int, first: Use, *others: Use) -> Plan:
    plan = Plan([site])
    copy = plan.add(Snapshot(first.op, first.value))
    plan.steps += [Redirect(use, copy) for use in (first, *others)]
    return plan


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    ignored = {row.use for row in tables.contents_ignored}
    round_trips = {row.write: (program.use(row.cut), program.use(row.insertion)) for row in tables.written_back}
    for site in sites:
        write = program.use(site)
        if site in round_trips:
            yield _on_copy(site, *round_trips[site])
        if site in ignored:
            plan = Plan([site])
            plan.add(Redirect(write, plan.add(Empty(write.op, write.value, lasting=True))))
            yield plan
        # Nothing can stand between a mask and its operation.
        if (mask := write.op.parent) and mask.name == "vector.mask":
            plan = Plan([site])
            plan.add(Redirect(write, plan.add(Snapshot(mask, write.value))))
            yield plan
        else:
            yield _on_copy(site, write)


FOLD = Fold(
    name="missing-copy",
    summary="gives the write a buffer of its own, which the compiler should have done",
    may_apply=lambda program: bool(program.tensor_uses),
    may_pay=lambda decisions: bool(audit.certain_miscompiles(decisions)),
    relations=["written_back", "contents_ignored"],
    plans=_plans,
    wording={
        "same-contents": "the write is given a copy of this",
        "needs-no-contents": "the write needs nothing of what this holds, so a new buffer will do",
    },
    no_gain={"repaired-earlier": "a copy for this earlier write serves both"},
)
