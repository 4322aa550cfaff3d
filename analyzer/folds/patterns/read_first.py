"""The plans of `read-first`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import Move
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions


def _may_pay(decisions: Decisions) -> bool:
    """Some write into a tensor with contents spoils a read, and that tensor has a user that does not write it."""
    program, replay = decisions.program, decisions.replay
    values = {program.use(use).value for use, conflict in replay.out_of_place.items() if conflict.hazard}
    defined = [value for value in values if not (value.producer and value.producer.name == "tensor.empty")]
    # The readers of a view's base are not among the view's own users.
    is_view = (op.name.startswith("tensor.") for value in defined if (op := value.producer))
    return any(is_view) or any(use.id not in replay.writes for value in defined for use in value.uses)


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    anchors = {row.site: program.operation(row.anchor) for row in tables.hoist_anchor}
    moving = defaultdict[int, dict[int, None]](dict)
    for row in tables.hoisted:
        moving[row.site][row.op] = None
    for site in sorted(sites, key=lambda site: anchors[site].id):
        yield Plan([site], [Move(program.operation(op), before=anchors[site]) for op in moving[site]])


FOLD = Fold(
    name="read-first",
    summary="moves the reads of the old contents above the write, which can then be in place",
    may_apply=lambda program: len({use.value for use in program.tensor_uses}) < len(program.tensor_uses),
    may_pay=_may_pay,
    relations=["hoist_anchor", "hoisted"],
    plans=_plans,
    wording={
        "independent-read": "needs the old contents, and nothing that the write gives",
        "moves-above": "the reads move above this",
        "read-needs-write": "a read of the old contents depends on the write through this operand",
        "reader-has-effects": "this would have to move, but it may stop the program",
        "crosses-effect": "a read would move past this, whose effects it may depend on or disturb",
        "reader-ends-block": "the old contents are still needed here, at the end of the block",
    },
    no_gain={
        "read-needs-too-much": "a read depends on this operand through more than eight operations that would move too",
        "reader-writes-too": "this also writes the old contents, so one of the two writes has to copy them",
        "old-value-escapes": "the old contents go where their readers cannot be followed",
        "read-in-other-block": "this read is in a later block, which may not run",
        "read-beside-write": "this read is inside the operation that writes",
        "write-may-repeat": "this may run the write again, and that would need the old contents too",
        "caller-needs-argument": "the copy would only move to this call",
    },
)
