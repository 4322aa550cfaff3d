"""The outputs, loops and indexing maps of `linalg` operations."""

from collections.abc import Iterable

from whycopy.frontend import attributes
from whycopy.frontend.affine_map import AffineMap, affine_maps
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import UNFAMILIAR, Operation, Use
from whycopy.frontend.program import Program
from whycopy.frontend.types import Shape


def _structured(program: Program) -> list[Operation]:
    names = [name for name in program.operation_names if name.startswith("linalg.") and UNFAMILIAR not in name]
    return [op for op in program.named(*names) if op.results and op.operands]


def outputs(op: Operation) -> list[Use]:
    """The `outs` that are tensors: one for each result."""
    if op.name in ("linalg.pack", "linalg.unpack"):
        return op.operands[1:2]
    return [use for use in op.operands if use.value.type.kind == "tensor"][-len(op.results) :]


def _indexed(program: Program) -> list[tuple[Use, AffineMap]]:
    return [
        (use, indexing)
        for op in program.derived(_structured)
        for use, indexing in zip(op.operands, affine_maps(attributes.stated_maps(op)), strict=False)
        if indexing is not None and use.value.type.kind == "tensor"
    ]


def _moves_nothing(op: Operation) -> bool:
    """Whether `op` is a transpose, broadcast or reduction that leaves every dimension where it is."""
    if op.name == "linalg.transpose":
        permutation = attributes.integers(op, "permutation")
        return permutation == tuple(range(len(permutation)))
    return op.name in ("linalg.broadcast", "linalg.reduce") and not attributes.integers(op, "dimensions")


def _has_default_maps(op: Operation) -> bool:
    return _moves_nothing(op) or (op.name == "linalg.elementwise" and "indexing_maps" not in op.attributes)


@relation
def outs_operand(program: Program) -> Iterable[Row]:
    for op in program.derived(_structured):
        yield from ((use.id, result.id) for use, result in zip(outputs(op), op.results, strict=False))


@relation
def only_parallel_loops(program: Program) -> Iterable[Row]:
    for op in program.derived(_structured):
        if op.name == "linalg.generic":
            loops = attributes.iterator_types(op)
            if loops is not None and set(loops) <= {"parallel"}:
                yield (op.id,)
        elif op.name == "linalg.elementwise" or _moves_nothing(op):
            yield (op.id,)


@relation
def identity_indexed(program: Program) -> Iterable[Row]:
    yield from ((use.id,) for use, indexing in program.derived(_indexed) if indexing.is_identity)
    yield from ((use.id,) for op in program.derived(_structured) if _has_default_maps(op) for use in op.operands)


@relation
def permutation_indexed(program: Program) -> Iterable[Row]:
    return ((use.id,) for use, indexing in program.derived(_indexed) if indexing.is_permutation)


@relation
def indexed_in_full(program: Program) -> Iterable[Row]:
    for use, indexing in program.derived(_indexed):
        if indexing.is_permutation or _has_own_loops(indexing, use.value.type.shape or ()):
            yield (use.id,)


def _has_own_loops(indexing: AffineMap, shape: Shape) -> bool:
    loops = [loop for loop, size in zip(indexing.result_dimensions, shape, strict=False) if size != 1]
    return -1 not in loops and len(set(loops)) == len(loops)
