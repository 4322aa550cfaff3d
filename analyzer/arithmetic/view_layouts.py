"""The layout that each of `tensor`'s views gives its result, from that of its source."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from whycopy.arithmetic import layouts
from whycopy.arithmetic.layouts import Layout, fully_dynamic, strided
from whycopy.frontend import attributes
from whycopy.frontend.ir import Operation


def _groups(op: Operation, rank: int) -> list[range]:
    groups, start = [], 0
    for group in attributes.reassociation(op) or ():
        groups.append(range(start, start + len(group)))
        start = groups[-1].stop
    return groups if start == rank and all(groups) else []


def _extents(op: Operation) -> Iterator[tuple[int | None, int | None, int | None]]:
    """An offset, size or step that an operand gives is dynamic, even if that is a constant."""
    offsets, sizes, steps = (
        [entry if isinstance(entry, int) else None for entry in entries] for entries in attributes.slice_lists(op)
    )
    return zip(offsets, sizes, steps, strict=False)


def cuts_rows(op: Operation) -> bool:
    """Whether `op` is a slice that would have gaps even if its source had none."""
    if op.name != "tensor.extract_slice":
        return False
    extents, shape = list(_extents(op)), op.operands[0].value.type.shape or ()
    return [size for _, size, _ in extents[1:]] != list(shape[1:]) or any(step != 1 for _, _, step in extents)


def _slice(op: Operation, layout: Layout) -> Layout:
    source, result = op.operands[0].value.type.shape, op.results[0].type.shape
    if source is None or result is None:
        return fully_dynamic(result)
    return layouts.sliced(strided(layout, source), _extents(op), result)


def _expand(op: Operation, layout: Layout) -> Layout:
    result = op.results[0].type.shape
    if layout is None or layouts.is_identity(layout) or result is None:
        return None
    return layouts.expanded(layout, _groups(op, len(result)), result)


def collapse(op: Operation, layout: Layout) -> Layout:
    """The identity also where the source has to be copied."""
    source, result = op.operands[0].value.type.shape, op.results[0].type.shape
    if layout is None or layouts.is_identity(layout) or source is None or len(source) != len(layout.strides):
        return None
    groups = _groups(op, len(source))
    return layouts.collapsed(layout, groups, source) if len(groups) == len(result or ()) else None


def _cast(op: Operation, layout: Layout) -> Layout:
    source, result = op.operands[0].value.type.shape, op.results[0].type.shape
    return layout if source is not None and result is not None else fully_dynamic(result)


VIEWS: dict[str, Callable[[Operation, Layout], Layout]] = {
    "tensor.cast": _cast,
    "tensor.collapse_shape": collapse,
    "tensor.expand_shape": _expand,
    "tensor.extract_slice": _slice,
    "tensor.reshape": lambda op, layout: None,
}
