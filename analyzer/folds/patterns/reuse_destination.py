"""The plans of `reuse-destination` that compute a tile where it is inserted. buffer_assignment.py has the others."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.patterns import buffer_assignment
from whycopy.folds.plans.creations import Borrow, Slice
from whycopy.folds.plans.plan import Plan, Planned
from whycopy.folds.plans.rearrangements import Unreshaped
from whycopy.folds.plans.steps import Move, Redirect
from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.program import Program


def _may_apply(program: Program) -> bool:
    writers = ("linalg.", "vector.transfer_write", "tensor.empty", "bufferization.alloc_tensor")
    return bool(program.tensor_uses) and any(name.startswith(writers) for name in program.operation_names)


def _into_target(program: Program, insertion: Operation, route: Mapping[Use, int], anchor: Operation | None) -> Plan:
    """`route` has the tile's writes in order, each with its destination or 0. They move above `anchor`, if any."""
    plan, target = Plan([insertion.id]), insertion.operands[1].value
    first, reshapes = next(iter(route)), [use.op for use in route if use.op.name.endswith("_shape")]
    for use, known in route.items():
        before = anchor or use.op
        new = Borrow(before, insertion) if target.type.kind == "memref" else Slice(before, target, insertion)
        destination: Planned = program.value(known) if known else plan.add(new)
        for reshape in reversed(reshapes) if use is first else ():
            destination = plan.add(Unreshaped(before, destination, reshape))
        plan.steps += [Redirect(use, destination)] * (destination is not use.value)
        plan.steps += [Move(use.op, anchor)] if anchor else []
    return plan


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    routes: dict[int, dict[Use, int]] = defaultdict(dict)
    for row in tables.tile_route:
        routes[row.site][program.use(row.use)] = row.destination
    moving = {row.site for row in tables.tile_start if row.moving}
    anchors = {row.site: program.operation(row.anchor) for row in tables.first_insertion if row.site in moving}
    # A tile may be made of smaller ones, which must wait until it is known where their target lies.
    for site in reversed(sites):
        yield _into_target(program, program.operation(site), routes[site], anchors.get(site))
    yield from buffer_assignment.plans(program, tables)


FOLD = Fold(
    name="reuse-destination",
    summary="writes where the result ends up, or into a dead tensor, instead of into a new buffer",
    may_apply=_may_apply,
    relations=["first_insertion", "tile_start", "tile_route", *buffer_assignment.RELATIONS],
    plans=_plans,
    wording={
        "ignores-destination": "what this destination holds does not matter to the result",
        "ends-up-here": "the result is copied here, over contents that nothing needs by then",
        "moves-down": "this write moves down to the insertion, where its new destination is free",
        "dead-before": "has the same sizes, and nothing needs its buffer by then",
        "result-needed-first": "the result is needed here, before the destination is free",
        "writer-has-effects": "the write would have to move, but its effects and those of this must keep their order",
        "result-outlives-insertion": "the result is still needed here, when the destination may have changed again",
        "other-type": "this destination has another type than the result",
    },
    no_gain={
        "writer-reads-destination": "the write itself reads the destination, and not element by element",
        "result-escapes": "the result also goes where its readers cannot be followed",
        "result-changes-again": "this would change the result inside the destination",
        "destination-is-copied": "this destination cannot be written in place",
        "destination-read-later": "the old contents of the destination are still needed here",
        "destination-has-other-tile": "One-Shot makes only one tile of a shared output in place, and that is this one",
    },
)
