"""The plans of `branch-destination`."""

from collections.abc import Iterator, Sequence
from functools import partial

from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.patterns import routes
from whycopy.folds.plans.creations import Slice
from whycopy.folds.plans.plan import Plan
from whycopy.frontend.program import Program


def _may_apply(program: Program) -> bool:
    results = (result for op in program.named("scf.if", "scf.index_switch") for result in op.results)
    inserts = program.named("tensor.insert_slice", "tensor.parallel_insert_slice")
    return bool(inserts) and any(result.type.kind == "tensor" for result in results)


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    found = routes.Routes(program, tables)
    for site, goal in found.goals("branch-destination", sites):
        yield from found.plans(site, goal, partial(Slice, source=found.targets[goal], model=goal.op))


FOLD = Fold(
    name="branch-destination",
    summary="has each arm of the conditional write into the slice that its result is inserted at",
    may_apply=_may_apply,
    relations=routes.RELATIONS,
    plans=_plans,
    wording=routes.WORDING,
    no_gain={**routes.NO_GAIN, "destination-is-copied": "this destination cannot be written in place"},
)
