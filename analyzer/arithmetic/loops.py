"""The induction variables and bounds of counted loops."""

import math
from collections.abc import Iterator

from whycopy.arithmetic.linear import constant_of
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.ir import Operation, Use, Value

Range = tuple[int | None, int | None, int | None]
"""A lower bound, an upper bound and a step."""


def bounds(loop: Operation) -> list[tuple[int | Use, ...]]:
    """The lower bound, upper bound and step of each induction variable of an `scf` loop."""
    if loop.name == "scf.forall":
        lists = attributes.mixed(loop, attributes.FORALL_LISTS, 0)
        return list(zip(*lists, strict=False))
    if loop.name == "scf.parallel":
        groups = attributes.segments(loop)[:3]
        return list(zip(*groups, strict=False)) if len(groups) == 3 else []
    return [tuple(loop.operands[:3])] if loop.name == "scf.for" and len(loop.operands) >= 3 else []


def inductions(op: Operation) -> list[Value]:
    count = 1 if op.name == "affine.for" else len(bounds(op))
    return op.regions[0].blocks[0].arguments[:count] if op.regions and op.regions[0].blocks else []


def is_unsigned(loop: Operation) -> bool:
    return "unsignedCmp" in loop.attributes and loop.name in ("scf.for", "scf.parallel")


def signed_ranges(op: Operation) -> list[Range]:
    """One range for each induction variable, with None for what is not constant; none if `op` is no counted loop."""
    if op.name == "affine.for":
        return [(_literal(op, "lowerBoundMap"), _literal(op, "upperBoundMap"), attributes.integer(op, "step"))]
    return [(constant_of(lower), constant_of(upper), constant_of(step)) for lower, upper, step in bounds(op)]


def ranges(op: Operation) -> list[Range]:
    """As the loop counts, which is without signs if it is `unsigned`."""
    if not is_unsigned(op):
        return signed_ranges(op)
    modulus = 1 << _width(op)
    return [
        (lower and lower % modulus, upper and upper % modulus, step and step % modulus)
        for lower, upper, step in signed_ranges(op)
    ]


def wraps(op: Operation) -> bool:
    """Whether constants make the counter overflow on its way past the upper bound, so that the loop starts over."""
    limit = 1 << (_width(op) - (not is_unsigned(op)))
    return any(lower + count * step >= limit for lower, step, count in _counted(op) if count)


def trip_count(op: Operation) -> int | None:
    counts = [count for _, _, count in _counted(op)]
    return math.prod(counts) if counts and len(counts) == len(ranges(op)) and not wraps(op) else None


def _counted(op: Operation) -> Iterator[tuple[int, int, int]]:
    """The lower bound, the step and the number of trips of each range that is constant."""
    for lower, upper, step in ranges(op):
        if lower is not None and upper is not None and step is not None and step > 0:
            yield lower, step, max(-((lower - upper) // step), 0)


def _width(loop: Operation) -> int:
    return next((induction.type.integer_width for induction in inductions(loop)), None) or 64


def _literal(op: Operation, name: str) -> int | None:
    bound = affine_map(attributes.text(op, name))
    return bound.results[0].constant if bound and len(bound.results) == 1 else None
