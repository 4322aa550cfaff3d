"""The edits of `read-first`; rules/folds/read_first.dl says when they are legal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from whycopy.datalog.engines import Table
from whycopy.folds.base import Fold
from whycopy.folds.edits import Rewrite
from whycopy.folds.moving import hoisted
from whycopy.frontend.ir import Operation
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions


def _may_apply(program: Program) -> bool:
    return len({use.value for use in program.tensor_uses}) < len(program.tensor_uses)


def _may_pay(decisions: Decisions) -> bool:
    """Some write into a tensor with contents spoils a read, and that tensor has a user that does not write it."""
    program, replay = decisions.program, decisions.replay
    values = {program.use(use).value for use, conflict in replay.out_of_place.items() if conflict.hazard}
    defined = [value for value in values if not (value.producer and value.producer.name == "tensor.empty")]
    # The readers of a view's base are not among the view's own users.
    is_view = (op.name.startswith("tensor.") for value in defined if (op := value.producer))
    return any(is_view) or any(use.id not in replay.writes for value in defined for use in value.uses)


def _rewrite(program: Program, sites: Sequence[int], tables: dict[str, Table]) -> Iterator[Rewrite]:
    anchors = {site: program.operation(anchor) for site, anchor, _ in tables["hoist_anchor"]}
    moving: dict[int, dict[Operation, None]] = defaultdict(dict)
    for site, op, _ in tables["hoisted"]:
        moving[site][program.operation(op)] = None
    for site in sorted(sites, key=lambda site: anchors[site].id):
        anchor = anchors[site]
        yield Rewrite(site, hoisted(program, list(moving[site]), anchor), [(anchor.start, anchor.name_end)])


FOLD = Fold(
    name="read-first",
    summary="moves the reads of the old contents above the write, which can then be in place",
    may_apply=_may_apply,
    may_pay=_may_pay,
    relations=["hoist_anchor", "hoisted"],
    rewrite=_rewrite,
    wording={
        "independent-read": "needs the old contents, and nothing that the write gives",
        "moves-above": "the reads move above this",
        "read-needs-write": "a read of the old contents depends on the write through this operand",
        "read-needs-too-much": "a read depends on this operand through more than eight operations that would move too",
        "reader-writes-too": "this also writes the old contents, so one of the two writes has to copy them",
        "reader-has-effects": "this would have to move, but it has side effects",
        "reader-ends-block": "the old contents are still needed here, at the end of the block",
        "old-value-escapes": "the old contents go where their readers cannot be followed",
        "read-in-other-block": "this read is in a later block, which may not run",
        "read-beside-write": "this read is inside the operation that writes",
        "write-may-repeat": "this may run the write again, and that would need the old contents too",
        "caller-needs-argument": "the copy would only move to this call",
        "inside-unknown-op": "the write is inside this operation, whose effects are unknown",
        "crosses-effect": "a read would have to move past this operation, which has effects or may not end",
    },
)
