"""The direction of dependences between two loops over one range, by isl."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from whycopy.arithmetic.conditions import Condition, at_most, less, same
from whycopy.arithmetic.forms import Forms
from whycopy.arithmetic.iterations import Iteration, Question
from whycopy.arithmetic.linear import ZERO, Linear
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program
from whycopy.frontend.types import shaped_type

_MAPPED = ("affine.load", "affine.store", "affine.vector_load", "affine.vector_store")
_INDEXED = ("memref.load", "memref.store", "memref.atomic_rmw", "vector.load", "vector.store")
_VECTORS = ("affine.vector_load", "affine.vector_store", "vector.load", "vector.store")


class Access(NamedTuple):
    use: Use
    """The memref operand."""
    loop: Operation
    writes: bool


def conflicting_pairs(
    program: Program, early: Sequence[Access], late: Sequence[Access]
) -> Iterator[tuple[Access, Access]]:
    """Each access of `early` with each of `late`, where one writes. Repeats of an access count once."""
    forms = program.derived(Forms)

    def distinct(accesses: Sequence[Access], *, writes: bool) -> list[Access]:
        return list({_signature(forms, each.use): each for each in accesses if each.writes == writes}.values())

    late_writes = distinct(late, writes=True)
    yield from product(distinct(early, writes=True), [*distinct(late, writes=False), *late_writes])
    yield from product(distinct(early, writes=False), late_writes)


def _signature(forms: Forms, use: Use) -> Hashable:
    op = use.op
    if op.name not in (*_MAPPED, *_INDEXED) or op.name in _VECTORS:
        return use
    return op.block, use.value, attributes.text(op, "map"), *map(forms.of, op.operands[use.index + 1 :])


def may_reverse(program: Program, early: Access, late: Access, views: Mapping[Value, Value]) -> bool:
    """Whether `late` may touch an element in an earlier iteration of its loop than `early` does in its own.

    `views` gives the source of each cast and subview, by which both accesses lead to one memref.
    """
    question, conditions, elements, counters = Question(program), list[Condition](), [], []
    for access in (early, late):
        iteration = question.iteration(access.use.op, access.loop)
        counters.append(iteration.counters[0])
        element, value = _subscripts(question, iteration, access.use, conditions), access.use.value
        # A callee may reinterpret a subview, and so reach all around it.
        while value in views and access.use.op.name != "func.call":
            if value.producer and value.producer.name == "memref.subview":
                element = _in_source(iteration, value.producer, element, conditions)
            value = views[value]
        elements.append(element)
    if elements[0] is not None and elements[1] is not None and len(elements[0]) == len(elements[1]):
        conditions.append(same(elements[0], elements[1]))
    return not question.never(less(counters[1], counters[0]), *conditions)


def _below(iteration: Iteration, size: Linear, conditions: list[Condition]) -> Linear:
    """Any index from zero up to `size`."""
    index = iteration.variable()
    conditions += [at_most(ZERO, index), less(index, size)]
    return index


def _subscripts(question: Question, iteration: Iteration, use: Use, conditions: list[Condition]) -> list[Linear] | None:
    """An element that the operation touches through `use`; None for any."""
    op, indices = use.op, use.op.operands[use.index + 1 :]
    if op.name in _MAPPED:
        element = iteration.apply(affine_map(attributes.text(op, "map")), indices)
    else:
        element = [iteration.term(index) for index in indices] if op.name in _INDEXED else None
    if element is None or op.name not in _VECTORS:
        return element
    vector = (op.results[0] if op.results else op.operands[0].value).type
    length = vector.static_shape[0] if vector.static_shape else 0
    if not element or vector != shaped_type("vector", [length], use.value.type.element_type):
        return None
    (*row, column), lanes = element, Linear(length)
    # A vector that runs past the end of its row goes on in the next.
    if not question.never(less(iteration.size(use.value, len(row)), column.plus(lanes))):
        return None
    return [*row, column.plus(_below(iteration, lanes, conditions))]


def _in_source(
    iteration: Iteration, subview: Operation, element: list[Linear] | None, conditions: list[Condition]
) -> list[Linear] | None:
    """The element of the subview's source that `element` of the subview is."""
    offsets, sizes, strides = attributes.slice_lists(subview)
    shape = subview.results[0].type.shape
    if shape is None or not len(offsets) == len(sizes) == len(strides):
        return None
    if element is None:
        positions = [_below(iteration, iteration.term(size), conditions) for size in sizes]
    elif len(element) != len(shape):
        return None
    elif len(shape) == len(sizes):
        positions = element
    else:
        # Only dimensions of size 1 can be dropped, and there the index is 0 whether they are or not.
        kept = [index for index, size in zip(element, shape, strict=True) if size != 1]
        if len(kept) != sum(size != 1 for size in sizes):
            return None
        positions = [ZERO if size == 1 else kept.pop(0) for size in sizes]
    moved = zip(offsets, positions, strides, strict=True)
    return [
        iteration.term(offset).plus(position, stride) if isinstance(stride, int) else iteration.variable()
        for offset, position, stride in moved
    ]
