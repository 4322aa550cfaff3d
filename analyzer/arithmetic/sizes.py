"""The sizes of an operation's result, from its operands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Protocol

from whycopy.arithmetic.linear import ONE, Linear, tied_operand
from whycopy.frontend import attributes
from whycopy.frontend.ir import Operation, Use, Value

Sizes = Sequence[Linear | None] | None
"""One form for each dimension. None, for all or for one, where the operation does not tell."""

# How far a collapse looks back, through destinations, for the expansion that it undoes.
_FARTHEST_EXPANSION = 16


class Known(Protocol):
    def of(self, entry: int | Use) -> Linear: ...
    def sizes(self, shaped: Value) -> list[Linear] | None: ...


def knows(name: str) -> bool:
    return name in _RULES or name in _QUERIES or name in _UPDATES or name.startswith("linalg.")


def of_result(known: Known, op: Operation, result: Value) -> Sizes:
    if op.form == "guessed" or not op.operands:
        return None
    if rule := _RULES.get(op.name):
        return rule(known, op, result)
    if op.name.startswith(("arith.", "math.")):
        return _as_source(known, op, result)
    destination = tied_operand(result)
    return known.sizes(destination.value) if destination else None


def _as_source(known: Known, op: Operation, result: Value) -> Sizes:
    return known.sizes(op.operands[0].value)


def _listed(known: Known, entries: Sequence[int | Use], result: Value) -> Sizes:
    """The operands among `entries` give the dynamic sizes, in order."""
    given, shape = [known.of(entry) for entry in entries if isinstance(entry, Use)], result.type.shape or ()
    return [given.pop(0) if size is None else None for size in shape] if len(given) == shape.count(None) else None


def _from_operands(known: Known, op: Operation, result: Value) -> Sizes:
    return _listed(known, op.operands[op.name == "tensor.splat" :], result)


def _allocated(known: Known, op: Operation, result: Value) -> Sizes:
    given, *others = attributes.segments(op) or [[]]
    if op.name == "bufferization.alloc_tensor" and others and others[0]:
        return known.sizes(others[0][0].value)
    return _listed(known, given, result)


def _sliced(known: Known, op: Operation, result: Value) -> Sizes:
    return _listed(known, attributes.slice_lists(op)[1], result)


def _padded(known: Known, op: Operation, result: Value) -> Sizes:
    source, (low, high) = _as_source(known, op, result), attributes.mixed(op, ("static_low", "static_high"), 1)
    sides = zip(source or (), low, high, strict=False)
    return [size and size.plus(known.of(before)).plus(known.of(after)) for size, before, after in sides]


def _concatenated(known: Known, op: Operation, result: Value) -> Sizes:
    axis, pieces = attributes.integer(op, "dim"), [known.sizes(use.value) or [] for use in op.operands]
    columns = enumerate(zip(*pieces, strict=False))
    return None if axis is None else [reduce(Linear.plus, each) if at == axis else each[0] for at, each in columns]


def _expanded(known: Known, op: Operation, result: Value) -> Sizes:
    source, groups = known.sizes(op.operands[0].value), attributes.reassociation(op)
    if source is None or groups is None or len(source) != len(groups):
        return None
    stated = dict(enumerate(map(known.of, attributes.mixed(op, ("static_output_shape",), 1)[0])))
    shape = dict(enumerate(result.type.shape or ()))
    # Beside dimensions of size 1, a dimension keeps the size of its source.
    return [
        size if all(shape.get(other) == 1 for other in group if other != dimension) else stated.get(dimension)
        for size, group in zip(source, groups, strict=True)
        for dimension in group
    ]


def _collapsed(known: Known, op: Operation, result: Value) -> Sizes:
    expanded, groups = op.operands[0].value, attributes.reassociation(op)
    source = known.sizes(expanded)
    if source is None or groups is None or [each for group in groups for each in group] != list(range(len(source))):
        return None
    for _ in range(_FARTHEST_EXPANSION):
        producer = expanded.producer
        if producer and producer.name.endswith(".expand_shape") and attributes.reassociation(producer) == groups:
            return known.sizes(producer.operands[0].value) if producer.operands else None
        if (
            not producer
            or (producer.regions and producer.name.startswith("scf."))
            or not (tied := tied_operand(expanded))
        ):
            break
        expanded = tied.value
    return [_product([source[dimension] for dimension in group]) for group in groups]


def _product(factors: Sequence[Linear]) -> Linear | None:
    product: Linear | None = ONE
    for factor in factors:
        product = product and product.times(factor)
    return product


_QUERIES = ("tensor.dim", "tensor.rank", "memref.dim", "memref.rank")
_UPDATES = ("tensor.insert", "tensor.insert_slice", "vector.transfer_write", "bufferization.materialize_in_destination")
_RULES: dict[str, Callable[[Known, Operation, Value], Sizes]] = {
    **dict.fromkeys(("tensor.cast", "tensor.bitcast", "memref.cast", "memref.memory_space_cast"), _as_source),
    **dict.fromkeys(("bufferization.to_tensor", "bufferization.to_buffer", "bufferization.to_memref"), _as_source),
    **dict.fromkeys(("tensor.empty", "tensor.splat", "tensor.generate"), _from_operands),
    **dict.fromkeys(("bufferization.alloc_tensor", "memref.alloc", "memref.alloca"), _allocated),
    **dict.fromkeys(("tensor.extract_slice", "memref.subview"), _sliced),
    **dict.fromkeys(("tensor.expand_shape", "memref.expand_shape"), _expanded),
    **dict.fromkeys(("tensor.collapse_shape", "memref.collapse_shape"), _collapsed),
    "tensor.pad": _padded,
    "tensor.concat": _concatenated,
}
