"""The bounds of counted loops, where they are constants."""

import ast
import math

from whycopy.arithmetic.linear import constant_of
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.ir import Operation

Range = tuple[int | None, int | None, int | None]
"""A lower bound, an upper bound and a step."""


def ranges(op: Operation) -> list[Range]:
    """One range for each induction variable; none if `op` is no counted loop."""
    if op.name == "scf.for" and len(op.operands) >= 3:
        lower, upper, step = map(constant_of, op.operands[:3])
        return [(lower, upper, step)]
    if op.name == "affine.for":
        return [(_literal(op, "lowerBoundMap"), _literal(op, "upperBoundMap"), attributes.integer(op, "step"))]
    if op.name == "scf.forall":
        lists = attributes.mixed(op, ("staticLowerBound", "staticUpperBound", "staticStep"), 0)
        return [
            (constant_of(lower), constant_of(upper), constant_of(step))
            for lower, upper, step in zip(*lists, strict=False)
        ]
    if op.name == "scf.parallel":
        groups = attributes.segments(op)[:3]
        return [
            (constant_of(lower), constant_of(upper), constant_of(step))
            for lower, upper, step in zip(*groups, strict=False)
        ]
    return []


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
    match bound.results if bound else ():
        case [ast.Constant(value=int(constant))]:
            return constant
        case [ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(constant)))]:
            return -constant
    return None
