"""Which function gives the rows of which input relation."""

from collections.abc import Callable, Iterable

from whycopy.frontend.program import Program

Row = tuple[int | str, ...]
Lowering = Callable[[Program], Iterable[Row]]
LOWERINGS: dict[str, Lowering] = {}


def relation(lowering: Lowering) -> Lowering:
    """Register a function as the source of the relation of the same name, which a file in rules/ declares."""
    LOWERINGS[lowering.__name__] = lowering
    return lowering
