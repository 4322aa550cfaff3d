"""Whether an access through one memref is sure to touch elements of another."""

from __future__ import annotations

from collections.abc import Iterator

from whycopy.arithmetic.linear import constant_of
from whycopy.frontend import attributes
from whycopy.frontend.ir import Operation, Use, Value

_CASTS = ("memref.cast", "memref.assume_alignment", "memref.memory_space_cast")
_WHOLE_VIEWS = (*_CASTS, "memref.collapse_shape", "memref.expand_shape", "memref.reshape", "memref.transpose")
_FIRST_SUBSCRIPT = {"memref.load": 1, "memref.store": 2}
_DEEPEST = 64

Box = list[range]


def _sources(memref: Value, views: tuple[str, ...]) -> Iterator[Value]:
    """The memref, and those that it is a view of by one of these operations."""
    for _ in range(_DEEPEST):
        yield memref
        if not (op := memref.producer) or op.name not in views or not op.operands:
            return
        memref = op.operands[0].value


def _identity(memref: Value) -> Value | str:
    op = memref.producer
    return attributes.symbol(op, "name") if op and op.name == "memref.get_global" else memref


def _behind(memref: Value, views: tuple[str, ...]) -> Value:
    return list(_sources(memref, views))[-1]


def _lies_in(part: Value, whole: Value) -> bool:
    around = _identity(_behind(whole, _WHOLE_VIEWS))
    return around in map(_identity, _sources(part, (*_WHOLE_VIEWS, "memref.subview")))


def _subview(memref: Value) -> tuple[Value | str, list[list[int | Value]]] | None:
    """What it is a subview of, and by which offsets, sizes and strides."""
    op = _behind(memref, _WHOLE_VIEWS).producer
    if not op or op.name != "memref.subview" or not op.operands:
        return None
    lists = attributes.slice_lists(op)
    return _identity(_behind(op.operands[0].value, _CASTS)), [list(map(_known, entries)) for entries in lists]


def _known(entry: int | Use) -> int | Value:
    constant = constant_of(entry)
    return entry.value if constant is None and isinstance(entry, Use) else constant or 0


def _box(lists: list[list[int | Value]]) -> Box | None:
    box = []
    for offset, size, stride in zip(*lists, strict=False):
        if not isinstance(offset, int) or not isinstance(size, int) or stride != 1:
            return None
        box.append(range(offset, offset + size))
    return box


def touches(op: Operation, accessed: Value, is_whole: bool, memref: Value) -> bool:
    """Whether `op`, which accesses all or else a part of `accessed`, is sure to touch an element of `memref`."""
    if _lies_in(accessed, memref) or (is_whole and _lies_in(memref, accessed)):
        return True
    if not (own := _subview(memref)):
        return False
    other = _subview(accessed)
    if other == own:
        return True
    if op.name in _FIRST_SUBSCRIPT and _identity(_behind(accessed, _CASTS)) == own[0]:
        subscripts = list(map(_known, op.operands[_FIRST_SUBSCRIPT[op.name] :]))
        other = own[0], [subscripts, [1] * len(subscripts), [1] * len(subscripts)]
    if not other or other[0] != own[0] or not (part := _box(other[1])) or not (box := _box(own[1])):
        return False
    pairs = list(zip(part, box, strict=False))
    if is_whole:
        return all(max(one.start, two.start) < min(one.stop, two.stop) for one, two in pairs)
    return all(two.start <= one.start and one.stop <= two.stop for one, two in pairs)
