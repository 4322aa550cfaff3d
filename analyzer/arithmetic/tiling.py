"""Which part of each operand a linalg operation needs for one slice of its result."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from whycopy.arithmetic.forms import Forms
from whycopy.arithmetic.linear import constant_of, unknown
from whycopy.arithmetic.reshaped_boxes import Extent, Offset
from whycopy.frontend.affine_map import AffineMap, Expression
from whycopy.frontend.indexing_maps import indexing_maps
from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.program import Program


class Window(NamedTuple):
    """A range of an operand that starts at a weighted sum of the slice's offsets, as in a convolution."""

    weights: dict[int, int]
    """By dimension of the result."""
    size: int
    shift: int = 0
    """Where an index runs backwards: what the start gains, and the index loses, so that both stay in bounds."""


Part = int | Window | None
"""One dimension of an operand: cut as this dimension of the result is, a window, or None for all of it."""


class Tiling(NamedTuple):
    operands: list[list[Part]]
    cut_loops: dict[int, int]
    """The dimension of the result for each loop that no longer runs over its whole range."""
    reduces: bool
    """Whether the loops and the elements of the result fail to pair off, so that the init can matter."""


class Obstacle(NamedTuple):
    """The index of an operand for which no slice is known."""

    use: Use
    expression: Expression


def tiling(
    program: Program, op: Operation, extents: Sequence[Extent], elementwise: Collection[str]
) -> Tiling | Obstacle | None:
    """How slices of the operands give that box, if any do. `elementwise` names the operations with identity maps."""
    maps = indexing_maps(op, elementwise)
    if not maps or len(op.results) != 1 or not all(map(_fits, op.operands, maps)):
        return None
    # MLIR believes these cached maps, whatever the name and the other attributes say.
    if "linalg.memoized_indexing_maps" in op.attributes:
        return None
    loops, shape = maps[-1].result_dimensions, op.results[0].type.shape or ()
    plain = [loop for loop in loops if loop >= 0]
    if len(set(plain)) < len(plain) or not len(loops) == len(extents) == len(shape):
        return None
    cut = {
        loop: dimension
        for dimension, (loop, (offset, size, stride)) in enumerate(zip(loops, extents, strict=True))
        if isinstance(offset, Offset) or (constant_of(offset), size, constant_of(stride)) != (0, shape[dimension], 1)
    }
    # Only a dimension that stays whole may have another index, such as the 0 that a reduction keeps.
    for dimension, (index, loop) in enumerate(zip(maps[-1].results, loops, strict=True)):
        if loop < 0 and (index.inputs or cut.get(-1) == dimension):
            return Obstacle(op.operands[-1], index)
    operands: list[list[Part]] = []
    for use, indexing in zip(op.operands, maps, strict=True):
        operands.append([])
        for index, loop, length in zip(indexing.results, indexing.result_dimensions, _shape(use), strict=True):
            if loop in plain or not index.inputs & cut.keys():
                operands[-1].append(loops.index(loop) if loop in plain else None)
                continue
            form = program.derived(Forms).expression(index, [unknown(each) for each in range(indexing.dimensions)])
            if form is None or length is None or not all(isinstance(name, int) for name, _ in form.terms):
                return Obstacle(use, index)
            weights = {cut[name]: factor for name, factor in form.terms if isinstance(name, int) and name in cut}
            if (window := _window(weights, length, shape, extents)) is None:
                return Obstacle(use, index)
            operands[-1].append(window)
    return Tiling(operands, cut, len(plain) < max(maps[-1].dimensions, len(loops)))


def _window(
    weights: dict[int, int], length: int, shape: Sequence[int | None], extents: Sequence[Extent]
) -> Window | None:
    # The operand shrinks by as much as the result does, times the weight.
    shift = 0
    for dimension, weight in weights.items():
        whole, (_, size, stride) = shape[dimension], extents[dimension]
        if whole is None or not isinstance(size, int) or size < 1 or constant_of(stride) != 1:
            return None
        length -= abs(weight) * (whole - size)
        shift += max(-weight, 0) * (whole - size)
    return Window(weights, length, shift) if length > 0 else None


def _shape(use: Use) -> tuple[int | None, ...]:
    return (use.value.type.shape or ()) if use.value.type.kind == "tensor" else ()


def _fits(use: Use, indexing: AffineMap) -> bool:
    type = use.value.type
    # An encoding may tie a tensor to its shape.
    plain = type.kind != "tensor" or (type.shape is not None and not type.encoding)
    return plain and not indexing.symbols and len(indexing.results) == len(_shape(use))
