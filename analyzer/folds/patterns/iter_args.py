"""The fold `iter-args`."""

from functools import partial

from whycopy.folds.base import Fold
from whycopy.folds.patterns import positions
from whycopy.frontend.program import Program


def _may_apply(program: Program) -> bool:
    loops = ("scf.for", "affine.for", "scf.while")
    # A carried value may also go round through a conditional.
    return bool(program.named(*loops)) and positions.may_be_needless(program, *loops, "scf.if", "scf.index_switch")


FOLD = Fold(
    name="iter-args",
    summary="stops carrying a value that never changes, that is carried twice, or that nothing needs",
    may_apply=_may_apply,
    relations=positions.RELATIONS,
    plans=partial(positions.plans, "iter-args"),
    is_structural=True,
    wording={
        **positions.WORDING,
        "starts-as": "it starts as this value, which is also the result after zero trips",
        "stays-the-same": "every trip yields the value that stands in for it",
        "different-init": "it takes over from an iter_arg that starts as another value",
        "lags-behind": "it takes over from this iter_arg, which changes",
        "differs-at-zero-trips": "until a trip has run it is this, and not the value that is yielded",
    },
)
