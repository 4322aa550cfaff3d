"""The terms that clingo lacks, and the arithmetic of users' rules, which its own would let wrap around."""

from __future__ import annotations

from clingo import Number, String, Symbol

from whycopy.datalog.engine import EngineError
from whycopy.datalog.rules import LARGEST_NUMBER
from whycopy.datalog.symbols import to_text


def _in_range(place: Symbol, result: int) -> Symbol:
    if not -LARGEST_NUMBER - 1 <= result <= LARGEST_NUMBER:
        raise EngineError(f"{to_text(place.string)}: this comes to {result}, which is past the 32 bits of a `number`")
    return Number(result)


def _quotient(dividend: int, divisor: int) -> int:
    """Rounded towards zero."""
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


class Functions:
    """The grounder calls the method `name` for the term `@name(...)`. An empty list means that it has no value."""

    def add(self, place: Symbol, left: Symbol, right: Symbol) -> Symbol:
        return _in_range(place, left.number + right.number)

    def subtract(self, place: Symbol, left: Symbol, right: Symbol) -> Symbol:
        return _in_range(place, left.number - right.number)

    def multiply(self, place: Symbol, left: Symbol, right: Symbol) -> Symbol:
        return _in_range(place, left.number * right.number)

    def divide(self, place: Symbol, left: Symbol, right: Symbol) -> list[Symbol]:
        return [_in_range(place, _quotient(left.number, right.number))] if right.number else []

    def remainder(self, place: Symbol, left: Symbol, right: Symbol) -> list[Symbol]:
        dividend, divisor = left.number, right.number
        return [_in_range(place, dividend - divisor * _quotient(dividend, divisor))] if divisor else []

    def total(self, place: Symbol, high: Symbol, middle: Symbol, low: Symbol) -> Symbol:
        return _in_range(place, (high.number << 20) + (middle.number << 10) + low.number)

    def minimum(self, left: Symbol, right: Symbol) -> Symbol:
        return min(left, right)

    def maximum(self, left: Symbol, right: Symbol) -> Symbol:
        return max(left, right)

    def concatenation(self, *parts: Symbol) -> Symbol:
        return String("".join(part.string for part in parts))

    def numeral(self, number: Symbol) -> Symbol:
        return String(str(number.number))

    def contains(self, part: Symbol, whole: Symbol) -> Symbol:
        return Number(int(part.string in whole.string))
