"""Index values as linear forms, so that `%c1` equals `1` and `%i + 1` equals `1 + %i`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from whycopy.frontend import attributes
from whycopy.frontend.affine_map import Expression, Operator, affine_map
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program

# A sum of many unknowns is kept as one unknown, which bounds the cost of each step.
_MOST_TERMS = 16
_OPERATORS: dict[str, Operator] = {
    "arith.addi": "+",
    "arith.subi": "-",
    "arith.muli": "*",
    "arith.floordivsi": "floordiv",
}
_OTHER_ARITHMETIC = (
    *("affine.apply", "affine.linearize_index", "arith.select", "scf.if"),
    *("memref.dim", "memref.rank", "tensor.dim", "tensor.rank"),
)


class Linear(NamedTuple):
    constant: int
    terms: frozenset[tuple[Hashable, int]] = frozenset()
    """Each unknown with its factor."""

    def plus(self, other: Linear, factor: int = 1) -> Linear:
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


def constant_of(entry: int | Use) -> int | None:
    """The integer that `entry` is literally, or through a constant operation."""
    if isinstance(entry, int):
        return None if entry == attributes.DYNAMIC else entry
    producer = entry.value.producer
    if producer is None or producer.name not in ("arith.constant", "index.constant"):
        return None
    return attributes.integer(producer, "value") if entry.value.type.kind == "other" else None


def tied_operand(value: Value) -> Use | None:
    """The operand whose shape `value` has: a destination, or a loop's init."""
    op = value.producer or value.block.region.op
    if op is None or not op.results:
        return None
    if op.name in ("scf.for", "scf.forall"):
        count = len(op.results if value.producer else value.block.arguments)
        position = len(op.operands) - count + value.index
    elif value.producer is None:
        return None
    elif op.name in ("tensor.insert", "tensor.insert_slice", "vector.transfer_write", "linalg.pack", "linalg.unpack"):
        position = 1
    elif op.name.startswith("linalg."):
        position = len(op.operands) - len(op.results) + value.index
    else:
        position = 0 if op.name == "tensor.cast" else -1
    return op.operands[position] if 0 <= position < len(op.operands) else None


class Forms:
    """The linear form of each index value in a program, as far as MLIR's value bounds can tell equality."""

    def __init__(self, program: Program) -> None:
        self._forms: dict[Value, Linear] = {}
        self._shape_sources: dict[Value, Value] = {}
        self._quotients: dict[Hashable, int] = {}
        for op in sorted(program.named(*_OPERATORS, *_OTHER_ARITHMETIC), key=lambda op: op.last):
            if len(op.results) == 1 and op.results[0].type.text == "index":
                form = self._evaluate(op)
                if form is not None and len(form.terms) <= _MOST_TERMS and form.constant.bit_length() < 64:
                    self._forms[op.results[0]] = form

    def of(self, entry: int | Use) -> Linear:
        if isinstance(entry, int):
            return Linear(entry)
        constant = constant_of(entry)
        if constant is not None:
            return Linear(constant)
        return self._forms.get(entry.value) or unknown(entry.value.id)

    def _evaluate(self, op: Operation) -> Linear | None:
        inputs = [self.of(use) for use in op.operands]
        if op.name == "affine.apply":
            applied = affine_map(attributes.text(op, "map"))
            if applied is None or len(applied.results) != 1 or applied.dimensions + applied.symbols != len(inputs):
                return None
            return self.expression(applied.results[0], inputs)
        if op.name == "affine.linearize_index":
            return _linearize(inputs, attributes.integers(op, "static_basis"))
        if op.name in ("arith.select", "scf.if"):
            yields = [block.operations[-1] for region in op.regions for block in region.blocks if block.operations]
            arms = {self.of(use) for each in yields for use in each.operands} if yields else set(inputs[1:])
            return arms.pop() if len(arms) == 1 else None
        if op.name.endswith(".rank"):
            shape = op.operands[0].value.type.shape if inputs else None
            return None if shape is None else Linear(len(shape))
        if len(inputs) != 2:
            return None
        if op.name.endswith(".dim"):
            dimension = constant_of(op.operands[1])
            return None if dimension is None else self.size(op.operands[0].value, dimension)
        return self._combine(_OPERATORS[op.name], *inputs)

    def expression(self, expression: Expression, inputs: Sequence[Linear]) -> Linear | None:
        """An affine expression at `inputs`. A quotient is an unknown of its own, the same for the same division."""
        return expression.evaluate(inputs, Linear, self._combine)

    def _combine(self, operator: Operator, left: Linear, right: Linear) -> Linear | None:
        return combine(operator, left, right, self._quotient)

    def _quotient(self, dividend: Linear, divisor: int) -> Linear:
        if all(factor % divisor == 0 for _, factor in dividend.terms):
            terms = frozenset((name, factor // divisor) for name, factor in dividend.terms)
            return Linear(dividend.constant // divisor, terms)
        return unknown(("quotient", self._quotients.setdefault((dividend, divisor), len(self._quotients))))

    def size(self, tensor: Value, dimension: int) -> Linear | None:
        source = self._shape_source(tensor)
        for shape in (tensor.type.shape, source.type.shape):
            if shape is None or not 0 <= dimension < len(shape):
                return None
            if (size := shape[dimension]) is not None:
                return Linear(size)
        op, sizes = source.producer, []
        if op is not None and op.name == "tensor.empty":
            sizes = list(op.operands)
        elif op is not None and op.name == "tensor.extract_slice":
            listed = attributes.slice_lists(op)[1]
            sizes = [size for size in listed if isinstance(size, Use)]
        dynamic = [index for index, size in enumerate(source.type.shape or ()) if size is None]
        if len(sizes) == len(dynamic):
            return self.of(sizes[dynamic.index(dimension)])
        return unknown((source.id, dimension))

    def _shape_source(self, tensor: Value) -> Value:
        """The first value in the chain of destinations behind `tensor`; all have one shape."""
        chain = []
        while tensor not in self._shape_sources and (tied := tied_operand(tensor)) and tied.value.id < tensor.id:
            if tied.op.name == "scf.for" and not _keeps_shape(tied):
                break
            chain.append(tensor)
            tensor = tied.value
        source = self._shape_sources.get(tensor, tensor)
        self._shape_sources.update(dict.fromkeys(chain, source))
        return source


def _linearize(indices: Sequence[Linear], basis: Sequence[int]) -> Linear | None:
    # The outermost size is optional, and does not enter the result.
    if not indices or attributes.DYNAMIC in basis or len(basis) not in (len(indices), len(indices) - 1):
        return None
    total = indices[0]
    for index, size in zip(indices[1:], basis[len(basis) - len(indices) + 1 :], strict=True):
        total = index.plus(total, size)
    return total


def _keeps_shape(init: Use) -> bool:
    """Whether an `scf.for` yields, for this init, something written into its own iter_arg."""
    from_end = init.index - len(init.op.operands)
    bodies = [block for region in init.op.regions for block in region.blocks if block.operations]
    if not bodies or min(len(bodies[0].arguments), len(bodies[0].operations[-1].operands)) < -from_end:
        return False
    argument, value = bodies[0].arguments[from_end], bodies[0].operations[-1].operands[from_end].value
    while value.id > argument.id and (tied := tied_operand(value)) and tied.value.id < value.id:
        value = tied.value
    return value is argument
