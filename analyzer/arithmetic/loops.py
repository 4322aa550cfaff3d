"""The induction variables and bounds of counted loops."""

import math

from whycopy.arithmetic.linear import constant_of
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.ir import Operation, Use, Value

Range = tuple[int | None, int | None, int | None]
"""A lower bound, an upper bound and a step."""


def bounds(loop: Operation) -> list[tuple[int | Use, ...]]:
    """The lower bound, upper bound and step of each induction variable of an `scf` loop."""
    if loop.name == "scf.forall":
        lists = attributes.mixed(loop, ("staticLowerBound", "staticUpperBound", "staticStep"), 0)
        return list(zip(*lists, strict=False))
    if loop.name == "scf.parallel":
        groups = attributes.segments(loop)[:3]
        return list(zip(*groups, strict=False)) if len(groups) == 3 else []
    return [tuple(loop.operands[:3])] if loop.name == "scf.for" and len(loop.operands) >= 3 else []


def inductions(op: Operation) -> list[Value]:
    count = 1 if op.name == "affine.for" else len(bounds(op))
    return op.regions[0].blocks[0].arguments[:count] if op.regions and op.regions[0].blocks else []


def ranges(op: Operation) -> list[Range]:
    """One range for each induction variable, with None for what is not constant; none if `op` is no counted loop."""
    if op.name == "affine.for":
        return [(_literal(op, "lowerBoundMap"), _literal(op, "upperBoundMap"), attributes.integer(op, "step"))]
    return [(constant_of(lower), constant_of(upper), constant_of(step)) for lower, upper, step in bounds(op)]


def trip_count(op: Operation) -> int | None:
    counts = []
    for lower, upper, step in ranges(op):
        if lower is None or upper is None or step is None or step <= 0:
            return None
        if "unsignedCmp" in op.attributes and min(lower, upper) < 0:
            return None
        counts.append(max(-((lower - upper) // step), 0))
    return math.prod(counts) if counts else None


def _literal(op: Operation, name: str) -> int | None:
    bound = affine_map(attributes.text(op, name))
    return bound.results[0].constant if bound and len(bound.results) == 1 else None
