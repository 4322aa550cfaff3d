"""What constant bounds say about how often a loop runs."""

from collections.abc import Iterable

from whycopy.arithmetic.loops import ranges
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.program import Program


@relation
def never_empty(program: Program) -> Iterable[Row]:
    for op in program.named("scf.for", "scf.forall", "scf.parallel", "affine.for"):
        bounds = ranges(op)
        if bounds and all(lower is not None and upper is not None and lower < upper for lower, upper, _ in bounds):
            yield (op.id,)


@relation
def at_most_one_trip(program: Program) -> Iterable[Row]:
    for op in program.named("scf.for", "scf.forall", "scf.parallel", "affine.for"):
        if all(
            lower is not None and upper is not None and step is not None and lower + step >= upper
            for lower, upper, step in ranges(op)
        ):
            yield (op.id,)
