"""The edits of `dead-results`; rules/folds/dead_results.dl says when they are legal."""

from whycopy.folds import positions, pruning
from whycopy.folds.base import Fold
from whycopy.frontend.program import Program


def _may_apply(program: Program) -> bool:
    return positions.may_go_unused(result for op in program.named(*positions.CONDITIONALS) for result in op.results)


FOLD = Fold(
    name="dead-results",
    summary="drops a result that nothing needs, with the code that only computes it",
    may_apply=_may_apply,
    relations=pruning.RELATIONS,
    rewrite=pruning.prune,
    wording={**pruning.WORDING, "feeds-nothing": "nothing needs what comes of this use"},
)
