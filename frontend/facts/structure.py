"""Operations, their nesting, and the uses and definitions of values."""

import re
from collections.abc import Iterable, Iterator

from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Value
from whycopy.frontend.program import Program

_PLAIN_NAME = re.compile(r"[A-Za-z0-9_.$-]{1,200}")
_FLAGS = {
    "tensor.pad": ("nofold",),
    "bufferization.to_tensor": ("restrict", "writable"),
    "bufferization.to_buffer": ("read_only",),
    "bufferization.to_memref": ("read_only",),
}


def _plain_names(program: Program) -> dict[str, str]:
    # A generic operation may be called anything, and fact files have no escapes.
    return {name: name if _PLAIN_NAME.fullmatch(name) else "?" for name in program.operation_names}


def _values(program: Program) -> Iterator[Value]:
    for block in program.blocks:
        yield from block.arguments
    for op in program.operations:
        yield from op.results


def tensors(program: Program) -> list[Value]:
    return [value for value in _values(program) if value.type.kind == "tensor"]


def _type_numbers(values: Iterable[Value]) -> Iterator[Row]:
    numbers: dict[str, int] = {}
    return ((value.id, numbers.setdefault(value.type.text, len(numbers))) for value in values)


@relation
def operation(program: Program) -> Iterable[Row]:
    names = _plain_names(program)
    return ((op.id, names[op.name], op.block.id, op.last) for op in program.operations)


@relation
def dialect(program: Program) -> Iterable[Row]:
    return {(name, name.partition(".")[0]) for name in _plain_names(program).values()}


@relation
def takes_memref(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.operations if any(use.value.type.kind == "memref" for use in op.operands))


@relation
def guessed(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.operations if op.form == "guessed")


@relation
def flag(program: Program) -> Iterable[Row]:
    return ((op.id, name) for op in program.named(*_FLAGS) for name in _FLAGS[op.name] if name in op.attributes)


@relation
def region(program: Program) -> Iterable[Row]:
    for op in program.operations:
        for index, nested in enumerate(op.regions):
            yield nested.id, op.id, index, nested.last


@relation
def block(program: Program) -> Iterable[Row]:
    return ((block.id, block.region.id, block.last) for block in program.blocks)


@relation
def operand(program: Program) -> Iterable[Row]:
    return ((use.id, op.id, use.index, use.value.id) for op in program.operations for use in op.operands)


@relation
def result(program: Program) -> Iterable[Row]:
    return ((value.id, op.id, value.index) for op in program.operations for value in op.results)


@relation
def argument(program: Program) -> Iterable[Row]:
    return ((value.id, block.id, value.index) for block in program.blocks for value in block.arguments)


@relation
def unused_argument(program: Program) -> Iterable[Row]:
    return ((block.id, value.index) for block in program.blocks for value in block.arguments if not value.uses)


@relation
def tensor_use(program: Program) -> Iterable[Row]:
    return ((use.id, use.op.id, use.index, use.value.id) for use in program.tensor_uses)


@relation
def tensor_result(program: Program) -> Iterable[Row]:
    return ((value.id, value.owner.id, value.index) for value in program.derived(tensors) if value.producer)


@relation
def tensor_argument(program: Program) -> Iterable[Row]:
    return ((value.id, value.owner.id, value.index) for value in program.derived(tensors) if not value.producer)


@relation
def tensor_type(program: Program) -> Iterable[Row]:
    return _type_numbers(program.derived(tensors))


@relation
def dynamic_shape(program: Program) -> Iterable[Row]:
    return ((value.id,) for value in program.derived(tensors) if value.type.static_shape is None)
