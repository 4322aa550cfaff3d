"""The plans of `loop-destination`."""

from collections.abc import Iterator, Sequence

from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import Move, Redirect
from whycopy.frontend.forwarding import terminators
from whycopy.frontend.program import Program


def _may_apply(program: Program) -> bool:
    ends = (end for loop in program.named("scf.for") for end in terminators(loop))
    writers = (use.value.producer for end in ends for use in end.operands if use.value.type.kind == "tensor")
    return any(op and op.name.startswith(("vector.transfer_write", "linalg.")) for op in writers)


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    destinations = {row.argument: program.use(row.destination) for row in tables.scratch_write}
    readers = {row.argument: program.operation(row.op) for row in tables.sinks_below}
    for site in sites:
        plan = Plan([site], [Redirect(destinations[site], program.value(site))])
        if reader := readers.get(site):
            plan.add(Move(destinations[site].op, before=program.operation(reader.last + len(reader.results) + 1)))
        yield plan


FOLD = Fold(
    name="loop-destination",
    summary="writes into the iter_arg instead of a scratch tensor, so that the loop keeps one buffer",
    may_apply=_may_apply,
    relations=["scratch_write", "sinks_below"],
    plans=_plans,
    wording={
        "overwrites-all": "the old contents of this destination do not matter to the result",
        "same-static-shape": "has the same sizes as the scratch tensor",
        "sinks-below": "the last reader of the old contents; the write moves below it",
        "reads-come-first": "no read of the old contents comes after this",
        "dynamic-size": "this scratch tensor may have another size than the iter_arg",
        "masked": "masked-off elements keep what the destination held",
        "result-needed-first": "the new value is needed here, before the last read of the old one",
        "writer-has-effects": "the write would have to move, but its effects and those of this must keep their order",
    },
    no_gain={
        "old-value-yielded": "the old contents are still needed here, at the end of the iteration",
        "old-value-escapes": "the old contents go where their readers cannot be followed",
        "writer-reads-old-value": "the write itself reads the old contents, and not element by element",
        "yielded-twice": "the same value is yielded again, and cannot be the buffer of two iter_args",
    },
)
