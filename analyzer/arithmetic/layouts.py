"""The offsets and strides that MLIR gives to the views of a memref. None stands for a dynamic number, `?`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from whycopy.frontend.affine_map import Operator, affine_map
from whycopy.frontend.types import Shape

Number = int | None
Groups = Sequence[range]
"""The runs of dimensions that a reshape makes one, or makes from one."""

_STRIDED = re.compile(r"strided ?< ?\[([-\d?, ]*)\] ?(?:, ?offset ?: ?(-?\d{1,19}|\?))? ?>")


class Strided(NamedTuple):
    offset: Number
    strides: tuple[Number, ...]


Layout = Strided | None
"""None is the identity layout. MLIR tells it from a strided layout with the same numbers."""


def fully_dynamic(shape: Shape | None) -> Layout:
    return None if shape is None else Strided(None, (None,) * len(shape))


def _times(factors: Iterable[Number]) -> Number:
    product: Number = 1
    for factor in factors:
        if factor == 0:
            return 0
        product = None if product is None or factor is None or abs(product * factor) >= 2**63 else product * factor
    return product


def strided(layout: Layout, shape: Shape) -> Strided:
    return layout or Strided(0, tuple(_times(shape[dimension + 1 :]) for dimension in range(len(shape))))


def is_identity(layout: Layout) -> bool:
    """As an affine map, a layout with strides is the identity only if it has one dimension."""
    return layout is None or layout == Strided(0, (1,))


def parse_layout(text: str, shape: Shape | None) -> Layout:
    """A layout that has no strides that can be read counts as fully dynamic."""
    if not text or shape is None:
        return None
    if found := _STRIDED.fullmatch(text):
        offset, *strides = (
            None if word == "?" else int(word) for word in (found[2] or "0", *re.findall(r"-?\d{1,19}|\?", found[1]))
        )
        return Strided(offset, tuple(strides)) if len(strides) == len(shape) else fully_dynamic(shape)
    layout = affine_map(text)
    if layout and layout.is_identity:
        return None
    if layout and not layout.symbols and len(layout.results) == 1 and layout.dimensions == len(shape):
        # At the origin the map gives its offset, and one step along a dimension adds that stride.
        points = [[int(axis == stepped) for axis in range(len(shape))] for stepped in range(-1, len(shape))]
        origin, *steps = (layout.results[0].evaluate(point, int, _linear) for point in points)
        if origin is not None:
            return Strided(origin, tuple(None if step is None else step - origin for step in steps))
    return fully_dynamic(shape)


def _linear(operator: Operator, left: int, right: int) -> int | None:
    return {"+": left + right, "-": left - right, "*": left * right}.get(operator)


def sliced(source: Strided, extents: Iterable[tuple[Number, Number, Number]], result: Shape) -> Strided:
    """The layout of a subview with this offset, size and step in each dimension."""
    offset, strides = source.offset, list[Number]()
    for (start, size, step), stride in zip(extents, source.strides, strict=False):
        shift = _times((start, stride))
        offset = None if offset is None or shift is None else offset + shift
        # A slice may drop dimensions of size 1.
        if len(strides) < len(result) and size == result[len(strides)]:
            strides.append(_times((stride, step)))
    return Strided(offset, (*strides, *[None] * (len(result) - len(strides))))


def expanded(source: Strided, groups: Groups, result: Shape) -> Strided:
    if not source.strides:
        return Strided(source.offset, (1,) * len(result))
    pairs = zip(groups, source.strides, strict=False)
    strides = [_times((stride, *result[part + 1 : group.stop])) for group, stride in pairs for part in group]
    return Strided(source.offset, tuple(strides) if len(strides) == len(result) else (None,) * len(result))


def collapsed(source: Strided, groups: Groups, shape: Shape) -> Strided | None:
    """None unless the dimensions of each group are certainly contiguous."""
    strides = []
    for group in groups:
        inner = next((dimension for dimension in reversed(group) if shape[dimension] != 1), group[0])
        stride = source.strides[inner] if shape[inner] is not None or inner == group[0] else None
        for outer in (dimension for dimension in group[:-1] if shape[dimension] != 1):
            needed = _times((stride, *shape[outer + 1 : group.stop]))
            if needed is None or needed != source.strides[outer]:
                return None
        strides.append(stride)
    return Strided(source.offset, tuple(strides))


def casts_safely(source: Layout, target: Layout, shape: Shape, *, checked: bool) -> bool:
    """Whether MLIR holds that a `memref.cast` cannot fail: each number is the same, or is dynamic in the target.

    If `checked`, only the identity layout is cast to the identity layout.
    """
    given, wanted = strided(source, shape), strided(target, shape)
    if checked and is_identity(target) and not is_identity(source):
        return False
    pairs = zip((given.offset, *given.strides), (wanted.offset, *wanted.strides), strict=False)
    return all(needed is None or needed == number for number, needed in pairs)


def contradict(one: Layout, other: Layout, shape: Shape) -> bool:
    """Whether some static offset or stride differs, so that no `memref.cast` between the two is valid."""
    first, second = strided(one, shape), strided(other, shape)
    pairs = zip((first.offset, *first.strides), (second.offset, *second.strides), strict=False)
    return any(None not in pair and pair[0] != pair[1] for pair in pairs)
