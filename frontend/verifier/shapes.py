"""Operations that make, cut, join or reshape tensors and memrefs: their types must follow from their operands."""

import math
from collections.abc import Sequence
from functools import lru_cache

from whycopy.frontend import attributes
from whycopy.frontend.attributes import DYNAMIC, SLICE_LISTS
from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.types import INDEX, UNKNOWN, Shape, Type
from whycopy.frontend.verifier.checks import (
    Causes,
    all_index,
    body,
    checks,
    same_count,
    same_type,
    same_types,
    type_of,
    types_of,
    yields,
)


def _static(op: Operation, name: str) -> Shape:
    return _sizes(attributes.integers(op, name))


def _sizes(entries: Sequence[int]) -> Shape:
    return tuple(None if entry == DYNAMIC else entry for entry in entries)


def _compatible(one: Shape | None, other: Shape | None) -> bool:
    if one is None or other is None:
        return True
    return len(one) == len(other) and all(None in pair or pair[0] == pair[1] for pair in zip(one, other, strict=True))


def _same_element(one: Type, other: Type) -> Causes:
    if one.kind == other.kind != "other":
        yield from same_type("the element type", one.element_type, other.element_type)


def _dynamic_sizes(type: Type, sizes: Sequence[Use]) -> Causes:
    if type.shape is None:
        yield "its result must be ranked"
    yield from same_count("dynamic sizes", len(sizes), (type.shape or ()).count(None))
    yield from all_index(sizes)


def _list_operands(op: Operation, names: Sequence[str], fixed: int) -> Causes:
    """The operands after the first `fixed` are the dynamic entries of these lists."""
    counts = [attributes.integers(op, name).count(DYNAMIC) for name in names]
    yield from same_count("operands", len(op.operands), fixed + sum(counts))
    if len(names) > 1 and list(attributes.segment_sizes(op)) != [*[1] * fixed, *counts]:
        yield "operandSegmentSizes does not match the static lists"
    yield from all_index(op.operands[fixed:])


def _elementwise_body(op: Operation, type: Type) -> Causes:
    block = body(op)
    yield from same_types("block argument", types_of(block.arguments if block else ()), [INDEX] * len(type.shape or ()))
    yield from yields(block, "tensor.yield", [type.element_type])


@checks("tensor.empty", results=1)
def empty(op: Operation) -> Causes:
    return _dynamic_sizes(op.results[0].type, op.operands)


@checks("tensor.splat", operands=1, results=1)
def splat(op: Operation) -> Causes:
    yield from same_type("the value", type_of(op.operands[0]), op.results[0].type.element_type)
    yield from _dynamic_sizes(op.results[0].type, op.operands[1:])


@checks("tensor.generate", results=1, regions=1)
def generate(op: Operation) -> Causes:
    yield from _dynamic_sizes(op.results[0].type, op.operands)
    yield from _elementwise_body(op, op.results[0].type)


@checks("tensor.from_elements", results=1)
def from_elements(op: Operation) -> Causes:
    type = op.results[0].type
    if type.static_shape is None or math.prod(type.static_shape) != len(op.operands):
        yield "it does not have one operand for each element"
    for use in op.operands:
        yield from same_type("an element", type_of(use), type.element_type)


@checks("bufferization.alloc_tensor", "memref.alloc", "memref.alloca", results=1)
def allocation(op: Operation) -> Causes:
    type, groups = op.results[0].type, attributes.segments(op)
    if op.name == "bufferization.alloc_tensor" and len(groups) > 1 and groups[1]:
        yield from same_count("dynamic sizes", len(groups[0]), 0)
        yield from same_type("the copied tensor", type_of(groups[1][0]), type)
    elif groups:
        yield from _dynamic_sizes(type, groups[0])


@checks("tensor.extract_slice", "memref.subview", operands=1, results=1)
def extraction(op: Operation) -> Causes:
    return _slice(op, 1, type_of(op.operands[0]), op.results[0].type)


@checks("tensor.insert_slice", operands=2, results=1)
def insertion(op: Operation) -> Causes:
    yield from same_type("the result", op.results[0].type, type_of(op.operands[1]))
    yield from _slice(op, 2, type_of(op.operands[1]), type_of(op.operands[0]))


@checks("tensor.parallel_insert_slice", operands=2, results=0)
def parallel_insertion(op: Operation) -> Causes:
    terminator, destination = op.parent, op.operands[1].value
    if terminator and terminator.name == "scf.forall.in_parallel":
        if destination.owner is not terminator.block:
            yield "its destination is no shared output of its loop"
    elif terminator is None or terminator.form == "custom":
        yield "it is not inside an `scf.forall.in_parallel`"
    yield from _slice(op, 2, type_of(op.operands[1]), type_of(op.operands[0]))


def _slice(op: Operation, fixed: int, whole: Type, part: Type) -> Causes:
    yield from _list_operands(op, SLICE_LISTS, fixed)
    yield from _slice_type_faults(op.name, whole, part, *(attributes.integers(op, name) for name in SLICE_LISTS))


@lru_cache(maxsize=4096)
def _slice_type_faults(name: str, whole: Type, part: Type, *lists: tuple[int, ...]) -> list[str]:
    """Tiled programs repeat a few slices many times."""
    return list(_slice_types(name, whole, part, *map(_sizes, lists)))


