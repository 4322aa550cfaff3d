"""The fold `dead-results`."""

from functools import partial

from whycopy.folds.base import Fold
from whycopy.folds.patterns import positions

FOLD = Fold(
    name="dead-results",
    summary="drops a result that nothing needs or that all arms yield alike, with the code that only computes it",
    may_apply=lambda program: positions.may_be_needless(program, "scf.if", "scf.index_switch"),
    relations=positions.RELATIONS,
    plans=partial(positions.plans, "dead-results"),
    is_structural=True,
    wording={
        **positions.WORDING,
        "feeds-nothing": "nothing needs what comes of this use",
        "all-arms-yield": "whichever arm runs, the result is this value",
    },
)
