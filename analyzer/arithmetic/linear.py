"""Linear forms: sums of unknowns with constant factors."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from whycopy.frontend import attributes
from whycopy.frontend.affine_map import Operator
from whycopy.frontend.ir import UNFAMILIAR, Use, Value
from whycopy.frontend.literals import signed

# With less than these, index arithmetic on values of 32 bits stays within 64.
_LARGEST_FACTOR = 2**31
_LARGEST_OFFSET = 2**48
_SECOND_IS_DESTINATION = (
    *("tensor.insert", "tensor.insert_slice", "vector.transfer_write", "linalg.pack", "linalg.unpack"),
    "bufferization.materialize_in_destination",
)


class Linear(NamedTuple):
    constant: int
    terms: frozenset[tuple[Hashable, int]] = frozenset()
    """Each unknown with its factor."""

    def plus(self, other: Linear, factor: int = 1) -> Linear:
        if not other.terms:
            return Linear(self.constant + other.constant * factor, self.terms)
        terms = dict(self.terms)
        for unknown, scale in other.terms:
            terms[unknown] = terms.get(unknown, 0) + scale * factor
        return Linear(self.constant + other.constant * factor, frozenset(term for term in terms.items() if term[1]))

    def times(self, other: Linear) -> Linear | None:
        if self.terms and other.terms:
            return None
        return ZERO.plus(other, self.constant) if other.terms else ZERO.plus(self, other.constant)


ZERO, ONE = Linear(0), Linear(1)


def unknown(name: Hashable) -> Linear:
    return Linear(0, frozenset({(name, 1)}))


def combine(operator: Operator, left: Linear, right: Linear, floor: Callable[[Linear, int], Linear]) -> Linear | None:
    """None for what Presburger arithmetic cannot express. `floor` divides by a positive constant."""
    if operator in ("+", "-"):
        return left.plus(right, 1 if operator == "+" else -1)
    if operator == "*":
        return left.times(right)
    if right.terms or right.constant <= 0:
        return None
    if operator == "ceildiv":
        return floor(left.plus(Linear(right.constant - 1)), right.constant)
    quotient = floor(left, right.constant)
    return left.plus(quotient, -right.constant) if operator == "mod" else quotient


def without_overflow(form: Linear) -> Linear | None:
    """A constant wraps as an `index` does. A form that is large enough to wrap in a real run gives None."""
    if not form.terms:
        return Linear(signed(form.constant, 64))
    is_small = abs(form.constant) < _LARGEST_OFFSET and all(abs(factor) < _LARGEST_FACTOR for _, factor in form.terms)
    return form if is_small else None


def constant_of(entry: int | Use) -> int | None:
    """The signed integer that `entry` is literally, or through a constant operation."""
    if isinstance(entry, int):
        return None if entry == attributes.DYNAMIC else entry
    producer = entry.value.producer
    if producer is None or producer.name not in ("arith.constant", "index.constant"):
        return None
    written, width = attributes.integer(producer, "value"), entry.value.type.integer_width
    return None if written is None or width is None or width > 64 else signed(written, width)


def tied_operand(value: Value) -> Use | None:
    """The destination of a result, or the init of a loop's result or argument. An `scf.for` may change the sizes."""
    op = value.producer or value.block.region.op
    if op is None or not op.results or op.name.endswith(UNFAMILIAR):
        return None
    if op.name in ("scf.for", "scf.forall"):
        count = len(op.results if value.producer else value.block.arguments)
        position = len(op.operands) - count + value.index
    elif value.producer is None:
        return None
    elif op.name in _SECOND_IS_DESTINATION:
        position = 1
    elif op.name.startswith("linalg."):
        position = len(op.operands) - len(op.results) + value.index
    else:
        position = 0 if op.name == "tensor.cast" else -1
    return op.operands[position] if 0 <= position < len(op.operands) else None
