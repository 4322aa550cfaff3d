"""The plans of `update-in-place`."""

from collections.abc import Iterator, Sequence

from whycopy.arithmetic.presburger import same_slice
from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.plans.creations import Slice
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import Redirect, Replace
from whycopy.folds.plans.tiles import SameBox, SameIndex, TilesCover, TilesDisjoint
from whycopy.frontend.attributes import slice_lists
from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.program import Program


def _may_apply(program: Program) -> bool:
    """An iter_arg is updated in a block that slices another tensor of its type, or slices it at other offsets."""
    updates = {
        (op.operands[1].value.block, op.operands[1].value.type): op
        for op in program.named("tensor.insert_slice", "tensor.parallel_insert_slice")
        if op.operands[1].value.producer is None
    }
    pairs = ((op, updates.get((op.block, op.operands[0].value.type))) for op in program.named("tensor.extract_slice"))
    return any(
        update and [use.value for use in op.operands] != [use.value for use in update.operands[1:]]
        for op, update in pairs
    )


def _match_offsets(plan: Plan, site: Operation, insertion: Operation) -> None:
    """LLVM 22 matches a slice with its insertion only if they name the same values."""
    entries = ((entry for part in slice_lists(op) for entry in part) for op in (site, insertion))
    for wanted, use in zip(*entries, strict=False):
        if isinstance(wanted, Use) and isinstance(use, Use) and use.value is not wanted.value:
            plan.add(Redirect(use, wanted.value))
            plan.questions.append(SameIndex(use, wanted))


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    wanted = set(sites)
    for row in (row for row in tables.restarted if row.site in wanted):
        site, insertion, init = program.operation(row.site), program.operation(row.insertion), program.use(row.init)
        plan = Plan([site.id], questions=[SameBox(site, insertion), TilesDisjoint(site, init.op)])
        # The proof is about the whole nest as it stands.
        plan.claims.append((init.op.id, init.op.last))
        if init.value.id != row.source:
            plan.add(Redirect(init, program.value(row.source)))
            plan.questions.append(TilesCover(site, init))
        plan.add(Replace(site.results[0], plan.add(Slice(site, program.value(row.argument), site))))
        if same_slice(program, site, insertion):
            _match_offsets(plan, site, insertion)
        yield plan
    for pair in tables.unmatched_slice:
        site, insertion = map(program.operation, pair)
        if same_slice(program, site, insertion):
            plan = Plan([site.id])
            _match_offsets(plan, site, insertion)
            yield from [plan] * bool(plan.steps)


FOLD = Fold(
    name="update-in-place",
    summary="cuts the tile from the iter_arg that it is inserted into, so that it is updated where it lies",
    may_apply=_may_apply,
    relations=["restarted", "unmatched_slice"],
    plans=_plans,
    is_structural=True,
    wording={
        "same-tile": "inserts at the very offsets and sizes that the slice has",
        "tiles-disjoint": "no two trips slice the same element, so each finds its tile unchanged",
        "tiles-cover": "the tiles that are inserted cover this whole tensor, so nothing of it is left",
        "other-tile": "the iter_arg may have other elements here: the insertion is elsewhere, or two trips meet",
        "not-covered": "the loop may not run, or leave elements of this as they are",
    },
)
