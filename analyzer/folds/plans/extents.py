"""The sizes of a tensor, from values that are defined as early as possible, so that they are known before it is."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from whycopy.arithmetic.linear import tied_operand
from whycopy.frontend import attributes
from whycopy.frontend.editor.builder import Builder
from whycopy.frontend.editor.printer import Index
from whycopy.frontend.ir import Operation, Use, Value

# How many writes and collapses a size is followed through, which keeps all plans together linear.
_FARTHEST = 32


class Dimension(NamedTuple):
    tensor: Value
    position: int


Factor = int | Value | Dimension


def extents(tensor: Value) -> list[list[Factor]]:
    """For each dimension, the factors of its size."""
    return [_factors(tensor, position, _FARTHEST) for position in range(len(tensor.type.shape or ()))]


def _factors(tensor: Value, position: int, budget: int) -> list[Factor]:
    assert tensor.type.shape is not None
    op = tensor.producer
    if (size := tensor.type.shape[position]) is not None:
        return [size]
    if op is None or not budget:
        return [Dimension(tensor, position)]
    stated = _expanded_sizes(op) if op.name == "tensor.expand_shape" else stated_sizes(op)
    if len(stated) == tensor.type.shape.count(None):
        return [stated[tensor.type.shape[:position].count(None)]]
    if op.name == "tensor.collapse_shape" and (groups := attributes.reassociation(op)):
        return [factor for each in groups[position] for factor in _factors(op.operands[0].value, each, budget - 1)]
    # Only an `scf.for` may give a result of other sizes than its destination.
    if (op.name.startswith("linalg.") or op.name == "scf.forall") and (destination := tied_operand(tensor)):
        return _factors(destination.value, position, budget - 1)
    return [Dimension(tensor, position)]


def stated_sizes(op: Operation) -> list[Value]:
    """The dynamic sizes of a new buffer or a slice, as far as its operands name them."""
    entries: list[int | Use] = []
    if op.name == "tensor.empty":
        entries += op.operands
    elif op.name == "bufferization.alloc_tensor":
        entries += next(iter(attributes.segments(op)), [])
    elif op.name == "tensor.extract_slice":
        entries += attributes.slice_lists(op)[1]
    return [entry.value for entry in entries if isinstance(entry, Use)]


def _expanded_sizes(op: Operation) -> list[Value]:
    return [entry.value for entry in attributes.mixed(op, ("static_output_shape",), 1)[0] if isinstance(entry, Use)]


def extent_inputs(tensor: Value) -> list[Value]:
    factors = (factor for each in extents(tensor) for factor in each if not isinstance(factor, int))
    return [factor.tensor if isinstance(factor, Dimension) else factor for factor in factors]


def build_extents(builder: Builder, tensor: Value) -> list[Index]:
    """Static where the type of `tensor` is, and only there."""

    def built(factor: Factor) -> Index:
        return builder.size(*factor) if isinstance(factor, Dimension) else factor

    return builder.typed_sizes([reduce(builder.product, map(built, each)) for each in extents(tensor)], tensor.type)
