"""The plans of `tile-scratch`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.plans.creations import Empty
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import Redirect
from whycopy.frontend.ir import Use
from whycopy.frontend.program import Program


def _may_apply(program: Program) -> bool:
    sources = (op.operands[0].value.producer for op in program.named("tensor.extract_slice") if op.operands)
    return any(op and op.name in ("tensor.empty", "bufferization.alloc_tensor") for op in sources)


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    """The large buffer goes only with the last of its slices, so they share a plan."""
    writes: dict[int, list[Use]] = defaultdict(list)
    for row in tables.scratch_part_write:
        writes[row.whole].append(program.use(row.use))
    for site in sites:
        plan = Plan([site])
        for use in writes[site]:
            # CSE would merge two fills of equal empty tensors, and One-Shot would then copy the one that is left.
            is_fill = sum(other.value.type.kind == "tensor" for other in use.op.operands) == 1
            plan.add(Redirect(use, plan.add(Empty(use.op, use.value, lasting=is_fill))))
        yield plan


FOLD = Fold(
    name="tile-scratch",
    summary="gives each write into a slice of this empty tensor an empty tensor of the slice's size",
    may_apply=_may_apply,
    relations=["scratch_part_write"],
    plans=_plans,
    wording={"no-contents": "no element of this is defined, so any tensor of the slice's sizes will do"},
    no_gain={"whole-is-needed": "tiles are inserted into the tensor here, so its buffer would stay"},
)
