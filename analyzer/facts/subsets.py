"""The boxes that slices and vector transfers touch, and the arithmetic between boxes of one tensor."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from whycopy.arithmetic.forms import ValueBounds, ValueBoundsOfLLVM22
from whycopy.arithmetic.linear import Linear, constant_of
from whycopy.arithmetic.loops import is_unsigned
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program
from whycopy.frontend.types import UNKNOWN, Type

_EXTRACTIONS = ("tensor.extract_slice", "vector.transfer_read")
_INSERTIONS = ("tensor.insert_slice", "tensor.parallel_insert_slice", "vector.transfer_write")


class Box(NamedTuple):
    """The offset, size and stride in each dimension of `container`."""

    container: Value
    extents: tuple[tuple[Linear, Linear, Linear], ...]

    def is_disjoint_from(self, other: Box) -> bool:
        pairs = zip(self.extents, other.extents, strict=False)
        return any(_ends_before(mine, theirs[0]) or _ends_before(theirs, mine[0]) for mine, theirs in pairs)


def _ends_before(extent: tuple[Linear, Linear, Linear], start: Linear) -> bool:
    offset, size, stride = extent
    length = size.times(stride)
    if length is None:
        return False
    overlap = offset.plus(length).plus(start, -1)
    return not overlap.terms and overlap.constant <= 0


def _container(op: Operation) -> Use | None:
    position = int(op.name in _INSERTIONS)
    container = op.operands[position] if position < len(op.operands) else None
    return container if container and container.value.type.kind == "tensor" else None


def _indices(op: Operation, container: Use) -> list[Use]:
    return op.operands[container.index + 1 :][: len(container.value.type.shape or ())]


def _vector(transfer: Operation) -> Type:
    vectors = transfer.results if transfer.name == "vector.transfer_read" else [use.value for use in transfer.operands]
    return vectors[0].type if vectors else UNKNOWN


def _transferred_sizes(op: Operation, container: Use) -> list[int] | None:
    """How many elements a transfer spans at least in each dimension of its tensor; None if that cannot be read."""
    tensor, lengths = container.value.type, _vector(op).static_shape
    if tensor.shape is None or lengths is None or len(_indices(op, container)) != len(tensor.shape):
        return None
    # In a tensor of vectors, the last dimensions of the vector lie inside one element.
    rank, moved = len(tensor.shape), len(lengths) - len(tensor.element_type.shape or ())
    dimensions: Sequence[int] = range(rank - moved, rank)
    if "permutation_map" in op.attributes:
        if (permutation := affine_map(attributes.text(op, "permutation_map"))) is None:
            return None
        dimensions = permutation.result_dimensions
    spans = dict(zip(dimensions, lengths, strict=False))
    return [spans.get(dimension, 1) for dimension in range(rank)]


def accessed_extents(use: Use) -> list[tuple[int | Use, int | Use, int | Use]] | None:
    """The offset, size and stride in each dimension, if the operation touches only that box of this operand."""
    op = use.op
    if op.name in ("tensor.extract", "tensor.insert") and use.index == (op.name == "tensor.insert"):
        return [(index, 1, 1) for index in _indices(op, use)]
    if op.name not in (*_EXTRACTIONS, *_INSERTIONS) or use is not _container(op):
        return None
    if op.name.startswith("vector."):
        sizes = _transferred_sizes(op, use)
        return (
            None if sizes is None else [(index, size, 1) for index, size in zip(_indices(op, use), sizes, strict=True)]
        )
    return list(zip(*attributes.slice_lists(op), strict=False))


def boxes(program: Program, bounds: type[ValueBounds] = ValueBounds) -> dict[Operation, Box]:
    found = {}
    for op in program.named(*_EXTRACTIONS, *_INSERTIONS):
        if (container := _container(op)) and (extents := accessed_extents(container)) is not None:
            form = program.derived(bounds).of
            found[op] = Box(container.value, tuple((form(at), form(size), form(step)) for at, size, step in extents))
    return found


def _numbered(touched: dict[Operation, Box]) -> list[Row]:
    first_with: dict[Box, int] = {}
    return [(op.id, first_with.setdefault(box, op.id)) for op, box in touched.items()]


@relation
def subset(program: Program) -> Iterable[Row]:
    return _numbered(program.derived(boxes))


@relation
def subset_in_llvm_22(program: Program) -> Iterable[Row]:
    if not program.named(*ValueBoundsOfLLVM22.UNKNOWN) and not any(map(is_unsigned, program.named("scf.for"))):
        return ()
    return set(_numbered(boxes(program, ValueBoundsOfLLVM22))) - set(subset(program))


@relation
def disjoint_subsets(program: Program) -> Iterable[Row]:
    extractions = defaultdict(list)
    for op, touched in program.derived(boxes).items():
        if op.name in _EXTRACTIONS:
            extractions[touched.container].append((op, touched))
    for op, written in program.derived(boxes).items():
        if op.name in _INSERTIONS:
            others = extractions.get(written.container, ())
            yield from ((op.id, other.id) for other, read in others if written.is_disjoint_from(read))


def _static_transfer_writes(program: Program) -> Iterable[tuple[Operation, Use, tuple[int, ...]]]:
    """The writes at index zero of a tensor with a static shape."""
    for op in program.named("vector.transfer_write"):
        container = _container(op)
        shape = container.value.type.static_shape if container else None
        if container and shape is not None and all(constant_of(index) == 0 for index in _indices(op, container)):
            yield op, container, shape


@relation
def covers_destination(program: Program) -> Iterable[Row]:
    for op in program.named("tensor.insert_slice", "tensor.parallel_insert_slice"):
        container = _container(op)
        shape = container.value.type.static_shape if container else None
        if shape is not None:
            lists = [list(map(constant_of, entries)) for entries in attributes.slice_lists(op)]
            if lists == [[0] * len(shape), list(shape), [1] * len(shape)]:
                yield (op.id,)
    for op, container, shape in _static_transfer_writes(program):
        spans = _transferred_sizes(op, container)
        if spans is not None and all(size <= span for size, span in zip(shape, spans, strict=True)):
            yield (op.id,)


@relation
def vector_covers_tensor(program: Program) -> Iterable[Row]:
    for op, _, shape in _static_transfer_writes(program):
        lengths = _vector(op).static_shape
        if lengths is not None and all(size <= length for size, length in zip(shape, lengths, strict=False)):
            yield (op.id,)


@relation
def mask_operand(program: Program) -> Iterable[Row]:
    for op in program.named("vector.transfer_write"):
        container = _container(op)
        if container and len(op.operands) > 2 + len(_indices(op, container)):
            yield (op.id,)


@relation
def scalable_transfer(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.named("vector.transfer_read", "vector.transfer_write") if _vector(op).scalable)
