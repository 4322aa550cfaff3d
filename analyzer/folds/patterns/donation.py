"""The fold `donation`."""

from functools import partial

from whycopy.folds.base import Fold
from whycopy.folds.patterns import routes
from whycopy.frontend.facts.calls import donated_argument

FOLD = Fold(
    name="donation",
    summary="computes the result in the argument that was donated for it",
    may_apply=lambda program: any(donated_argument(program)),
    relations=routes.RELATIONS,
    plans=partial(routes.plans, "donation"),
    wording=routes.WORDING,
    no_gain={**routes.NO_GAIN, "not-writable": "this argument is donated, but One-Shot may not write it"},
)
