"""What the text says about tensors that could stand in for one another."""

from collections.abc import Hashable, Iterable

from whycopy.frontend import attributes
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation, Value
from whycopy.frontend.program import Program

_BLANKS = ("tensor.empty", "bufferization.alloc_tensor")


def _is_plain_blank(op: Operation, value: Value) -> bool:
    """Its operands are its dynamic sizes and nothing else."""
    return len(op.operands) == (value.type.shape or ()).count(None) and "memory_space" not in op.attributes


def _shape_key(value: Value) -> Hashable | None:
    type, op = value.type, value.producer
    if type.kind != "tensor" or not type.text.endswith(f"{type.element}>"):
        return None
    if op and op.name in _BLANKS:
        return (type.text, *(use.value for use in op.operands)) if _is_plain_blank(op, value) else None
    return None if type.static_shape is None else (type.text,)


@relation
def shape_class(program: Program) -> Iterable[Row]:
    numbers: dict[Hashable, int] = {}
    values = [*(value for block in program.blocks for value in block.arguments)]
    values += (value for op in program.operations for value in op.results)
    return ((value.id, numbers.setdefault(key, len(numbers))) for value in values if (key := _shape_key(value)))


@relation
def declared_writable(program: Program) -> Iterable[Row]:
    for function in program.named("func.func"):
        for index, entries in enumerate(attributes.elements(attributes.text(function, "arg_attrs"))):
            if attributes.dictionary(entries).get("bufferization.writable") == "true":
                yield function.id, index


@relation
def restricted_memref(program: Program) -> Iterable[Row]:
    for op in program.named("bufferization.materialize_in_destination"):
        if "restrict" in op.attributes and len(op.operands) == 2:
            source, destination = (use.value for use in op.operands)
            if destination.type.kind == "memref" and destination.type.shape == source.type.shape:
                yield op.id, destination.id


@relation
def mapped_output(program: Program) -> Iterable[Row]:
    for op in program.named("linalg.map"):
        arguments = [value for region in op.regions for block in region.blocks[:1] for value in block.arguments]
        if arguments and len(arguments) == len(op.operands) and arguments[-1].uses:
            yield (op.operands[-1].id,)
