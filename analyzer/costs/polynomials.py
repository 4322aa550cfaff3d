"""Sizes as polynomials in what the types leave open, and their sums over the iterations of loops."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

Interval = tuple[int, int]
TIMES = " \N{MULTIPLICATION SIGN} "
# Tiles need a few dozen steps however many trips their loops have. A size that differs on every trip needs one each.
_MOST_STEPS = 20_000


@dataclass(frozen=True, slots=True)
class Induction:
    """The induction variable of the loop at this depth of a nest."""

    depth: int
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Call:
    """One of `FUNCTIONS`, of induction variables and constants alone."""

    function: str
    left: Polynomial
    right: Polynomial

    def __str__(self) -> str:
        return f"{self.function}({self.left}, {self.right})"


Atom = str | Induction | Call
"""A string names a value that only the run time knows."""
Monomial = tuple[Atom, ...]


@dataclass(frozen=True, slots=True)
class Polynomial:
    terms: frozenset[tuple[Monomial, int]]
    """Each product of atoms with its factor, which is never 0."""

    @staticmethod
    def of(value: int | Atom) -> Polynomial:
        return _collected([((), value) if isinstance(value, int) else ((value,), 1)])

    @staticmethod
    def sum(parts: Iterable[Polynomial]) -> Polynomial:
        return _collected(term for part in parts for term in part.terms)

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial.sum((self, other))

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + other * Polynomial.of(-1)

    def __mul__(self, other: Polynomial) -> Polynomial:
        return _collected(
            (tuple(sorted(one + two, key=str)), first * second)
            for one, first in self.terms
            for two, second in other.terms
        )

    @property
    def constant(self) -> int | None:
        return None if any(atoms for atoms, _ in self.terms) else sum(factor for _, factor in self.terms)

    def atoms(self) -> Iterator[Atom]:
        """At any depth, and as often as they occur."""
        for atom in (atom for atoms, _ in self.terms for atom in atoms):
            yield atom
            if isinstance(atom, Call):
                yield from atom.left.atoms()
                yield from atom.right.atoms()

    @property
    def has_unknowns(self) -> bool:
        return any(isinstance(atom, str) for atom in self.atoms())

    @property
    def depths(self) -> set[int]:
        return {atom.depth for atom in self.atoms() if isinstance(atom, Induction)}

    def bounds(self, inductions: Sequence[Interval]) -> Interval:
        """The least and the greatest value, or wider; exact where each induction variable has one value."""
        least = most = 0
        for atoms, factor in self.terms:
            product = factor, factor
            for atom in atoms:
                assert not isinstance(atom, str)
                if isinstance(atom, Induction):
                    each = inductions[atom.depth]
                else:
                    each = FUNCTIONS[atom.function](atom.left.bounds(inductions), atom.right.bounds(inductions))
                corners = [one * other for one in product for other in each]
                product = min(corners), max(corners)
            least, most = least + product[0], most + product[1]
        return least, most

    def __str__(self) -> str:
        terms = sorted((factor < 0, -len(atoms), list(map(str, atoms)), abs(factor)) for atoms, factor in self.terms)
        text = "".join(
            (" - " if negative else " + ") + TIMES.join([f"{factor:,}"] * (factor != 1 or not names) + names)
            for negative, _, names, factor in terms
        )
        return text.removeprefix(" + ").strip() or "0"

    def in_bytes(self) -> str:
        """With the common factor first, as the number of bytes."""
        common = math.gcd(*(factor for _, factor in self.terms))
        rest = _collected((atoms, factor // common) for atoms, factor in self.terms)
        if rest.constant is not None:
            return f"{common * rest.constant:,} B"
        return f"{common:,} B{TIMES}{f'({rest})' if len(rest.terms) > 1 else rest}"


def _collected(terms: Iterable[tuple[Monomial, int]]) -> Polynomial:
    factors: dict[Monomial, int] = defaultdict(int)
    for atoms, factor in terms:
        factors[atoms] += factor
    return Polynomial(frozenset(term for term in factors.items() if term[1]))


def _remainder(dividend: Interval, divisor: Interval) -> Interval:
    (low, high), by = dividend, divisor[0]
    return (low % by, high % by) if low // by == high // by else (0, by - 1)


DIVISIONS = ("floordiv", "ceildiv", "mod")
"""Their right side must be a positive constant."""
FUNCTIONS: dict[str, Callable[[Interval, Interval], Interval]] = {
    "min": lambda left, right: (min(left[0], right[0]), min(left[1], right[1])),
    "max": lambda left, right: (max(left[0], right[0]), max(left[1], right[1])),
    "less": lambda left, right: (int(left[1] < right[0]), int(left[0] < right[1])),
    "floordiv": lambda left, right: (left[0] // right[0], left[1] // right[0]),
    "ceildiv": lambda left, right: (-(-left[0] // right[0]), -(-left[1] // right[0])),
    "mod": _remainder,
}


def combine(operator: str, left: Polynomial, right: Polynomial) -> Polynomial | None:
    """None if the result is no polynomial, and depends on more than induction variables."""
    if operator in ("+", "-", "*"):
        return left + right if operator == "+" else left - right if operator == "-" else left * right
    first, second = left.constant, right.constant
    if operator in DIVISIONS:
        if second is None or second <= 0:
            return None
        if all(factor % second == 0 for _, factor in left.terms):
            return _collected((atoms, 0 if operator == "mod" else factor // second) for atoms, factor in left.terms)
    elif (difference := (left - right).constant) is not None:
        if operator == "less":
            return Polynomial.of(int(difference < 0))
        return left if (difference < 0) == (operator == "min") else right
    if first is not None and second is not None:
        return Polynomial.of(FUNCTIONS[operator]((first, first), (second, second))[0])
    return None if left.has_unknowns or right.has_unknowns else Polynomial.of(Call(operator, left, right))


class Range(NamedTuple):
    """The values of an induction variable, which may depend on those of the loops around it."""

    lower: Polynomial
    upper: Polynomial
    step: int


class Sum(NamedTuple):
    largest: int
    total: int


class _TooLong(Exception):
    pass


@lru_cache(maxsize=4096)
def over_iterations(size: Polynomial, nest: tuple[Range, ...]) -> Sum | None:
    """Halves each loop's range until the size is the same on all of a part. None if that takes too long."""
    deciding = size.depths.union(*(bound.depths for each in nest for bound in each[:2]))
    steps = 0

    def inside(outer: tuple[Interval, ...]) -> Sum | None:
        """None if the answer is not the same for all values of the outer loops."""
        nonlocal steps
        if (steps := steps + 1) > _MOST_STEPS:
            raise _TooLong
        if len(outer) == len(nest):
            least, most = (max(bound, 0) for bound in size.bounds(outer))
            return Sum(most, most) if least == most else None
        loop = nest[len(outer)]
        # A loop from `%i` to `%i + 8` has the same trips for every `%i`.
        lower, (length, longest) = loop.lower.bounds(outer), (loop.upper - loop.lower).bounds(outer)
        trips = max(-(-length // loop.step), 0)
        if trips != max(-(-longest // loop.step), 0):
            return None
        largest = total = 0
        parts = [(0, trips - 1)] if trips else []
        while parts:
            first, last = parts.pop()
            if each := inside((*outer, (lower[0] + first * loop.step, lower[1] + last * loop.step))):
                largest, total = max(largest, each.largest), total + each.total * (last - first + 1)
            elif first == last or len(outer) not in deciding:
                return None
            else:
                parts += [(first, (first + last) // 2), ((first + last) // 2 + 1, last)]
        return Sum(largest, total)

    try:
        return inside(())
    except _TooLong:
        return None
