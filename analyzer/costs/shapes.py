"""Follows each dynamic dimension of a tensor back to arguments, loaded values and induction variables."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Mapping
from functools import reduce
from itertools import islice

from whycopy.arithmetic.forms import Forms
from whycopy.arithmetic.linear import Linear, constant_of, unknown
from whycopy.arithmetic.loops import bounds, ranges
from whycopy.base.assumptions import EVERY_SIZE, dimension_name
from whycopy.costs.polynomials import Induction, Polynomial, Range, combine
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.ir import Block, Operation, Use, Value
from whycopy.frontend.program import Program

Quantity = tuple[Value, int | None]
"""A dimension of a tensor, or with None an integer value."""
Nest = tuple[Range, ...]
# A derivation yields each quantity that it needs, so that a long chain of operations needs no deep recursion.
Derivation = Generator[Quantity, Polynomial, Polynomial | None]

_ONE = Polynomial.of(1)
# A larger polynomial goes by the name of its value, which bounds the cost of each step.
_MOST_ATOMS = 32
_DEEPEST_NEST = 16
_BINARY = {
    f"arith.{name}": operator
    for operator, names in {
        "+": ["addi"],
        "-": ["subi"],
        "*": ["muli"],
        "min": ["minsi", "minui"],
        "max": ["maxsi", "maxui"],
        "floordiv": ["floordivsi", "divsi", "divui"],
        "ceildiv": ["ceildivsi", "ceildivui"],
        "mod": ["remsi", "remui"],
    }.items()
    for name in names
}
_CASTS = ("arith.index_cast", "arith.index_castui", "arith.extsi", "arith.extui", "arith.trunci")
_AFFINE = {"affine.apply": "+", "affine.min": "min", "affine.max": "max"}
_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


class Shapes:
    def __init__(self, program: Program, assumed: Mapping[str, int]) -> None:
        self._program, self._assumed = program, assumed
        self._known: dict[Quantity, Polynomial] = {}
        self._nests: dict[Block, Nest] = {}
        self._inductions: dict[Value, Induction] = {}
        self._uncounted: set[Block] = set()

    def bytes(self, tensor: Value) -> Polynomial | None:
        """None for an unranked tensor, or an element of unknown size."""
        shape, element = tensor.type.shape, tensor.type.element_type.bytes
        if shape is None or element is None:
            return None
        self.nest(tensor.block)
        size = Polynomial.of(element)
        for dimension in range(len(shape)):
            size *= self._solve((tensor, dimension))
            if _is_large(size, _MOST_ATOMS**2):
                return None
        return size

    def nest(self, block: Block) -> tuple[Nest, bool]:
        """The counted loops around the block whose bounds are known, and whether those are all its counted loops."""
        unseen, outer = [], block
        while outer not in self._nests and outer.region.op:
            unseen.append(outer)
            outer = outer.region.op.block
        nest, is_whole = self._nests.get(outer, ()), outer not in self._uncounted
        for inner in reversed(unseen):
            assert inner.region.op
            for variable, each in zip(inner.arguments, self._ranges(inner.region.op), strict=False):
                if each and len(nest) < _DEEPEST_NEST:
                    self._inductions[variable] = Induction(len(nest), variable.name)
                    nest = (*nest, each)
                else:
                    is_whole = False
            self._nests[inner] = nest
            if not is_whole:
                self._uncounted.add(inner)
        return nest, is_whole

    def _ranges(self, loop: Operation) -> Iterable[Range | None]:
        for given in ranges(loop) if loop.name == "affine.for" else bounds(loop):
            lower, upper, step = (
                self._solve((each.value, None))
                if isinstance(each, Use)
                else Polynomial.of("?" if each is None else each)
                for each in given
            )
            is_known = not (lower.has_unknowns or upper.has_unknowns)
            yield Range(lower, upper, step.constant) if is_known and step.constant and step.constant > 0 else None

    def _solve(self, wanted: Quantity) -> Polynomial:
        answer = self._known.get(wanted)
        stack = [] if answer else [self._start(wanted)]
        while stack:
            quantity, derivation = stack[-1]
            try:
                needed = derivation.send(answer) if answer else next(derivation)
            except StopIteration as done:
                stack.pop()
                if done.value and not _is_large(done.value, _MOST_ATOMS):
                    self._known[quantity] = done.value
                answer = self._known[quantity]
            else:
                if not (answer := self._known.get(needed)):
                    stack.append(self._start(needed))
        return self._known[wanted]

    def _start(self, quantity: Quantity) -> tuple[Quantity, Derivation]:
        """Until it is derived, a quantity goes by its name. That also ends a cycle in IR that is not valid."""
        value, dimension = quantity
        name = value.name if dimension is None else dimension_name(value.name, dimension)
        self._known[quantity] = Polynomial.of(name)
        return quantity, self._derive(value, dimension, name)

    def _derive(self, value: Value, dimension: int | None, name: str) -> Derivation:
        if dimension is not None:
            shape = value.type.shape or ()
            if 0 <= dimension < len(shape) and (static := shape[dimension]) is not None:
                return Polynomial.of(static)
        if name in self._assumed:
            return Polynomial.of(self._assumed[name])
        if value in self._inductions:
            return Polynomial.of(self._inductions[value])
        found = yield from _integer(value) if dimension is None else self._dimension(value, dimension)
        # The name of a tensor stands for all its dynamic dimensions.
        general = [each for each in (value.name, EVERY_SIZE) if each in self._assumed]
        return Polynomial.of(self._assumed[general[0]]) if found is None and general else found

    def _dimension(self, tensor: Value, dimension: int) -> Derivation:
        """None for a size that is not computed from others."""
        form = self._program.derived(Forms).size(tensor, dimension)
        if form is None or form == unknown((tensor.id, dimension)):
            return (yield from _collapsed(tensor, dimension))
        found = yield from self._linear(form, _DEEPEST_NEST)
        return found or Polynomial.of(dimension_name(tensor.name, dimension))

    def _linear(self, form: Linear, quotients: int) -> Derivation:
        """`quotients` is how many more may be nested."""
        parts = [Polynomial.of(form.constant)]
        for term, factor in form.terms:
            part: Polynomial | None = None
            match term:
                case int(value):
                    part = yield self._program.value(value), None
                case int(tensor), int(dimension):
                    part = yield self._program.value(tensor), dimension
                case "quotient", int(number) if quotients > 0:
                    dividend, divisor = self._program.derived(Forms).quotient(number)
                    whole = yield from self._linear(dividend, quotients // len(form.terms) - 1)
                    part = whole and combine("floordiv", whole, Polynomial.of(divisor))
            if part is None:
                return None
            parts.append(part * Polynomial.of(factor))
        return Polynomial.sum(parts)


def _is_large(polynomial: Polynomial, most_atoms: int) -> bool:
    has_more = next(islice(polynomial.atoms(), most_atoms, None), None) is not None
    return has_more or any(factor.bit_length() > 256 for _, factor in polynomial.terms)


def _entry(entry: int | Use) -> Generator[Quantity, Polynomial, Polynomial]:
    constant = constant_of(entry)
    if constant is None and isinstance(entry, Use):
        return (yield entry.value, None)
    return Polynomial.of("?" if constant is None else constant)


def _entries(entries: Iterable[int | Use]) -> Generator[Quantity, Polynomial, list[Polynomial]]:
    found = []
    for entry in entries:
        found.append((yield from _entry(entry)))
    return found


def _integer(value: Value) -> Derivation:
    """None for a value that is not computed from others."""
    op, opaque = value.producer, Polynomial.of(value.name)
    if op is None:
        return None
    if op.name in ("arith.constant", "index.constant"):
        constant = {"true": 1, "false": 0}.get(attributes.text(op, "value"), attributes.integer(op, "value"))
        return None if constant is None else Polynomial.of(constant)
    if op.name in ("tensor.dim", "memref.dim") and len(op.operands) == 2:
        dimension = constant_of(op.operands[1])
        return None if dimension is None else (yield op.operands[0].value, dimension)
    if op.name not in (*_BINARY, *_CASTS, *_AFFINE, "arith.cmpi", "arith.select"):
        return None
    inputs = yield from _entries(op.operands)
    match op.name, inputs:
        case name, [only] if name in _CASTS:
            return only
        case name, [left, right] if name in _BINARY:
            return combine(_BINARY[name], left, right) or opaque
        case "arith.cmpi", [left, right]:
            return _comparison(op, left, right) or opaque
        case "arith.select", [condition, chosen, other] if chosen == other or not condition.has_unknowns:
            return condition * (chosen - other) + other
    applied = affine_map(attributes.text(op, "map")) if op.name in _AFFINE else None
    if applied is None or not applied.results or applied.dimensions + applied.symbols != len(inputs):
        return opaque
    results = [each.evaluate(inputs, Polynomial.of, _combine_if_small) for each in applied.results]
    return (
        reduce(lambda one, other: one and other and _combine_if_small(_AFFINE[op.name], one, other), results) or opaque
    )


def _combine_if_small(operator: str, left: Polynomial, right: Polynomial) -> Polynomial | None:
    found = combine(operator, left, right)
    return None if found is None or _is_large(found, _MOST_ATOMS) else found


def _comparison(op: Operation, left: Polynomial, right: Polynomial) -> Polynomial | None:
    """1 where it holds, and 0 where not."""
    number = attributes.integer(op, "predicate")
    predicate = (
        _PREDICATES[number]
        if number is not None and 0 <= number < len(_PREDICATES)
        else attributes.symbol(op, "predicate")
    )
    less, more = combine("less", left, right), combine("less", right, left)
    if less is None or more is None:
        return None
    by_ending = {"lt": less, "gt": more, "le": _ONE - more, "ge": _ONE - less, "ne": less + more}
    return (by_ending | {"eq": _ONE - less - more}).get(predicate[-2:])


def _collapsed(tensor: Value, dimension: int) -> Derivation:
    """A product of dynamic sizes has no linear form."""
    op = tensor.producer
    groups = attributes.reassociation(op) if op and op.name == "tensor.collapse_shape" and op.operands else None
    if op is None or groups is None or dimension >= len(groups):
        return None
    size = _ONE
    for member in groups[dimension]:
        size *= yield op.operands[0].value, member
        if _is_large(size, _MOST_ATOMS):
            return None
    return size
