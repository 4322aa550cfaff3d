"""Formulas over linear terms in isl's notation, and isl's verdict on them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from whycopy.arithmetic.linear import ONE, Linear

if TYPE_CHECKING:
    import islpy

Condition = str
"""A formula in isl's notation, over the variables of one question."""

# Past this limit a question is not proven, so no question takes long.
_MOST_STEPS = 400_000


def at_most(left: Linear, right: Linear) -> Condition:
    return f"{spelled(right.plus(left, -1))} >= 0"


def less(left: Linear, right: Linear) -> Condition:
    return at_most(left.plus(ONE), right)


def equal(left: Linear, right: Linear) -> Condition:
    return f"{spelled(right.plus(left, -1))} = 0"


def all_of(*conditions: Condition) -> Condition:
    return f"({' and '.join(conditions)})" if conditions else "0 = 0"


def any_of(*conditions: Condition) -> Condition:
    return f"({' or '.join(conditions)})" if conditions else "0 = 1"


def same(left: Sequence[Linear], right: Sequence[Linear]) -> Condition:
    return all_of(*map(equal, left, right))


def is_quotient(quotient: Linear, dividend: Linear, divisor: int) -> Condition:
    return f"{spelled(quotient)} = floor(({spelled(dividend)})/{divisor})"


def is_extreme(extreme: Linear, terms: Sequence[Linear], *, least: bool) -> Condition:
    return f"{spelled(extreme)} = {'min' if least else 'max'}({', '.join(map(spelled, terms))})"


def spelled(term: Linear) -> str:
    products = sorted(f" {'-' if factor < 0 else '+'} {abs(factor)}*{name}" for name, factor in term.terms)
    return str(term.constant) + "".join(products)


def mentions(condition: Condition, term: Linear) -> bool:
    return any(re.search(rf"\b{name}\b", condition) for name, _ in term.terms)


def is_impossible(names: Iterable[str], condition: Condition) -> bool:
    """Whether provably no integers satisfy the condition."""
    return _is_subset(_set(names, condition), None)


def implies(names: Sequence[str], given: Condition, wanted: Condition) -> bool:
    """Whether provably all integers that satisfy `given` satisfy `wanted`."""
    return _is_subset(_set(names, given), _set(names, wanted))


def _set(names: Iterable[str], condition: Condition) -> str:
    return f"{{ [{', '.join(names)}] : {condition} }}"


@cache
def _context() -> islpy.Context:
    import islpy

    context = islpy.Context()
    context.set_max_operations(_MOST_STEPS)
    return context


@lru_cache(maxsize=16384)
def _is_subset(subset: str, superset: str | None) -> bool:
    """None stands for the empty set."""
    import islpy

    context = _context()
    context.reset_operations()
    try:
        found = islpy.Set.read_from_str(context, subset)
        if superset is None:
            return bool(found.is_empty())
        return bool(found.is_subset(islpy.Set.read_from_str(context, superset)))
    except islpy.Error:
        return False
