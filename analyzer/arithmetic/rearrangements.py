"""Operations that only copy a tensor, with its dimensions in another order or with more of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from whycopy.frontend import attributes
from whycopy.frontend.affine_map import AffineMap
from whycopy.frontend.indexing_maps import indexing_maps
from whycopy.frontend.ir import Operation, Use, Value

COPYING_NAMES = ("linalg.broadcast", "linalg.copy", "linalg.generic", "linalg.map", "linalg.transpose")
Shape = Sequence[int | None]
Dimensions = tuple[int | None, ...]
"""For each dimension of a tensor, the dimension of the source that it runs along, or None if it repeats elements.
The dimensions of the source that are not named have size 1."""


def source_dimensions(op: Operation) -> Dimensions | None:
    """How the result of `op` lies in its first operand; None if `op` does anything else than copy it."""
    if len(op.operands) != 2 or len(op.results) != 1 or op.name not in COPYING_NAMES or not _yields_its_input(op):
        return None
    source, result = op.operands[0].value.type, op.results[0].type
    maps = indexing_maps(op, ("linalg.copy", "linalg.map"))
    if source.kind != "tensor" or source.shape is None or source.element != result.element or maps is None:
        return None
    read, written = maps
    if len(read.results) != len(source.shape) or not written.is_permutation or read.symbols or written.symbols:
        return None
    along = {loop: dimension for dimension, loop in enumerate(read.result_dimensions) if loop >= 0}
    fixed = [index.constant == 0 and size == 1 for index, size in zip(read.results, source.shape, strict=True)]
    return tuple(map(along.get, written.result_dimensions)) if len(along) + sum(fixed) == len(fixed) else None


def _yields_its_input(op: Operation) -> bool:
    blocks = [block for region in op.regions for block in region.blocks]
    if not blocks:
        return op.name not in ("linalg.generic", "linalg.map") and not op.regions
    yielded = [use.value for inner in blocks[0].operations for use in inner.operands]
    return len(blocks[0].operations) == 1 and yielded == blocks[0].arguments[:1]


def keeps_order(op: Operation) -> bool:
    """Whether the rearrangement `op` only adds, drops or moves dimensions of size 1."""
    dimensions, source = source_dimensions(op), op.operands[0].value.type.shape or ()
    sized = zip(dimensions or (), op.results[0].type.shape or (), strict=False)
    return dimensions is not None and [each for each in sized if each[1] != 1] == [
        each for each in enumerate(source) if each[1] != 1
    ]


class Origin(NamedTuple):
    """Where the elements of a view of a rearrangement's result lie in its source."""

    dimensions: Dimensions
    slice: Operation | None = None
    """The slice on the way."""
    sliced: Dimensions = ()
    """The same as `dimensions`, for the tensor that `slice` cuts."""


def origin(view: Value, op: Operation) -> Origin | None:
    """None unless the views between `op` and `view` are at most one slice, and reshapes of dimensions of size 1."""
    views = []
    while (producer := view.producer) is not op:
        if producer is None or not producer.operands or not producer.name.startswith("tensor."):
            return None
        views.append(producer)
        view = producer.operands[0].value
    dimensions = source_dimensions(op)
    found = None if dimensions is None else Origin(dimensions)
    for each in reversed(views):
        found = found and _through(found, each)
    return found


def _through(found: Origin, op: Operation) -> Origin | None:
    old, new = op.operands[0].value.type.shape or (), op.results[0].type.shape or ()
    if op.name == "tensor.extract_slice" and found.slice is None:
        old = tuple(size if isinstance(size, int) else None for size in attributes.slice_lists(op)[1])
        found = Origin(found.dimensions, op, found.dimensions)
    elif not _regroups_unit_dimensions(op, max(old, new, key=len)):
        return None
    kept = [along for along, size in zip(found.dimensions, old, strict=True) if size != 1]
    if len(kept) != sum(size != 1 for size in new):
        return None
    return found._replace(dimensions=tuple(None if size == 1 else kept.pop(0) for size in new))


def _regroups_unit_dimensions(op: Operation, expanded: Shape) -> bool:
    groups = attributes.reassociation(op) if op.name in ("tensor.collapse_shape", "tensor.expand_shape") else None
    return groups is not None and all(sum(expanded[at] != 1 for at in group) <= 1 for group in groups)


class Reading(NamedTuple):
    """How an input of a linalg operation reads the source of a rearrangement instead of its result."""

    origin: Origin
    layout: Dimensions
    """The dimensions of the new operand. None stands for an added one, of size 1."""
    indices: tuple[int | None, ...]
    """The loop that indexes each of them, or None for the index 0."""


_CONTRACTIONS = {
    "linalg.matmul": ((0, 2), (2, 1), (0, 1)),
    "linalg.batch_matmul": ((0, 1, 3), (0, 3, 2), (0, 1, 2)),
}
READER_NAMES = ("linalg.generic", *_CONTRACTIONS)


def loops_of(reader: Operation) -> list[tuple[int | None, ...] | None] | None:
    """As `Reading.indices`, for each operand as it is. None where an index is any other expression."""
    if not attributes.stated_maps(reader):
        return list(_CONTRACTIONS[reader.name]) if reader.name in _CONTRACTIONS else None
    maps = indexing_maps(reader, ())
    return None if maps is None or any(each.symbols for each in maps) else list(map(_plain_indices, maps))


def _plain_indices(indexing: AffineMap) -> tuple[int | None, ...] | None:
    is_plain = all(index.input is not None or index.constant == 0 for index in indexing.results)
    return tuple(index.input for index in indexing.results) if is_plain else None


def readings(uses: Sequence[Use], op: Operation) -> dict[Use, Reading] | None:
    """For these inputs of one operation, which are views of the result of `op`. None if no maps can say it."""
    reader = uses[0].op
    if reader.name not in READER_NAMES or (loops := loops_of(reader)) is None:
        return None
    found = {use: each for use in uses if (each := _reading(use, loops[use.index], op))}
    after = [found[use].indices if use in found else loops[use.index] for use in reader.operands]
    # Every loop takes its trip count from a dimension that it alone indexes.
    keeps_bounds = _named_loops(after) >= _named_loops([loops[use.index] for use in uses])
    return found if len(found) == len(uses) and keeps_bounds else None


def _named_loops(maps: Sequence[Sequence[int | None] | None]) -> set[int]:
    return {loop for indices in maps for loop in indices or () if loop is not None}


def _reading(use: Use, indices: Sequence[int | None] | None, op: Operation) -> Reading | None:
    found, shape = origin(use.value, op), use.value.type.shape or ()
    if found is None or indices is None or len(indices) != len(shape):
        return None
    loop_along = dict(zip(found.dimensions, indices, strict=True))
    if use.op.name == "linalg.generic":
        layout = tuple(range(len(op.operands[0].value.type.shape or ())))
        return Reading(found, layout, tuple(map(loop_along.get, layout)))
    # A matmul may swap its last two dimensions, or leave out its batch, but not both.
    order = iter(
        sorted(along for along, size in zip(found.dimensions, shape, strict=True) if size != 1 and along is not None)
    )
    repeated = [at for at, size in enumerate(shape) if size != 1 and found.dimensions[at] is None]
    dimensions = [(None if size == 1 else next(order), at) for at, size in enumerate(shape) if at not in repeated]
    loops = tuple(indices[at] if along is None else loop_along[along] for along, at in dimensions)
    *batch, row, column = _CONTRACTIONS[use.op.name][use.index]
    if loops not in ((*batch, row, column), (*batch, column, row), (row, column)):
        return None
    return Reading(found, tuple(along for along, _ in dimensions), loops)
