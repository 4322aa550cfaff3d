"""The fold `loop-destination`."""

from functools import partial

from whycopy.folds.base import Fold
from whycopy.folds.patterns import routes

FOLD = Fold(
    name="loop-destination",
    summary="writes into the iter_arg instead of a scratch tensor, so that the loop keeps one buffer",
    may_apply=lambda program: bool(program.named("scf.for", "scf.while")),
    may_pay=routes.may_yield_other_buffer,
    relations=routes.RELATIONS,
    plans=partial(routes.plans, "loop-destination"),
    wording=routes.WORDING,
    no_gain=routes.NO_GAIN,
)
