"""The plans of `fill-constant`."""

from collections.abc import Iterator, Sequence

from whycopy.datalog.tables import Tables
from whycopy.facts.splats import splat_element
from whycopy.folds.base import Fold
from whycopy.folds.plans.contents import Splat
from whycopy.folds.plans.creations import Empty, Slice
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import Redirect
from whycopy.folds.plans.tiles import SameBox, TilesCover
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions


def _may_apply(program: Program) -> bool:
    constants = (op for op in program.named("arith.constant") if op.results and op.results[0].type.kind == "tensor")
    return any(map(splat_element, constants))


def _may_pay(decisions: Decisions) -> bool:
    sources = (op.operands[0].value.producer for op in decisions.program.named("tensor.insert_slice"))
    refused_write = any(conflict.code == "not-writable" for conflict in decisions.replay.out_of_place.values())
    return refused_write or any(op and op.name == "arith.constant" for op in sources)


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    insertions, wanted = {row.init: program.operation(row.insertion) for row in tables.stacking_insertion}, set(sites)
    for site, constant, way in (row for row in tables.copied_splat if row.use in wanted):
        use = program.use(site)
        if insertion := insertions.get(site):
            plan = Plan([site], questions=[SameBox(insertion, insertion), TilesCover(insertion, use)])
            plan.add(Redirect(use, plan.add(Empty(use.op, use.value, lasting=True))))
            yield plan
        plan = Plan([site])
        # CSE would merge two fills of equal empty tensors, and One-Shot would then copy the one that is left.
        new = Slice(use.op, use.op.operands[1].value, use.op) if way == "inserted" else Empty(use.op, use.value, True)
        plan.add(Redirect(use, plan.add(Splat(use.op, use.value, program.operation(constant), plan.add(new)))))
        yield plan


FOLD = Fold(
    name="fill-constant",
    summary="fills a buffer instead of copying a splat constant into it, unless a loop overwrites it all",
    may_apply=_may_apply,
    may_pay=_may_pay,
    relations=["copied_splat", "stacking_insertion"],
    plans=_plans,
    wording={
        "all-the-same": "all elements of this constant are the same",
        "tiles-cover": "the tiles that this inserts cover the whole tensor, and nothing looks at it before",
    },
)
