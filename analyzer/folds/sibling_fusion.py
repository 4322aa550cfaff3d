"""The fold `sibling-fusion`; rules/folds/sibling_fusion.dl says when it is legal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from whycopy.arithmetic.dependences import Access, conflicting_pairs, may_reverse
from whycopy.datalog.engines import Table
from whycopy.facts.affine_loops import neighbouring_loops
from whycopy.facts.solver import Solver
from whycopy.folds.base import Fold
from whycopy.folds.edits import Rewrite
from whycopy.folds.loop_merging import merge_loops
from whycopy.frontend.program import Program

# Past this many pairs of distinct accesses to one buffer, a dependence stays unproven.
_MOST_PAIRS = 4096


def _may_apply(program: Program) -> bool:
    return bool(program.derived(neighbouring_loops))


def _answers(solver: Solver) -> dict[str, Table]:
    program = solver.program
    tables = solver.solve(["sibling_question", "indexed_view"])
    views = {program.value(view): program.value(source) for view, source in tables["indexed_view"]}
    questions: dict[tuple[int, int], tuple[list[Access], list[Access]]] = defaultdict(lambda: ([], []))
    for site, base, loop, mode, use in tables["sibling_question"]:
        questions[site, base][loop == site].append(Access(program.use(use), program.operation(loop), mode == "write"))
    kept: Table = []
    reversals: Table = []
    for question, (early, late) in questions.items():
        pairs = list(islice(conflicting_pairs(program, early, late), _MOST_PAIRS + 1))
        if len(pairs) <= _MOST_PAIRS:
            found = next((pair for pair in pairs if may_reverse(program, *pair, views)), None)
            if found:
                reversals += [(*question, access.use.id) for access in found]
            else:
                kept.append(question)
    return {"sibling_order_kept": kept, "sibling_order_reversed": reversals}


def _rewrite(program: Program, sites: Sequence[int], tables: dict[str, Table]) -> Iterator[Rewrite]:
    firsts: dict[int, int] = dict(tables["sibling"])
    rising, between = set(tables["above_fused"]), defaultdict(list)
    for site, op in tables["between_siblings"]:
        between[site].append(program.operation(op))
    reached = 0
    for site in sites:
        first, second = program.operation(firsts[site]), program.operation(site)
        # Stretches that overlap take a round each.
        if first.id > reached:
            reached = second.last
            above = [op for op in between[site] if (site, op.id) in rising]
            below = [op for op in between[site] if (site, op.id) not in rising]
            yield Rewrite(site, merge_loops(program, first, second, above, below), [(first.start, second.end)])


FOLD = Fold(
    name="sibling-fusion",
    summary="merges the loop with an earlier one that reads the same buffer, so that the buffer is walked once",
    may_apply=_may_apply,
    relations=["sibling", "between_siblings", "above_fused"],
    rewrite=_rewrite,
    answers=_answers,
    wording={
        "same-range": "the earlier loop, whose induction variable takes the same values",
        "shared-read": "both loops read this buffer",
        "order-kept": "both loops touch this buffer, but no element in an order that fusion changes",
        "no-alias": "the other loop touches nothing that may overlap this buffer",
        "moves-above": "does not depend on the earlier loop, and moves above it",
        "different-bounds": "the earlier loop, whose bounds are not provably the same",
        "different-steps": "the earlier loop, which has another step",
        "has-attributes": "its attributes may not hold of the fused loop",
        "inside-unknown-op": "the loops are inside this operation, whose effects are unknown",
        "unknown-effects": "this may touch any memory, trap or not end, so no code may pass it",
        "both-print": "both loops print, and fusion would interleave their output",
        "needs-result": "the second loop needs this, which is ready only once the first has ended",
        "may-alias": "may overlap a buffer of the other loop, and one of the two is written",
        "arguments-may-alias": "a caller may pass overlapping buffers; `--distinct-arguments` asserts that none does",
        "passed-overlapping": "this call may pass overlapping buffers",
        "reversed-dependence": "the second loop may touch an element in an earlier iteration than the first does",
        "unproven-dependence": "both loops touch this, and its layout or the number of accesses rules out a proof",
        "effect-between": "one loop cannot pass this, and the other cannot move either",
    },
)
