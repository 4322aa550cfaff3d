"""The linear form of each integer and of each dynamic size, so that `%i + 1` equals `1 + %i`.

Two equal forms are equal at run time, wherever both values are in scope.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby

from whycopy.arithmetic import loops, sizes
from whycopy.arithmetic.linear import Linear, combine, constant_of, unknown, without_overflow
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import Expression, Operator, affine_map
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program

# A sum of many unknowns is kept as one unknown, and a chunk is gone through only so often. Both keep the cost linear.
_MOST_TERMS = 16
_MOST_ROUNDS = 6

OPERATORS: dict[str, Operator] = {
    **dict.fromkeys(("arith.addi", "index.add"), "+"),
    **dict.fromkeys(("arith.subi", "index.sub"), "-"),
    **dict.fromkeys(("arith.muli", "index.mul"), "*"),
    **dict.fromkeys(("arith.floordivsi", "index.floordivs"), "floordiv"),
    **dict.fromkeys(("arith.ceildivsi", "index.ceildivs"), "ceildiv"),
}
_LOOPS = ("scf.for", "scf.forall", "scf.while", "affine.for")
_CHOICES = ("arith.select", "scf.if", "scf.index_switch", "affine.if", "scf.execute_region", "vector.mask")
_YIELDS = ("scf.yield", "affine.yield", "vector.yield")
_ITSELF = -1

_Quantity = tuple[Value, int]
"""One dimension of a shaped value, or an integer `_ITSELF`."""


class Forms:
    """All that can be proven in a few passes over the program."""

    def __init__(self, program: Program) -> None:
        self._forms: dict[_Quantity, Linear] = {}
        self._numbered: dict[Hashable, Linear] = {}
        self._quotients: dict[tuple[Linear, int], int] = {}
        self._divisions: list[tuple[Linear, int]] = []
        self._assumed: set[_Quantity] = set()
        """What is taken to be the same in each iteration of its loop."""
        self._held: set[_Quantity] = set()
        ops = program.named(*filter(self._follows, program.operation_names))
        # A loop's arguments get their forms before its body, and any operation's results after its regions.
        steps = [(op.id, False, op) for op in ops if op.name in _LOOPS]
        steps += [(op.last, True, op) for op in ops if op.name == "scf.condition" or any(map(_quantities, op.results))]
        steps.sort(key=lambda step: step[:2])
        for _, of_chunk in groupby(steps, lambda step: program.chunk_of(step[0])):
            self._solve([(op, is_end) for _, is_end, op in of_chunk if op.form != "guessed" or not op.regions])

    def of(self, entry: int | Use) -> Linear:
        if isinstance(entry, int):
            return Linear(entry)
        constant = constant_of(entry)
        return self._form(entry.value, _ITSELF) if constant is None else Linear(constant)

    def size(self, shaped: Value, dimension: int) -> Linear | None:
        """None if the value has no such dimension."""
        return self._form(shaped, dimension) if 0 <= dimension < len(shaped.type.shape or ()) else None

    def sizes(self, shaped: Value) -> list[Linear] | None:
        """None if the value has no rank."""
        shape = shaped.type.shape
        return None if shape is None else [self._form(shaped, dimension) for dimension in range(len(shape))]

    def expression(self, expression: Expression, inputs: Sequence[Linear]) -> Linear | None:
        """An affine expression at `inputs`. A quotient is an unknown of its own, the same for the same division."""
        return expression.evaluate(inputs, Linear, self._combine)

    def quotient(self, number: int) -> tuple[Linear, int]:
        """The dividend and the divisor of the unknown `("quotient", number)`, which is rounded down."""
        return self._divisions[number]

    def _follows(self, name: str) -> bool:
        return name.startswith(("affine.", "arith.", "index.", "math.", "scf.", "vector.mask")) or sizes.knows(name)

    def _solve(self, steps: list[tuple[Operation, bool]]) -> None:
        """By induction: assume that no loop changes anything, and drop each assumption that a body breaks."""
        carried = (argument for op, is_end in steps if not is_end for _, argument, _ in _carried(op))
        self._assumed = {(argument, part) for argument in carried for part in _quantities(argument)}
        for _ in range(_MOST_ROUNDS):
            self._run(steps)
            if self._assumed <= self._held:
                return
            self._assumed &= self._held
        self._assumed = set()
        self._run(steps)

    def _run(self, steps: list[tuple[Operation, bool]]) -> None:
        self._held, self._numbered = set(), {}
        for op, is_end in steps:
            if not is_end:
                self._enter(op)
            elif op.name == "scf.condition":
                self._pass_on(op)
            elif op.name in _LOOPS:
                self._leave(op)
            else:
                for result in op.results:
                    self._define(op, result)

    def _form(self, value: Value, part: int) -> Linear:
        if part == _ITSELF:
            return self._forms.get((value, part)) or unknown(value.id)
        static = (value.type.shape or ())[part]
        return Linear(static) if static is not None else self._forms.get((value, part)) or unknown((value.id, part))

    def _part_of(self, use: Use | None, like: Value, part: int) -> Linear | None:
        """The form of what `use` passes to `like`, if their ranks fit."""
        if use is None or len(use.value.type.shape or ()) != len(like.type.shape or ()):
            return None
        return self.of(use) if part == _ITSELF else self._form(use.value, part)

    def _set(self, value: Value, part: int, form: Linear | None) -> None:
        if form and len(form.terms) <= _MOST_TERMS:
            self._forms[value, part] = form
        else:
            self._forms.pop((value, part), None)

    def _enter(self, loop: Operation) -> None:
        for induction, (lower, upper, step) in zip(loops.inductions(loop), self._ranges(loop), strict=False):
            span = upper.plus(lower, -1)
            has_one_trip = not (span.terms or step.terms) and span.constant <= step.constant
            self._set(induction, _ITSELF, lower if has_one_trip and induction.type.text == "index" else None)
        for init, argument, _ in _carried(loop):
            for part in _quantities(argument):
                is_fixed = loop.name == "scf.forall" or (argument, part) in self._assumed
                self._set(argument, part, self._part_of(init, argument, part) if is_fixed else None)

    def _ranges(self, loop: Operation) -> list[tuple[Linear, ...]]:
        if loop.name != "affine.for":
            return [] if loops.is_unsigned(loop) else [tuple(map(self.of, each)) for each in loops.bounds(loop)]
        bounds = zip(("lowerBoundMap", "upperBoundMap"), attributes.segments(loop), strict=False)
        ends = [self._applied(attributes.text(loop, name), operands) for name, operands in bounds]
        step = attributes.integer(loop, "step")
        return [(ends[0], ends[1], Linear(step))] if len(ends) == 2 and ends[0] and ends[1] and step else []

    def _leave(self, loop: Operation) -> None:
        for position, (init, argument, yielded) in enumerate(_carried(loop)):
            for part in _quantities(argument):
                held = loop.name == "scf.forall" or self._part_of(yielded, argument, part) == self._form(argument, part)
                if held:
                    self._held.add((argument, part))
                if loop.name != "scf.while" and loop.results[position].type == argument.type:
                    self._set(loop.results[position], part, self._part_of(init, argument, part) if held else None)

    def _pass_on(self, condition: Operation) -> None:
        loop = condition.parent
        if loop is None or loop.name != "scf.while" or len(loop.regions) != 2 or not loop.regions[1].blocks:
            return
        for receivers in (loop.results, loop.regions[1].blocks[0].arguments):
            for use, receiver in zip(condition.operands[1:], receivers, strict=False):
                for part in _quantities(receiver):
                    self._set(receiver, part, self._part_of(use, receiver, part))

    def _define(self, op: Operation, result: Value) -> None:
        parts = _quantities(result)
        if op.name in _CHOICES:
            arms = _arms(op, result.index)
            for part in parts:
                forms = {self._part_of(arm, result, part) for arm in arms}
                self._set(result, part, forms.pop() if len(forms) == 1 else self._as_earlier(op, result))
        elif parts == [_ITSELF]:
            form = self._evaluate(op) if result.type.text == "index" and len(op.results) == 1 else None
            self._set(result, _ITSELF, form or self._as_earlier(op, result))
        elif parts:
            found = sizes.of_result(self, op, result)
            fits = found is not None and len(found) == len(result.type.shape or ())
            for part in parts:
                self._set(result, part, found[part] if found and fits else None)

    def _as_earlier(self, op: Operation, result: Value) -> Linear | None:
        """Value numbering: the same operation on equal integers gives the same integer."""
        is_pure = op.name.startswith(("arith.", "index.")) or op.name in ("affine.apply", "affine.min", "affine.max")
        values = (result, *(use.value for use in op.operands))
        if (
            not is_pure
            or not op.operands
            or op.form == "guessed"
            or not all(each.type.integer_width for each in values)
        ):
            return None
        key = op.name, result.index, *op.attributes.items(), *(each.type for each in values), *map(self.of, op.operands)
        return self._numbered.setdefault(key, unknown(result.id))

    def _evaluate(self, op: Operation) -> Linear | None:
        if op.name == "affine.apply":
            return self._applied(attributes.text(op, "map"), op.operands)
        inputs = [self.of(use) for use in op.operands]
        if op.name == "affine.linearize_index":
            return self._linearized(inputs, attributes.optional_integers(op, "static_basis"))
        if op.name in ("tensor.rank", "memref.rank") and inputs:
            shape = op.operands[0].value.type.shape
            return None if shape is None else Linear(len(shape))
        if len(inputs) != 2:
            return None
        if op.name in ("tensor.dim", "memref.dim"):
            return None if inputs[1].terms else self.size(op.operands[0].value, inputs[1].constant)
        return self._combine(OPERATORS[op.name], *inputs) if op.name in OPERATORS else None

    def _applied(self, text: str, operands: Sequence[Use]) -> Linear | None:
        applied = affine_map(text)
        if applied is None or len(applied.results) != 1 or applied.dimensions + applied.symbols != len(operands):
            return None
        return self.expression(applied.results[0], [self.of(use) for use in operands])

    def _linearized(self, indices: Sequence[Linear], basis: Sequence[int] | None) -> Linear | None:
        # The outermost size is optional, and does not enter the result.
        if not indices or basis is None or attributes.DYNAMIC in basis or len(indices) - len(basis) not in (0, 1):
            return None
        total = indices[0]
        for index, size in zip(indices[1:], basis[len(basis) - len(indices) + 1 :], strict=True):
            total = index.plus(total, size)
        return without_overflow(total)

    def _combine(self, operator: Operator, left: Linear, right: Linear) -> Linear | None:
        result = combine(operator, left, right, self._quotient)
        return result and without_overflow(result)

    def _quotient(self, dividend: Linear, divisor: int) -> Linear:
        if all(factor % divisor == 0 for _, factor in dividend.terms):
            terms = frozenset((name, factor // divisor) for name, factor in dividend.terms)
            return Linear(dividend.constant // divisor, terms)
        if (dividend, divisor) not in self._quotients:
            self._quotients[dividend, divisor] = len(self._divisions)
            self._divisions.append((dividend, divisor))
        return unknown(("quotient", self._quotients[dividend, divisor]))


class ValueBounds(Forms):
    """Only what the value bounds of LLVM 24 find, since One-Shot compares slices by them."""

    _OPERATIONS = frozenset(
        {"affine.apply", "affine.for", "affine.linearize_index", "scf.for", "scf.forall", "scf.if"}
        | {"arith.addi", "arith.subi", "arith.muli", "arith.floordivsi", "arith.select"}
    )
    _UNBOUNDED = ("tensor.generate", "tensor.bitcast", "bufferization.alloc_tensor", "bufferization.to_")

    def _follows(self, name: str) -> bool:
        return name in self._OPERATIONS or (sizes.knows(name) and not name.startswith(self._UNBOUNDED))

    def _solve(self, steps: list[tuple[Operation, bool]]) -> None:
        """Without induction: a loop keeps only what its body derives from the same iter_arg."""
        self._assumed = set()
        self._run(steps)
        if self._held:
            self._assumed = self._held
            self._run(steps)

    def _leave(self, loop: Operation) -> None:
        if loop.name != "affine.for":
            super()._leave(loop)

    def _as_earlier(self, op: Operation, result: Value) -> Linear | None:
        return None


class ValueBoundsOfLLVM22(ValueBounds):
    """They know fewer operations, and take no notice of `unsigned`."""

    UNKNOWN = ("tensor.splat", "tensor.concat", "affine.for")

    def _follows(self, name: str) -> bool:
        return name not in self.UNKNOWN and super()._follows(name)

    def _ranges(self, loop: Operation) -> list[tuple[Linear, ...]]:
        return [tuple(map(self.of, each)) for each in loops.bounds(loop)]


def _quantities(value: Value) -> list[int]:
    type = value.type
    if type.shape is None:
        return [_ITSELF] if type.integer_width else []
    return [dimension for dimension, size in enumerate(type.shape) if size is None] if None in type.shape else []


def _yield(op: Operation, region: int) -> Operation | None:
    blocks = op.regions[region].blocks
    return next((end for end in blocks[0].operations[-1:] if end.name in _YIELDS), None) if len(blocks) == 1 else None


def _arms(choice: Operation, position: int) -> list[Use | None]:
    """What the result may be; None for an arm that cannot be read."""
    if not choice.regions:
        return [*choice.operands[1:]]
    ends = (_yield(choice, region) for region in range(len(choice.regions)))
    return [end.operands[position] if end and position < len(end.operands) else None for end in ends]


def _carried(loop: Operation) -> Iterator[tuple[Use, Value, Use | None]]:
    """Each init, with its argument and with what the body yields for it."""
    count = len(loop.operands if loop.name == "scf.while" else loop.results)
    if count and loop.regions and loop.regions[0].blocks:
        inits, arguments = loop.operands[-count:], loop.regions[0].blocks[0].arguments[-count:]
        end = _yield(loop, -1)
        yielded = end.operands if end and len(end.operands) == count else [None] * count
        if len(inits) == len(arguments) == count:
            yield from zip(inits, arguments, yielded, strict=True)
