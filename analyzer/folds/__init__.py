"""The folds. Each is a module in patterns/ with a `FOLD`, and the file of that name in rules/folds."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module

from whycopy.folds.base import Fold

_ORDER = (
    *("missing-copy", "align-while", "update-in-place", "loop-destination"),
    *("iter-args", "dead-results", "sibling-fusion"),
    *("producer-fusion", "read-through", "fill-constant", "branch-destination", "donation", "tile-scratch"),
    *("read-first", "repeat-producer", "final-place", "compute-late", "reuse-destination", "loop-copy"),
)


@cache
def all_folds() -> dict[str, Fold]:
    """By name, in the order in which they are tried."""
    return {name: import_module(f"{__name__}.patterns.{name.replace('-', '_')}").FOLD for name in _ORDER}


def select(only: Iterable[str] = (), skip: Iterable[str] = ()) -> list[Fold]:
    """The folds named in `only`, or all; less those in `skip`."""
    wanted, unwanted = list(only), list(skip)
    if unknown := [name for name in wanted + unwanted if name not in all_folds()]:
        raise ValueError(f"there is no fold `{unknown[0]}`; the folds are {', '.join(all_folds())}")
    return [fold for name, fold in all_folds().items() if (not wanted or name in wanted) and name not in unwanted]
