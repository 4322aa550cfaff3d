"""The bytes of a buffer, and how often it is made: from its type, from loop bounds, or from what the user assumes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from whycopy.base.assumptions import assumed_sizes
from whycopy.base.findings import Cost
from whycopy.costs.polynomials import Polynomial, over_iterations
from whycopy.costs.shapes import Shapes
from whycopy.facts.places import Places
from whycopy.frontend.ir import Block, Operation, Value

_COUNTED_LOOPS = ("scf.for", "scf.forall", "scf.parallel", "affine.for")


class _Size(NamedTuple):
    bytes: int | None
    """The largest on any run; None if it is not known."""
    total: int | None = None
    """The sum over one call, unless that is `bytes` times the runs."""
    formula: str = ""


class Sizes:
    def __init__(self, places: Places, assumptions: Sequence[str]) -> None:
        self._places = places
        self._symbolic = Shapes(places.program, {})
        self.shapes = Shapes(places.program, assumed_sizes(assumptions)) if assumptions else self._symbolic

    def cost(self, value: Value, at: Operation, allocations: int, copies: int) -> Cost:
        """Of making buffers like `value` at the operation."""
        _, loops, runs = self._places.surroundings(at.block)
        if runs is None:
            runs = self._runs(at.block)
        if (static := value.type.bytes) is not None:
            return Cost(allocations, copies, static, value.type.text, loops, runs)
        size = self._size([value], at.block, runs)
        cost = Cost(allocations, copies, size.bytes, value.type.text, loops, runs)
        return replace(cost, total_bytes=size.total, formula=size.formula)

    def with_parts(self, cost: Cost, parts: Sequence[Value], at: Operation) -> Cost:
        """`cost`, where its copies are of `parts` and each fills only a part of the buffer."""
        if None not in (static := [part.type.bytes for part in parts]):
            return replace(cost, part_bytes=sum(filter(None, static)))
        size = self._size(parts, at.block, cost.runs)
        if size.bytes is None and not size.formula:
            return replace(cost, bytes=None)
        # Where the whole is not known, the static parts still count.
        total = (
            size.total
            if size.bytes is not None
            else sum(filter(None, static)) * (1 if cost.runs is None else cost.runs)
        )
        return replace(cost, part_bytes=size.bytes, part_total_bytes=total, part_formula=size.formula)

    def largest(self, value: Value) -> int | None:
        static = value.type.bytes
        return self._size([value], value.block, None).bytes if static is None else static

    def _size(self, values: Sequence[Value], block: Block, runs: int | None) -> _Size:
        symbolic, size = _together(self._symbolic, values), _together(self.shapes, values)
        if symbolic is None or size is None:
            return _Size(None)
        nest, _ = self.shapes.nest(block)
        # A value that an operation yields may have a size that only its own loops know.
        is_known = not size.has_unknowns and max(size.depths, default=-1) < len(nest)
        if not is_known or (found := over_iterations(size, nest if size.depths else ())) is None:
            return _Size(None, None, size.in_bytes())
        total = found.total if size.depths and runs is not None else None
        return _Size(found.largest, total, symbolic.in_bytes() if symbolic.has_unknowns else "")

    def _runs(self, block: Block) -> int | None:
        """Where a loop's bounds are no constants, but follow from those of outer loops or from assumed sizes."""
        nest, is_whole = self.shapes.nest(block)
        _, loops, _ = self._places.surroundings(block)
        if not is_whole or any(loop.name not in _COUNTED_LOOPS for loop in loops) or len(nest) > 8:
            return None
        found = over_iterations(Polynomial.of(1), nest)
        return found.total if found and nest and found.total < 2**63 else None


def _together(shapes: Shapes, values: Sequence[Value]) -> Polynomial | None:
    sizes = [shapes.bytes(value) for value in values]
    return None if None in sizes else Polynomial.sum(filter(None, sizes))
