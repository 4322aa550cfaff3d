"""Operations that lose their last use. Several sites may share one, so only the whole round can tell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from whycopy.folds.edits import Edit, Rewrite
from whycopy.folds.printing import delete_operation
from whycopy.frontend.ir import Operation, Use


@dataclass(frozen=True)
class Redirection(Rewrite):
    """A rewrite that points operands at other values."""

    redirected: Sequence[Use] = ()
    discardable: Sequence[Operation] = ()
    """Operations without effects, to be removed if nothing uses them any more."""
    adopted: Sequence[Operation] = ()
    """Operations whose results gain a use."""


def leftovers(text: str, rewrites: Sequence[Rewrite]) -> Iterator[Edit]:
    redirections = [rewrite for rewrite in rewrites if isinstance(rewrite, Redirection)]
    gone = {use for each in redirections for use in each.redirected}
    discardable = {op for each in redirections for op in each.discardable}
    discardable.difference_update(*(each.adopted for each in redirections))
    for op in sorted(discardable, key=lambda op: -op.id):
        if all(use in gone for result in op.results for use in result.uses):
            gone.update(op.operands)
            yield delete_operation(text, op)
