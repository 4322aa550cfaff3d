"""Memref values, and what their types and the functions around them declare."""

import re
from collections.abc import Iterable

from whycopy.frontend import attributes, literals
from whycopy.frontend.facts.calls import attributed_arguments, callees, private_functions
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Chunk, Value
from whycopy.frontend.program import Program
from whycopy.frontend.types import Type

_STRIDES = re.compile(r"strided ?< ?(\[[^]]*\])")


def _memrefs(program: Program) -> list[Value]:
    arguments = (value for block in program.blocks for value in block.arguments)
    results = (value for op in program.operations for value in op.results)
    return [value for values in (arguments, results) for value in values if value.type.kind == "memref"]


def _is_one_to_one(type: Type) -> bool:
    """Whether there is no layout, or each static stride steps over all that the smaller ones reach."""
    if type.shape is None:
        return False
    if not type.layout:
        return True
    layout = _STRIDES.match(type.layout)
    if not layout or (listed := literals.integers(layout[1])) is None:
        return False
    strides = [abs(stride) for stride in listed]
    reach: float = 0
    for stride, size in sorted(zip(strides, type.shape, strict=False), key=lambda dimension: dimension[0]):
        if size != 1 and stride <= reach:
            return False
        reach += float("inf") if size is None else stride * (size - 1)
    return len(strides) == len(type.shape)


@relation
def memref_value(program: Program) -> Iterable[Row]:
    return ((value.id,) for value in program.derived(_memrefs))


@relation
def memref_use(program: Program) -> Iterable[Row]:
    return ((use.id, use.op.id, use.index, value.id) for value in program.derived(_memrefs) for use in value.uses)


@relation
def memref_input(program: Program) -> Iterable[Row]:
    for op in program.named(*(name for name in program.operation_names if name.startswith("linalg."))):
        if len(groups := attributes.segments(op)) == 2:
            yield from ((use.id,) for use in groups[0] if use.value.type.kind == "memref")


@relation
def one_to_one_layout(program: Program) -> Iterable[Row]:
    return ((value.id,) for value in program.derived(_memrefs) if _is_one_to_one(value.type))


@relation
def nonzero_strides(program: Program) -> Iterable[Row]:
    for op in program.named("memref.subview"):
        if not {0, attributes.DYNAMIC} & set(attributes.integers(op, "static_strides")):
            yield (op.id,)


@relation
def global_memref(program: Program) -> Iterable[Row]:
    first: dict[tuple[Chunk, str], int] = {}
    for op in program.named("memref.get_global"):
        key = program.chunk_of(op.id), attributes.symbol(op, "name")
        yield from ((value.id, first.setdefault(key, value.id)) for value in op.results)


@relation
def noalias_argument(program: Program) -> Iterable[Row]:
    return ((op.id, index) for op, index, entries in program.derived(attributed_arguments) if "llvm.noalias" in entries)


@relation
def only_called_directly(program: Program) -> Iterable[Row]:
    called = {callee for _, callee in program.derived(callees).values()}
    return ((function.id,) for function in program.derived(private_functions) if function in called)
