"""What the operations on integers compute, as terms and facts of a question to isl.

A term is the signed number that a value's bits spell. Arithmetic wraps in every type but `index`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from whycopy.arithmetic.conditions import Condition, all_of, any_of, at_most, equal, is_extreme, less
from whycopy.arithmetic.forms import OPERATORS
from whycopy.arithmetic.linear import ZERO, Linear
from whycopy.frontend import attributes, literals
from whycopy.frontend.affine_map import AffineMap, Operator, affine_map
from whycopy.frontend.ir import Operation, Use

# These agree with the operator only where no operand is negative.
_ON_NATURALS: dict[str, Operator] = {
    **dict.fromkeys(("arith.divsi", "arith.divui", "index.divs", "index.divu"), "floordiv"),
    **dict.fromkeys(("arith.remsi", "arith.remui", "index.rems", "index.remu"), "mod"),
    **dict.fromkeys(("arith.ceildivui", "index.ceildivu"), "ceildiv"),
}
_MINIMA = ("affine.min", "arith.minsi", "arith.minui", "index.mins", "index.minu")
_MAXIMA = ("affine.max", "arith.maxsi", "arith.maxui", "index.maxs", "index.maxu")
_CASTS = (
    "arith.index_cast",
    "arith.index_castui",
    "arith.extsi",
    "arith.extui",
    "arith.trunci",
    "index.casts",
    "index.castu",
)
_COMPARISONS = ("arith.cmpi", "index.cmp")
# In the order of their numbers in generic form.
_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_RELATIONS: dict[str, Callable[[Linear, Linear], Condition]] = {
    "eq": equal,
    "ne": lambda left, right: any_of(less(left, right), less(right, left)),
    "lt": less,
    "le": at_most,
    "gt": lambda left, right: less(right, left),
    "ge": lambda left, right: at_most(right, left),
}
_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "le": "gt", "gt": "le"}
_TRUE = Linear(-1)


class Scope(Protocol):
    facts: list[Condition]
    exact: bool

    def variable(self) -> Linear: ...
    def term(self, entry: int | Use) -> Linear: ...
    def apply(self, map: AffineMap | None, operands: Sequence[Use]) -> list[Linear] | None: ...
    def combine(self, operator: Operator, left: Linear, right: Linear) -> Linear: ...
    def rules_out(self, condition: Condition) -> bool: ...


def result_of(scope: Scope, op: Operation) -> Linear | None:
    """None for an operation that is not understood."""
    widths = [value.type.integer_width or 0 for value in (*op.results, *(use.value for use in op.operands))]
    if len(op.results) != 1 or not op.operands or not all(0 < width <= 64 for width in widths):
        return None
    if op.name in ("affine.apply", "affine.min", "affine.max"):
        terms = scope.apply(affine_map(attributes.text(op, "map")), op.operands)
        return extreme(scope, terms, least=op.name in _MINIMA) if terms else None
    if op.name in _CASTS:
        (term,) = _operands(scope, op, op.operands[:1])
        keeps_all = widths[0] > widths[1] or (widths[0] == widths[1] and not _is_unsigned(op))
        return term if keeps_all else _wrapped(scope, term, widths[0])
    if op.name == "arith.select" and len(op.operands) == 3:
        condition, chosen, other = map(scope.term, op.operands)
        return _either(scope, (less(condition, ZERO), chosen), (at_most(ZERO, condition), other))
    if len(op.operands) != 2:
        return None
    if op.name in _COMPARISONS:
        return _compared(scope, op)
    if op.name in (*_MINIMA, *_MAXIMA):
        term = extreme(scope, _operands(scope, op, op.operands), least=op.name in _MINIMA)
        return _wrapped(scope, term, widths[0]) if _is_unsigned(op) else term
    if op.name in _ON_NATURALS:
        return _on_naturals(scope, _ON_NATURALS[op.name], *map(scope.term, op.operands))
    if op.name in OPERATORS:
        term = scope.combine(OPERATORS[op.name], *map(scope.term, op.operands))
        return term if op.results[0].type.text == "index" else _wrapped(scope, term, widths[0])
    return None


def fits(term: Linear, width: int) -> Condition:
    half = 1 << (width - 1)
    return all_of(at_most(Linear(-half), term), less(term, Linear(half)))


def extreme(scope: Scope, terms: Sequence[Linear], *, least: bool) -> Linear:
    if len(terms) == 1 or not any(term.terms for term in terms):
        return (min if least else max)(terms, key=lambda term: term.constant)
    result = scope.variable()
    scope.facts.append(is_extreme(result, terms, least=least))
    return result


def _is_unsigned(op: Operation) -> bool:
    return op.name.endswith(("ui", "u"))


def _operands(scope: Scope, op: Operation, uses: Sequence[Use]) -> list[Linear]:
    return [_unsigned(scope, use) if _is_unsigned(op) else scope.term(use) for use in uses]


def _unsigned(scope: Scope, use: Use) -> Linear:
    term, modulus = scope.term(use), Linear(1 << (use.value.type.integer_width or 64))
    if not term.terms:
        return Linear(term.constant % modulus.constant)
    if scope.rules_out(less(term, ZERO)):
        return term
    return _either(scope, (less(term, ZERO), term.plus(modulus)), (at_most(ZERO, term), term))


def _wrapped(scope: Scope, term: Linear, width: int) -> Linear:
    if not term.terms:
        return Linear(literals.signed(term.constant, width))
    half = 1 << (width - 1)
    if scope.rules_out(any_of(less(term, Linear(-half)), at_most(Linear(half), term))):
        return term
    result, turns = scope.variable(), scope.variable()
    scope.facts += [equal(result.plus(turns, 2 * half), term), fits(result, width)]
    return result


def _either(scope: Scope, *cases: tuple[Condition, Linear]) -> Linear:
    """Exactly one of the conditions must hold."""
    possible = [case for case in cases if not scope.rules_out(case[0])]
    if len(possible) == 1:
        return possible[0][1]
    result = scope.variable()
    scope.facts.append(any_of(*(all_of(condition, equal(result, term)) for condition, term in cases)))
    return result


def _compared(scope: Scope, op: Operation) -> Linear | None:
    written = attributes.text(op, "predicate" if op.name == "arith.cmpi" else "pred")
    number = literals.integer(written)
    predicate = (
        dict(enumerate(_PREDICATES)).get(number) if number is not None else literals.enumerator(written) or written
    )
    if predicate is None or predicate not in _PREDICATES:
        return None
    left, right = (_unsigned(scope, use) if predicate[0] == "u" else scope.term(use) for use in op.operands)
    holds, fails = (_RELATIONS[relation](left, right) for relation in (predicate[-2:], _OPPOSITES[predicate[-2:]]))
    return _either(scope, (holds, _TRUE), (fails, ZERO))


def _on_naturals(scope: Scope, operator: Operator, left: Linear, right: Linear) -> Linear:
    result, natural = scope.variable(), scope.combine(operator, left, right)
    if right.terms or not scope.rules_out(less(left, ZERO)):
        scope.exact = False
    scope.facts.append(any_of(less(left, ZERO), less(right, ZERO), equal(result, natural)))
    return result
