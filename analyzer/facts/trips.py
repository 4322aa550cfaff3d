"""What constant bounds say about how often a loop runs."""

from collections.abc import Iterable

from whycopy.arithmetic.loops import Range, ranges, signed_ranges, wraps
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.program import Program

_LOOPS = ("scf.for", "scf.forall", "scf.parallel", "affine.for")


def _ascend(bounds: list[Range]) -> bool:
    return bool(bounds) and all(lower is not None and upper is not None and lower < upper for lower, upper, _ in bounds)


@relation
def never_empty(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.named(*_LOOPS) if _ascend(ranges(op)))


@relation
def ascending_bounds(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.named(*_LOOPS) if _ascend(signed_ranges(op)))


@relation
def at_most_one_trip(program: Program) -> Iterable[Row]:
    for op in program.named(*_LOOPS):
        bounds = ranges(op)
        # Only an `scf.forall` may have no induction variable.
        if (
            (bounds or op.name == "scf.forall")
            and not wraps(op)
            and all(
                lower is not None and upper is not None and step is not None and lower + step >= upper
                for lower, upper, step in bounds
            )
        ):
            yield (op.id,)
