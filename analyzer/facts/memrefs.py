"""Memref values, and what their types and the functions around them declare."""

import re
from collections import Counter
from collections.abc import Iterable

from whycopy.frontend import attributes
from whycopy.frontend.facts.calls import callees
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Chunk, Value
from whycopy.frontend.program import Program
from whycopy.frontend.types import Type, split_commas

_SYMBOL = re.compile(r'@("(?:[^"\\]++|\\.)*+"|[\w$.]++)|"(?:[^"\\]++|\\.)*+"|//[^\n]*+')
_MEMORY_SPACE = re.compile(r'[\d"]|#gpu\.address_space<')
_STRIDES = re.compile(r"strided<\[([-\d,]*)\]")


def _memrefs(program: Program) -> list[Value]:
    arguments = (value for block in program.blocks for value in block.arguments)
    results = (value for op in program.operations for value in op.results)
    return [value for values in (arguments, results) for value in values if value.type.kind == "memref"]


def _symbol_mentions(chunk: Chunk) -> Counter[str]:
    # Unknown custom syntax may name a function anywhere, so this looks at the text and not at attributes.
    found = _SYMBOL.findall(chunk.source.text, chunk.body.start, chunk.body.end)
    return Counter(name.strip('"') for name in found if name)


def _is_one_to_one(type: Type) -> bool:
    """Whether there is no layout, or each static stride steps over all that the smaller ones reach."""
    if type.shape is None:
        return False
    _, *parameters = split_commas(type.text.removeprefix("memref<")[:-1])
    if not parameters or _MEMORY_SPACE.match(parameters[0]):
        return True
    layout = _STRIDES.match(parameters[0])
    if not layout:
        return False
    strides = [abs(int(stride)) for stride in re.findall(r"\d+", layout[1])]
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
    for function in program.named("func.func"):
        listed = attributes.text(function, "arg_attrs")
        if "llvm.noalias" in listed:
            entries = enumerate(map(attributes.dictionary, attributes.elements(listed)))
            yield from ((function.id, index) for index, names in entries if "llvm.noalias" in names)


@relation
def only_called_directly(program: Program) -> Iterable[Row]:
    functions = [(op, program.chunk_of(op.id), attributes.symbol(op, "sym_name")) for op in program.named("func.func")]
    private = [each for each in functions if attributes.symbol(each[0], "sym_visibility") == "private"]
    others = {chunk: _symbol_mentions(chunk) for chunk in {chunk for _, chunk, _ in private}}
    calls = Counter(callee for _, callee in program.derived(callees).values())
    for function, chunk, name in functions:
        if chunk in others:
            others[chunk][name] -= calls[function] + (function.form == "custom")
    for function, chunk, name in private:
        if calls[function] and not others[chunk][name] and "llvm.emit_c_interface" not in function.attributes:
            yield (function.id,)
