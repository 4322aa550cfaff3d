"""How slices and reshapes relate the dimensions of their result to those of their source."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

from whycopy.frontend import attributes
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation
from whycopy.frontend.program import Program
from whycopy.frontend.types import split_commas

Shape = Sequence[int | None]

_BUFFER_CASTS = ("bufferization.to_tensor", "bufferization.to_buffer", "bufferization.to_memref")
_SLICE_LISTS = ("static_offsets", "static_sizes", "static_strides")


def _product(sizes: Shape) -> int:
    """0 if it is not static, or too large for the rules."""
    product = math.prod(size or 0 for size in sizes)
    return product if 0 < product < 2**31 else 0


def _views(program: Program, *names: str) -> Iterator[tuple[Operation, Shape, Shape]]:
    """Each with the shapes of its source and its result."""
    for op in program.named(*names):
        if op.operands and op.results:
            source, result = op.operands[0].value.type.shape, op.results[0].type.shape
            if source is not None and result is not None:
                yield op, source, result


def _static(op: Operation, name: str) -> list[int | None]:
    return [None if entry == attributes.DYNAMIC else entry for entry in attributes.integers(op, name)]


def _groups(op: Operation, rank: int) -> list[range]:
    """The runs of dimensions that a reshape of this higher rank makes one."""
    groups, start = [], 0
    for group in attributes.elements(attributes.text(op, "reassociation")):
        groups.append(range(start, start + len(attributes.elements(group))))
        start = groups[-1].stop
    return groups if start == rank and all(groups) else []


def _innermost(group: range, shape: Shape) -> int:
    return next((dimension for dimension in reversed(group) if shape[dimension] != 1), group[0])


@relation
def row_major_stride(program: Program) -> Iterable[Row]:
    sources = {op.operands[0].value.id: shape for op, shape, _ in _views(program, "tensor.extract_slice")}
    for value, shape in sources.items():
        yield from ((value, dimension, _product(shape[dimension + 1 :])) for dimension in range(len(shape)))


@relation
def stride_factor(program: Program) -> Iterable[Row]:
    for op, _, result in _views(program, "tensor.extract_slice"):
        kept = 0
        sizes, steps = _static(op, "static_sizes"), _static(op, "static_strides")
        for dimension, (size, step) in enumerate(zip(sizes, steps, strict=False)):
            # A slice may drop dimensions of size 1.
            if kept < len(result) and size == result[kept]:
                yield op.id, kept, dimension, _product([step])
                kept += 1
    for op, _, result in _views(program, "tensor.expand_shape"):
        for dimension, group in enumerate(_groups(op, len(result))):
            yield from ((op.id, part, dimension, _product(result[part + 1 : group.stop])) for part in group)
    for op, source, _ in _views(program, "tensor.collapse_shape"):
        for dimension, group in enumerate(_groups(op, len(source))):
            inner = _innermost(group, source)
            yield op.id, dimension, inner, int(source[inner] is not None or inner == group[0])


@relation
def merged_dimension(program: Program) -> Iterable[Row]:
    for op, source, _ in _views(program, "tensor.collapse_shape"):
        merged = [(outer, group) for group in _groups(op, len(source)) for outer in group[:-1] if source[outer] != 1]
        for position, (outer, group) in enumerate(merged):
            yield op.id, position, outer, _innermost(group, source), _product(source[outer + 1 : group.stop])


@relation
def leading_slice(program: Program) -> Iterable[Row]:
    for op, source, _ in _views(program, "tensor.extract_slice"):
        offsets, sizes, steps = (_static(op, name) for name in _SLICE_LISTS)
        if set(offsets) <= {0} and set(steps) <= {1} and sizes[1:] == list(source[1:]) and None not in sizes[1:]:
            yield (op.id,)


@relation
def memref_operand(program: Program) -> Iterable[Row]:
    for op in program.named("bufferization.to_tensor", "bufferization.materialize_in_destination"):
        yield from ((op.id, use.value.id) for use in op.operands if use.value.type.kind == "memref")


@relation
def states_layout(program: Program) -> Iterable[Row]:
    for op in program.named(*_BUFFER_CASTS):
        for type in (value.type for value in (*op.results, *(use.value for use in op.operands))):
            suffixes = split_commas(type.text.partition("<")[2][:-1])[1:] if type.kind == "memref" else []
            if type.shape is None or any(suffix.startswith(("strided<", "affine_map<")) for suffix in suffixes):
                yield (op.id,)
