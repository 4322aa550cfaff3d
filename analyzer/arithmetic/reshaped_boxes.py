"""Which box of a tensor a slice of its collapse or expansion takes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from whycopy.arithmetic.conditions import any_of, less
from whycopy.arithmetic.iterations import Question
from whycopy.arithmetic.linear import ZERO, Linear, constant_of
from whycopy.frontend import attributes
from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.program import Program

RESHAPES = ("tensor.collapse_shape", "tensor.expand_shape")


class Offset(NamedTuple):
    """A weighted sum of a slice's offsets, divided by `divisor`, and then taken modulo `modulus` unless that is 0."""

    terms: tuple[tuple[int | Use, int], ...]
    divisor: int = 1
    modulus: int = 0


class Extent(NamedTuple):
    offset: int | Use | Offset
    size: int | Use
    stride: int | Use


def own_box(slice: Operation) -> list[Extent]:
    return [Extent(*each) for each in zip(*attributes.slice_lists(slice), strict=False)]


def box_behind(program: Program, slice: Operation, reshape: Operation) -> list[Extent] | None:
    """The box of the reshape's source with the elements of `slice`, in their order; None if there may be none."""
    groups, box = attributes.reassociation(reshape), list(zip(*attributes.slice_lists(slice), strict=False))
    collapses = reshape.name == "tensor.collapse_shape"
    shape = (reshape.operands[0].value if collapses else reshape.results[0]).type.shape
    if not groups or shape is None or len(box) != (len(groups) if collapses else len(shape)):
        return None
    found: list[Extent] = []
    for position, group in enumerate(groups):
        entries = [box[position]] if collapses else [box[dimension] for dimension in group]
        lengths = [length for dimension in group if (length := shape[dimension])]
        sizes = [size for _, size, stride in entries if isinstance(size, int) and size and constant_of(stride) == 1]
        offsets = [offset for offset, _, _ in entries]
        if len(group) == 1:
            part: list[Extent] | None = [Extent(*entries[0])]
        elif len(lengths) < len(group) or len(sizes) < len(entries):
            return None
        else:
            part = _split(program, offsets[0], sizes[0], lengths) if collapses else _joined(offsets, sizes, lengths)
        if part is None:
            return None
        found += part
    return found


def _split(program: Program, offset: int | Use, size: int, lengths: Sequence[int]) -> list[Extent] | None:
    """A range is a box if it has whole rows of some dimension, and stays within one row of the dimension before."""
    rows = [math.prod(lengths[dimension + 1 :]) for dimension in range(len(lengths))]
    cut = next(dimension for dimension, row in enumerate(rows) if row <= size)
    question = Question(program)
    scope = question.outside
    start, block = scope.term(offset), rows[cut] * lengths[cut]
    misaligned = less(ZERO, scope.combine("mod", start, Linear(rows[cut])))
    overflows = less(Linear(block - size), scope.combine("mod", start, Linear(block)))
    if size % rows[cut] or not question.never(any_of(misaligned, *[overflows] * bool(cut))):
        return None
    leading = [
        Extent(Offset(((offset, 1),), row, length if dimension else 0), 1 if dimension < cut else size // row, 1)
        for dimension, (row, length) in enumerate(zip(rows[: cut + 1], lengths, strict=False))
    ]
    return [*leading, *(Extent(0, length, 1) for length in lengths[cut + 1 :])]


def _joined(offsets: Sequence[int | Use], sizes: Sequence[int], lengths: Sequence[int]) -> list[Extent] | None:
    """A box is one range if it is whole in each dimension after the first in which it has several elements."""
    cut = next((dimension for dimension, size in enumerate(sizes) if size > 1), len(sizes) - 1)
    if sizes[cut + 1 :] != lengths[cut + 1 :]:
        return None
    terms = tuple((offset, math.prod(lengths[dimension + 1 :])) for dimension, offset in enumerate(offsets[: cut + 1]))
    return [Extent(Offset(terms), math.prod(sizes), 1)]