def _slice_types(name: str, whole: Type, part: Type, offsets: Shape, sizes: Shape, strides: Shape) -> Causes:
    yield from _same_element(part, whole)
    if any(type != UNKNOWN and (type.shape is None or not name.startswith(type.kind)) for type in (whole, part)):
        yield "it needs ranked types of its own dialect"
    if whole.shape is None or part.shape is None:
        return
    if not len(offsets) == len(sizes) == len(strides) == len(whole.shape):
        yield "it needs one offset, size and stride for each dimension"
        return
    if not _is_rank_reduction(sizes, part.shape):
        yield f"its sizes do not give {part.spelling}"
    if any(map(_leaves, whole.shape, offsets, sizes, strides)):
        yield "it is out of bounds"


def _is_rank_reduction(sizes: Shape, shape: Shape) -> bool:
    kept = 0
    for size in sizes:
        if kept < len(shape) and shape[kept] == size:
            kept += 1
        elif size != 1:
            return False
    return kept == len(shape)


def _leaves(length: int | None, offset: int | None, size: int | None, stride: int | None) -> bool:
    if min(offset or 0, size or 0) < 0:
        return True
    if length is None or offset is None or size == 0:
        return False
    return offset >= length or (size is not None and stride is not None and offset + (size - 1) * stride >= length)


@checks("tensor.expand_shape", "memref.expand_shape", operands=1, results=1)
def expansion(op: Operation) -> Causes:
    expanded = op.results[0].type
    yield from _reassociation(op, expanded, type_of(op.operands[0]))
    # Older syntax has no `output_shape`.
    if "static_output_shape" in op.attributes and expanded.shape is not None:
        yield from _list_operands(op, ["static_output_shape"], 1)
        stated = _static(op, "static_output_shape")
        pairs = zip(expanded.shape, stated, strict=False)
        if len(stated) != len(expanded.shape) or any(size is not None and size != given for size, given in pairs):
            yield f"its output shape does not give {expanded.spelling}"


@checks("tensor.collapse_shape", "memref.collapse_shape", operands=1, results=1)
def collapse(op: Operation) -> Causes:
    return _reassociation(op, type_of(op.operands[0]), op.results[0].type)


def _reassociation(op: Operation, expanded: Type, collapsed: Type) -> Causes:
    yield from _same_element(expanded, collapsed)
    groups, shape = attributes.reassociation(op), expanded.shape
    if groups is None or shape is None or collapsed.shape is None:
        return
    if not groups and not collapsed.shape:
        fits = set(shape) <= {1}
    elif [dimension for group in groups for dimension in group] != list(range(len(shape))):
        fits = False
    else:
        parts = ([shape[dimension] for dimension in group] for group in groups)
        fits = collapsed.shape == tuple(
            None if None in part else math.prod(each or 0 for each in part) for part in parts
        )
    if not fits:
        yield f"its groups do not collapse {expanded.spelling} into {collapsed.spelling}"


@checks("tensor.pad", operands=1, results=1, regions=1)
def pad(op: Operation) -> Causes:
    source, result = type_of(op.operands[0]), op.results[0].type
    low, high = _static(op, "static_low"), _static(op, "static_high")
    yield from _list_operands(op, ("static_low", "static_high"), 1)
    yield from _elementwise_body(op, result)
    if source.shape is None or result.shape is None:
        return
    if not len(low) == len(high) == len(source.shape) == len(result.shape):
        yield "it needs a low and a high padding for each dimension"
    elif any(
        None not in parts and size != sum(each or 0 for each in parts)
        for size, *parts in zip(result.shape, source.shape, low, high, strict=True)
    ):
        yield f"padding {source.spelling} does not give {result.spelling}"


@checks("tensor.concat", operands=1, results=1)
def concat(op: Operation) -> Causes:
    result, axis = op.results[0].type, attributes.integer(op, "dim")
    for piece in types_of(op.operands):
        yield from _same_element(piece, result)
    shapes = [piece.shape for piece in types_of(op.operands) if piece.shape is not None]
    if axis is None or result.shape is None or len(shapes) != len(op.operands):
        return
    if not 0 <= axis < len(result.shape) or {len(shape) for shape in shapes} != {len(result.shape)}:
        yield "its operands, its result and its dimension differ in rank"
        return
    for dimension, (size, *sizes) in enumerate(zip(result.shape, *shapes, strict=True)):
        if dimension == axis:
            sizes = [None if None in sizes else sum(each or 0 for each in sizes)]
        if len({size, *sizes} - {None}) > 1:
            yield f"its operands do not add up to {result.spelling}"


@checks(
    *("tensor.cast", "memref.cast", "bufferization.to_tensor", "bufferization.to_buffer", "bufferization.to_memref"),
    operands=1,
    results=1,
)
def cast(op: Operation) -> Causes:
    source, result = type_of(op.operands[0]), op.results[0].type
    if "other" not in (source.kind, result.kind):
        yield from same_type("the element type", source.element_type, result.element_type)
        if not _compatible(source.shape, result.shape):
            yield f"{source.spelling} cannot be taken as {result.spelling}"


@checks("bufferization.materialize_in_destination", "memref.copy", operands=2)
def copy(op: Operation) -> Causes:
    source, destination = types_of(op.operands[:2])
    yield from same_types("result", types_of(op.results), [destination] if destination.kind == "tensor" else [])
    if not _compatible(source.shape, destination.shape):
        yield f"{source.spelling} does not fit into {destination.spelling}"


@checks("tensor.reshape", operands=2, results=1)
def reshape(op: Operation) -> Causes:
    (source, sizes), result = types_of(op.operands[:2]), op.results[0].type
    yield from _same_element(source, result)
    if source.static_shape and result.static_shape and math.prod(source.static_shape) != math.prod(result.static_shape):
        yield f"{source.spelling} and {result.spelling} differ in their number of elements"
    if result.shape is not None and sizes.shape not in (None, (len(result.shape),)):
        yield "it needs one size for each dimension of its result"
