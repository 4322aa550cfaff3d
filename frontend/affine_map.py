"""Affine maps and integer sets, read by the grammar in affine.lark."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple, TypeVar

from lark import Lark, Transformer, UnexpectedInput, v_args

from whycopy.base.grammars import lalr_parser
from whycopy.frontend import literals

T = TypeVar("T")
Operator = Literal["+", "-", "*", "floordiv", "ceildiv", "mod"]

# A longer map counts as unreadable, which bounds the cost of each one.
_LONGEST = 8192


class Input(NamedTuple):
    position: int
    """Dimensions are counted first, and then symbols."""


@dataclass(frozen=True, slots=True)
class Expression:
    postfix: tuple[int | Input | Operator, ...]
    """Each operator follows its two operands, so that no depth of nesting needs recursion."""

    @property
    def constant(self) -> int | None:
        first = self.postfix[0]
        return first if len(self.postfix) == 1 and isinstance(first, int) else None

    @property
    def input(self) -> int | None:
        """The position of the input that the whole expression is."""
        first = self.postfix[0]
        return first.position if len(self.postfix) == 1 and isinstance(first, Input) else None

    @property
    def inputs(self) -> set[int]:
        return {step.position for step in self.postfix if isinstance(step, Input)}

    @property
    def spelling(self) -> str:
        """With the inputs as `d0`, `d1` and so on, and parentheses around each inner operation."""
        names = [f"d{position}" for position in range(max(self.inputs, default=0) + 1)]
        text = self.evaluate(names, str, lambda operator, left, right: f"({left} {operator} {right})") or ""
        return text[1:-1] if len(self.postfix) > 1 else text

    def evaluate(
        self, inputs: Sequence[T], constant: Callable[[int], T], combine: Callable[[Operator, T, T], T | None]
    ) -> T | None:
        """The value in any domain; None as soon as `combine` gives None."""
        stack: list[T] = []
        for step in self.postfix:
            if isinstance(step, int):
                stack.append(constant(step))
            elif isinstance(step, Input):
                stack.append(inputs[step.position])
            elif (combined := combine(step, stack.pop(-2), stack.pop())) is None:
                return None
            else:
                stack.append(combined)
        return stack[0]


@dataclass(frozen=True)
class AffineMap:
    dimensions: int
    symbols: int
    results: tuple[Expression, ...]

    @cached_property
    def result_dimensions(self) -> tuple[int, ...]:
        """The input that each result is, or -1 where it is no plain input."""
        return tuple(-1 if result.input is None else result.input for result in self.results)

    @cached_property
    def is_identity(self) -> bool:
        return self.result_dimensions == tuple(range(self.dimensions))

    @cached_property
    def is_permutation(self) -> bool:
        return sorted(self.result_dimensions) == list(range(self.dimensions))


class Constraint(NamedTuple):
    """`expression` is zero, or else at least zero."""

    expression: Expression
    is_equality: bool


@dataclass(frozen=True)
class IntegerSet:
    dimensions: int
    symbols: int
    constraints: tuple[Constraint, ...]


@lru_cache(maxsize=4096)
def affine_map(text: str) -> AffineMap | None:
    """None if the attribute is no map that can be read."""
    found: AffineMap | None = _read(text, "map")
    return found


@lru_cache(maxsize=4096)
def affine_maps(array: str) -> tuple[AffineMap | None, ...]:
    """Each element of `[map, map]`."""
    return tuple(map(affine_map, literals.elements(array)))


@lru_cache(maxsize=4096)
def integer_set(text: str) -> IntegerSet | None:
    """None if the attribute is no set that can be read."""
    found: IntegerSet | None = _read(text, "set")
    return found


def _read(text: str, start: str) -> Any:
    try:
        return _parser().parse(text, start=start) if 0 < len(text) <= _LONGEST else None
    except (UnexpectedInput, KeyError):
        return None


class _Name(NamedTuple):
    """An input, until the whole map is read and gives it a position."""

    spelling: str


_Postfix = list[Any]


@v_args(inline=True)
class _Builder(Transformer[Any, Any]):
    def map(self, inputs: tuple[list[str], list[str]], *results: _Postfix | None) -> AffineMap:
        return AffineMap(len(inputs[0]), len(inputs[1]), tuple(_resolved(each, inputs) for each in results if each))

    def set(self, inputs: tuple[list[str], list[str]], *listed: tuple[_Postfix, bool] | None) -> IntegerSet:
        constraints = tuple(Constraint(_resolved(each[0], inputs), each[1]) for each in listed if each)
        return IntegerSet(len(inputs[0]), len(inputs[1]), constraints)

    def inputs(self, dimensions: list[str], symbols: list[str] | None) -> tuple[list[str], list[str]]:
        return dimensions, symbols or []

    def names(self, *names: str | None) -> list[str]:
        return [str(name) for name in names if name]

    def constraint(self, left: _Postfix, relation: str, right: _Postfix) -> tuple[_Postfix, bool]:
        greater, lesser = (right, left) if relation.startswith("<") else (left, right)
        return self.binary(greater, "-", lesser), relation.startswith("=")

    def binary(self, left: _Postfix, operator: str, right: _Postfix) -> _Postfix:
        """MLIR simplifies as it parses, so `(i) -> (i * 1 + 0)` is the identity there too."""
        if len(left) == 1 and isinstance(left[0], int) and operator in ("+", "*"):
            left, right = right, left
        if right == [0 if operator in ("+", "-") else 1]:
            return [0] if operator == "mod" else left
        return [0] if (operator, right) == ("*", [0]) else [*left, *right, str(operator)]

    def name(self, spelling: str) -> _Postfix:
        return [_Name(str(spelling))]

    def integer(self, digits: str) -> _Postfix:
        return [int(digits, 16 if "x" in digits else 10)]

    def negation(self, _: str, operand: _Postfix) -> _Postfix:
        return [-operand[0]] if len(operand) == 1 and isinstance(operand[0], int) else self.binary(operand, "*", [-1])


def _resolved(postfix: _Postfix, inputs: tuple[list[str], list[str]]) -> Expression:
    """Raises KeyError for a name that is not declared."""
    positions = {name: Input(position) for position, name in enumerate([*inputs[0], *inputs[1]])}
    return Expression(tuple(positions[step.spelling] if isinstance(step, _Name) else step for step in postfix))


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("affine.lark").read_text(encoding="utf-8")
    return lalr_parser(grammar, start=["map", "set"], transformer=_Builder())
