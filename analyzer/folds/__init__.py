"""The folds. Their legality is in rules/folds/; the modules here turn a legal fold into edits."""

from collections.abc import Iterable

from whycopy.folds import loop_destination
from whycopy.folds.base import Fold
from whycopy.frontend.program import Program

FOLDS = {fold.name: fold for fold in (loop_destination.FOLD,)}


def select(only: Iterable[str] = ()) -> list[Fold]:
    """The folds named in `only`, or all."""
    names = list(only)
    if unknown := [name for name in names if name not in FOLDS]:
        raise ValueError(f"there is no fold `{unknown[0]}`; the folds are {', '.join(FOLDS)}")
    return [fold for name, fold in FOLDS.items() if not names or name in names]


def possible_in(program: Program, folds: Iterable[Fold]) -> list[Fold]:
    return [fold for fold in folds if fold.may_apply(program)]
