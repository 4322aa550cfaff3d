"""The names, types, attributes and sizes that users' own checks ask about."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from whycopy.arithmetic import loops
from whycopy.datalog.rules import LARGEST_NUMBER
from whycopy.datalog.symbols import to_symbol
from whycopy.facts.roles import Roles
from whycopy.frontend import attributes, literals
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Attribute, Operation, Value
from whycopy.frontend.program import Program

# Keeps the weights of a network out of the engines.
_LONGEST_TEXT = 1000


def _symbol(attribute: Attribute) -> str:
    """A string stands for its contents, and anything else for its spelling."""
    text = attribute if isinstance(attribute, str) else f"array<i64: {', '.join(map(str, attribute))}>"
    string = literals.string(text)
    return to_symbol((text if string is None else string)[:_LONGEST_TEXT])


def _values(program: Program) -> list[Value]:
    arguments = (argument for block in program.blocks for argument in block.arguments)
    return [*arguments, *(result for op in program.operations for result in op.results)]


def _tensors(program: Program) -> Iterator[Value]:
    return (value for value in program.derived(_values) if value.type.kind == "tensor")


@relation
def value_name(program: Program) -> Iterable[Row]:
    return ((value.id, _symbol(value.name)) for value in program.derived(_values))


@relation
def value_type(program: Program) -> Iterable[Row]:
    return ((value.id, _symbol(value.type.text)) for value in program.derived(_values) if value.type.text != "?")


@relation
def element_type(program: Program) -> Iterable[Row]:
    return ((value.id, _symbol(value.type.element)) for value in program.derived(_values) if value.type.element)


@relation
def tensor_rank(program: Program) -> Iterable[Row]:
    return ((value.id, len(value.type.shape)) for value in _tensors(program) if value.type.shape is not None)


@relation
def tensor_size(program: Program) -> Iterable[Row]:
    for value in _tensors(program):
        sizes = enumerate(value.type.shape or ())
        yield from ((value.id, dimension, min(size, LARGEST_NUMBER)) for dimension, size in sizes if size is not None)


@relation
def tensor_bytes(program: Program) -> Iterable[Row]:
    sizes = ((value.id, value.type.bytes) for value in _tensors(program))
    return ((value, min(size, LARGEST_NUMBER)) for value, size in sizes if size is not None)


@relation
def element_count(program: Program) -> Iterable[Row]:
    shapes = ((value.id, value.type.static_shape) for value in _tensors(program))
    return ((value, min(math.prod(shape), LARGEST_NUMBER)) for value, shape in shapes if shape is not None)


@relation
def attribute(program: Program) -> Iterable[Row]:
    for op in program.operations:
        yield from ((op.id, _symbol(name), _symbol(value)) for name, value in op.attributes.items() if name != "outs")


@relation
def integer_attribute(program: Program) -> Iterable[Row]:
    for op in program.operations:
        numbers = ((name, attributes.integer(op, name)) for name in op.attributes)
        for name, number in numbers:
            if number is not None and abs(number) <= LARGEST_NUMBER:
                yield op.id, _symbol(name), number


def _listed_attributes(program: Program, listing: str) -> Iterator[Row]:
    for op in (op for op in program.operations if listing in op.attributes):
        for index, entries in enumerate(attributes.elements(attributes.text(op, listing))):
            named = attributes.dictionary(entries).items()
            yield from ((op.id, index, _symbol(name), _symbol(text)) for name, text in named)


@relation
def argument_attribute(program: Program) -> Iterable[Row]:
    return _listed_attributes(program, "arg_attrs")


@relation
def result_attribute(program: Program) -> Iterable[Row]:
    return _listed_attributes(program, "res_attrs")


def _visibility(op: Operation) -> str:
    return _symbol(attributes.text(op, "sym_visibility")) or "public"


@relation
def defines_symbol(program: Program) -> Iterable[Row]:
    named = (op for op in program.operations if "sym_name" in op.attributes)
    return ((op.id, _symbol(attributes.text(op, "sym_name").removeprefix("@")), _visibility(op)) for op in named)


@relation
def named_like_function(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.derived(Roles).functions if op.name.endswith(".func"))


@relation
def trip_count(program: Program) -> Iterable[Row]:
    counts = ((op.id, loops.trip_count(op)) for op in program.operations if op.regions)
    return ((loop, min(trips, LARGEST_NUMBER)) for loop, trips in counts if trips is not None)
