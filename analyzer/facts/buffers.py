"""What types and attributes say about the buffers that tensors become."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from whycopy.arithmetic.linear import tied_operand
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_maps
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation
from whycopy.frontend.program import Program

_MEMREF_CASTS = ("bufferization.to_tensor", "bufferization.to_buffer", "bufferization.to_memref")


def declared_layouts(program: Program) -> dict[tuple[Operation, int], str]:
    """The `bufferization.buffer_layout` of each function argument that has one."""
    found = {}
    for function in program.named("func.func"):
        if "bufferization.buffer_layout" in (listed := attributes.text(function, "arg_attrs")):
            for index, entries in enumerate(attributes.elements(listed)):
                if layout := attributes.dictionary(entries).get("bufferization.buffer_layout"):
                    found[function, index] = layout
    return found


@relation
def declared_layout(program: Program) -> Iterable[Row]:
    return ((function.id, index) for function, index in program.derived(declared_layouts))


@relation
def names_memory_space(program: Program) -> Iterable[Row]:
    yield from ((op.id,) for op in program.named("bufferization.alloc_tensor") if "memory_space" in op.attributes)
    for op in program.named(*_MEMREF_CASTS):
        if any(value.type.memory_space for value in (*op.results, *(use.value for use in op.operands))):
            yield (op.id,)


@relation
def memref_operand(program: Program) -> Iterable[Row]:
    for op in program.named("bufferization.to_tensor", "bufferization.materialize_in_destination"):
        yield from ((op.id, use.value.id) for use in op.operands if use.value.type.kind == "memref")


@relation
def unranked_use(program: Program) -> Iterable[Row]:
    return ((use.id,) for use in program.tensor_uses if use.value.type.shape is None)


@relation
def takes_sparse_tensor(program: Program) -> Iterable[Row]:
    return {(use.op.id,) for use in program.tensor_uses if "sparse_tensor.encoding" in use.value.type.encoding}


@relation
def results_unused(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.operations if not any(result.uses for result in op.results))


@relation
def tensor_function_value(program: Program) -> Iterable[Row]:
    return (
        (op.id,) for op in program.named("func.constant") if any("tensor<" in each.type.text for each in op.results)
    )


@relation
def permuted_by(program: Program) -> Iterable[Row]:
    numbers: dict[tuple[int, ...], int] = {}
    for op in program.named("linalg.generic", "linalg.elementwise"):
        for use, indexing in zip(op.operands, affine_maps(attributes.text(op, "indexing_maps")), strict=False):
            if indexing and indexing.is_permutation and not indexing.is_identity and use.value.type.kind == "tensor":
                yield use.id, numbers.setdefault(indexing.result_dimensions, len(numbers))


@relation
def global_without_value(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.named("ml_program.global") if "value" not in op.attributes)


@relation
def forgets_unit_stride(program: Program) -> Iterable[Row]:
    for op in program.named("tensor.collapse_shape"):
        part = op.operands[0].value
        cut, groups = part.producer, attributes.reassociation(op) or ()
        while cut and cut.name.startswith("linalg.") and (destination := tied_operand(part)):
            part, cut = destination.value, destination.value.producer
        if cut and cut.name == "tensor.extract_slice":
            sizes, whole = part.type.shape or (), cut.operands[0].value.type.shape or ()
            pairs = (pair for group in groups for pair in pairwise(group) if len(sizes) == len(whole))
            if any(sizes[outer] == 1 and sizes[inner] != whole[inner] for outer, inner in pairs):
                yield (op.results[0].id,)
