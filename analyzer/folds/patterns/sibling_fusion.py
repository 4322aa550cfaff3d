"""The plans of `sibling-fusion`."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from whycopy.datalog.tables import Tables
from whycopy.facts.affine_loops import neighbouring_loops
from whycopy.folds.base import Fold
from whycopy.folds.plans.plan import Plan, outer_operands
from whycopy.folds.plans.steps import Merge, Move
from whycopy.frontend.program import Program


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    """Of the operations between the loops, first only those that the second needs go above; else all that can."""
    firsts = {row.site: program.operation(row.first) for row in tables.sibling}
    for site in sites:
        first, second = firsts[site], program.operation(site)
        operations = first.block.operations
        start, end = (bisect_right(operations, id, key=lambda op: op.id) for id in (first.id, site - 1))
        producers = {
            op: {value.producer for value in outer_operands(program, op)} for op in operations[start : end + 1]
        }
        between, needed, dependent = operations[start:end], producers[second], {first}
        for op in reversed(between):
            needed |= producers[op] if op in needed else set()
        for op in between:
            dependent |= {op} if producers[op] & dependent else set()
        choices = [op for op in between if op in needed], [op for op in between if op not in dependent]
        for rising in dict.fromkeys(map(tuple, choices)):
            yield Plan([site], [*(Move(op, before=first) for op in rising), Merge(first, second)])


FOLD = Fold(
    name="sibling-fusion",
    summary="merges the loop with an earlier one that reads the same buffer, so that the buffer is walked once",
    may_apply=lambda program: bool(program.derived(neighbouring_loops)),
    relations=["sibling"],
    plans=_plans,
    is_structural=True,
    may_cost_if_named=True,
    wording={
        "same-range": "the earlier loop, whose induction variable takes the same values",
        "shared-read": "both loops read this buffer",
        "order-kept": "both loops touch this buffer, but no element in an order that fusion changes",
        "no-alias": "the other loop touches nothing that may overlap this buffer",
        "moves-above": "does not depend on the earlier loop, and moves above it",
        "different-bounds": "the earlier loop, whose bounds are not provably the same",
        "different-steps": "the earlier loop, which has another step",
        "unknown-effects": "this may touch any memory, trap or not end, so no code may pass it",
        "needs-result": "the second loop needs this, which is ready only once the first has ended",
        "arguments-may-alias": "a caller may pass overlapping buffers; `--distinct-arguments` asserts that none does",
        "passed-overlapping": "this call may pass overlapping buffers",
        "effect-between": "one loop cannot pass this, and the other cannot move either",
    },
)
