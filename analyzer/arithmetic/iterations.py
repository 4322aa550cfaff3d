"""Index values and the iterations of loops, as the variables and facts of one question to isl."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import combinations

from whycopy.arithmetic import integers, loops
from whycopy.arithmetic.conditions import (
    Condition,
    all_of,
    any_of,
    at_most,
    equal,
    implies,
    is_impossible,
    is_quotient,
    less,
    mentions,
    same,
    spelled,
)
from whycopy.arithmetic.forms import Forms
from whycopy.arithmetic.linear import ONE, ZERO, Linear, combine, constant_of, unknown, without_overflow
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import AffineMap, Operator, affine_map
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program

# Past these limits a value is unknown, so no question takes long.
_DEEPEST = 32
_MOST_VARIABLES = 96
_MOST_PRODUCTS = 6

_RUNS_AT_MOST_ONCE = ("scf.if", "scf.index_switch", "affine.if")


def _is_over(term: Linear, names: Collection[str]) -> bool:
    return all(name in names for name, _ in term.terms)


class Question:
    """Variables, and what is known of them. They are named in order of need, so equal questions have equal texts."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.count = 0
        self.outside = Iteration(self, None)
        """The values that all iterations of the question share."""
        self._iterations: list[Iteration] = []
        self.opaque: dict[Linear, tuple[str, Linear, Linear]] = {}
        """The operator and operands of each product and quotient of two unknowns."""

    def iteration(self, op: Operation, outermost: Operation | None) -> Iteration:
        """Any one execution of `op` during one execution of `outermost`, which is around it.

        What is defined inside `outermost` belongs to this iteration alone. With None, all is shared.
        """
        iteration = Iteration(self, outermost)
        self._iterations.append(iteration)
        iteration.descend(op)
        return iteration

    def element(self, rank: int) -> list[Linear]:
        """The indices of any element."""
        return [self.outside.variable() for _ in range(rank)]

    def never(self, *conditions: Condition) -> bool:
        """Whether the conditions provably cannot all hold."""
        scopes = [self.outside, *self._iterations]
        facts = all_of(*(fact for scope in scopes for fact in scope.facts), *conditions, *self._products_grow())
        return is_impossible((name for scope in scopes for name in scope.names), facts)

    def _products_grow(self) -> Iterator[Condition]:
        """Enough about `i * size` to tell the tiles of a symbolic size apart."""
        names = {name for scope in (self.outside, *self._iterations) for name in scope.names}
        products = [
            (product, factors)
            for product, (operator, *factors) in self.opaque.items()
            if operator == "*" and _is_over(product, names)
        ]
        for (first, mine), (second, theirs) in combinations(products[:_MOST_PRODUCTS], 2):
            for size in [factor for factor in mine if factor in theirs][:1]:
                one, other = mine[mine[0] == size], theirs[theirs[0] == size]
                yield any_of(
                    less(size, ZERO),
                    all_of(equal(one, other), equal(first, second)),
                    all_of(less(one, other), at_most(first.plus(size), second)),
                    all_of(less(other, one), at_most(second.plus(size), first)),
                )

    def always(self, given: Condition, iteration: Iteration, wanted: Condition) -> bool:
        """Whether, whenever `given` holds of the shared values, some execution of `iteration` provably has `wanted`."""
        if not iteration.exact:
            return False
        found = all_of(*iteration.facts, wanted)
        if iteration.names:
            found = f"exists ({', '.join(iteration.names)} : {found})"
        return implies(self.outside.names, all_of(*self.outside.facts, given), found)


class Iteration:
    """The index values of one execution of an operation, as terms."""

    def __init__(self, question: Question, outermost: Operation | None) -> None:
        self._question, self._outermost = question, outermost
        self._terms: dict[Hashable, Linear] = {}
        self._depth = 0
        self._steps: list[Linear] = []
        self._ranges: dict[Value, tuple[Linear, list[Linear], Linear, list[Condition]]] = {}
        self.names: list[str] = []
        self.facts: list[Condition] = []
        self.counters: list[Linear] = []
        """The induction variables around the operation, outermost first."""
        self.exact = True
        """Whether every solution of the facts is a real execution, and not just the reverse."""

    def variable(self) -> Linear:
        self.names.append(f"v{self._question.count}")
        self._question.count += 1
        return unknown(self.names[-1])

    def descend(self, op: Operation) -> None:
        """Take in the loops from the outermost one down to `op`."""
        for ancestor in reversed(list(op.ancestors())):
            if self._outermost is not None and ancestor.id >= self._outermost.id:
                self._enter(ancestor)

    def aim(self, op: Operation, element: Sequence[Linear]) -> None:
        """Choose, in each loop whose tiles have a symbolic size, the trip in which the slice `op` reaches the element.

        That trip is a quotient of unknowns, which isl cannot search for. So it is a shared variable here, of which
        only bounds are known, and what is proven holds for all that lies within them.
        """
        question, shared = self._question, self._question.outside
        probe = Iteration(question, self._outermost)
        probe.descend(op)
        inductions = {probe.value(induction): induction for induction in probe._ranges}
        for entry, index in zip(attributes.slice_lists(op)[0], element, strict=False):
            offset = probe.term(entry)
            operator, *factors = question.opaque.get(offset, ("", offset))
            counter = next((factor for factor in factors if factor in inductions), None)
            if counter is None or operator not in ("", "*") or inductions[counter] in self._terms:
                continue
            lower, uppers, step, facts_around = probe._ranges[inductions[counter]]
            size = factors[factors[0] == counter] if operator else step
            if not size.terms or not all(_is_over(term, shared.names) for term in (lower, *uppers, size)):
                continue
            if operator and (lower, step) != (ZERO, ONE):
                continue
            trip = start = self._terms[inductions[counter]] = shared.variable()
            reached = [at_most(lower, trip)]
            if operator:
                start = self._terms[_opaque_key("*", trip, size)] = shared.variable()
                reached += [self._runs_until(upper, trip, start, size) for upper in uppers]
            elif not any(mentions(fact, step) for fact in (*facts_around, *shared.facts)):
                # A step is positive if its loop is reached, and whether it is does not depend on this one.
                shared.facts.append(less(ZERO, step))
            reached += [at_most(lower, start), at_most(start, index), less(index, start.plus(size))]
            shared.facts.append(any_of(at_most(size, ZERO), less(index, lower), all_of(*reached)))
            self.facts += [less(ZERO, size), at_most(lower, index), *(less(trip, upper) for upper in uppers)]

    def _runs_until(self, trips: Linear, trip: Linear, start: Linear, size: Linear) -> Condition:
        """Where `start` is `trip * size`: the trip is among the first `trips` if it starts before they end."""
        operator, total, divisor = self._question.opaque.get(trips, ("", ZERO, ZERO))
        end = total if (operator, divisor) == ("ceildiv", size) else trips.times(size)
        return any_of(at_most(end, start), less(trip, trips)) if end else all_of()

    def _enter(self, op: Operation) -> None:
        if op.name == "scf.forall.in_parallel":
            return
        if op.name in _RUNS_AT_MOST_ONCE:
            self.exact = False
            return
        # A counter that wraps may come back to a value, so it does not tell iterations apart.
        inductions = [] if loops.wraps(op) else loops.inductions(op)
        self.counters += [self.value(induction) for induction in inductions] or [self._anything()]
        self._steps += [self._terms.get(("step", induction), ONE) for induction in inductions] or [ONE]

    def before(self, other: Iteration) -> Condition:
        """This iteration comes before `other` in the loops around both, which must be the same ones."""
        levels = enumerate(zip(self.counters, self._steps, other.counters, strict=False))
        return any_of(
            *(
                all_of(same(self.counters[:level], other.counters), at_most(mine.plus(step), theirs))
                for level, (mine, step, theirs) in levels
            )
        )

    def term(self, entry: int | Use) -> Linear:
        if isinstance(entry, int):
            return Linear(entry)
        if (constant := constant_of(entry)) is not None:
            return Linear(constant)
        # Linear chains of any length are summed up already.
        return self._translated(self._question.program.derived(Forms).of(entry)) or self.value(entry.value)

    def value(self, value: Value) -> Linear:
        scope = self._scope(value)
        if value not in scope._terms:
            affordable = scope._depth < _DEEPEST and self._question.count < _MOST_VARIABLES
            scope._depth += 1
            scope._terms[value] = (scope._define(value) if affordable else None) or scope._any_of_type(value)
            scope._depth -= 1
        return scope._terms[value]

    def size(self, shaped: Value, dimension: int) -> Linear:
        form = self._question.program.derived(Forms).size(shaped, dimension)
        return (form and self._translated(form)) or self._extent(shaped, dimension)

    def apply(self, map: AffineMap | None, operands: Sequence[Use]) -> list[Linear] | None:
        """The results of the map; None if it cannot be read or does not fit."""
        if map is None or map.dimensions + map.symbols != len(operands):
            return None
        inputs = [self.term(use) for use in operands]
        return [result.evaluate(inputs, Linear, self._combine_in_map) or self._anything() for result in map.results]

    def within(self, shaped: Value, element: Sequence[Linear]) -> Condition:
        """The element is one of the tensor or memref."""
        return all_of(*(all_of(at_most(ZERO, at), less(at, self.size(shaped, d))) for d, at in enumerate(element)))

    def touches(self, op: Operation, element: Sequence[Linear]) -> Condition:
        """The element of the whole is one of the slice that `op` extracts or inserts."""
        conditions = []
        for index, *extent in zip(element, *attributes.slice_lists(op), strict=False):
            offset, size, stride = (self.term(entry) for entry in extent)
            position = index.plus(offset, -1)
            if stride != ONE:
                distance, position = position, self.variable()
                conditions.append(equal(distance, self.combine("*", position, stride)))
            conditions += [at_most(ZERO, position), less(position, size)]
        return all_of(*conditions)

    def rules_out(self, condition: Condition) -> bool:
        """Whether what is known so far proves the condition false."""
        shared = self._question.outside
        return is_impossible(dict.fromkeys([*shared.names, *self.names]), all_of(*shared.facts, *self.facts, condition))

    def _scope(self, value: Value) -> Iteration:
        inside = self._outermost is not None and self._outermost.id < value.id <= self._outermost.last
        return self if inside else self._question.outside

    def _anything(self) -> Linear:
        self.exact = False
        return self.variable()

    def _any_of_type(self, value: Value) -> Linear:
        term, width = self._anything(), value.type.integer_width
        if width and width < 64:
            self.facts.append(integers.fits(term, width))
        return term

    def _once(self, key: Hashable, make: Callable[[], Linear]) -> Linear:
        if key not in self._terms:
            self._terms[key] = make()
        return self._terms[key]

    def _extent(self, shaped: Value, dimension: int) -> Linear:
        scope = self._scope(shaped)
        if (shaped, dimension) not in scope._terms:
            scope.facts.append(at_most(ZERO, scope._once((shaped, dimension), scope._anything)))
        return scope._terms[shaped, dimension]

    def _translated(self, form: Linear) -> Linear | None:
        """A form over values and sizes, as a term; None if it holds a quotient, whose dividend it does not tell."""
        total, program = Linear(form.constant), self._question.program
        for name, factor in sorted(form.terms, key=repr):
            match name:
                case int(value):
                    total = total.plus(self.value(program.value(value)), factor)
                case (int(shaped), int(dimension)):
                    total = total.plus(self._extent(program.value(shaped), dimension), factor)
                case _:
                    return None
        return without_overflow(total)

    def _define(self, value: Value) -> Linear | None:
        op = value.producer
        if op is None:
            loop = value.block.region.op
            return self._counter(loop, value) if loop and value in loops.inductions(loop) else None
        return integers.result_of(self, op)

    def _counter(self, loop: Operation, induction: Value) -> Linear | None:
        if loop.name == "affine.for":
            groups, stride = attributes.segments(loop), attributes.integer(loop, "step")
            maps = [affine_map(attributes.text(loop, name)) for name in ("lowerBoundMap", "upperBoundMap")]
            if len(groups) < 2 or stride is None:
                return None
            lowers, uppers = self.apply(maps[0], groups[0]), self.apply(maps[1], groups[1])
            if not lowers or not uppers:
                return None
            lower, step = integers.extreme(self, lowers, least=False), Linear(stride)
        else:
            lower, upper, step = (self.term(entry) for entry in loops.bounds(loop)[induction.index])
            uppers = [upper]
            if loops.is_unsigned(loop) and any(end.terms or end.constant < 0 for end in (lower, upper, step)):
                return None
        if loops.wraps(loop):
            return None
        self._ranges[induction] = (lower, uppers, step, list(self.facts))
        if step.terms or step.constant <= 0:
            counter = self._anything()
            self.facts.append(at_most(lower, counter))
            if step.terms:
                self.facts.append(less(ZERO, step))
                self._terms["step", induction] = step
        else:
            trip = self.variable()
            counter = lower.plus(trip, step.constant)
            self.facts.append(at_most(ZERO, trip))
        self.facts += [less(counter, upper) for upper in uppers]
        return counter

    def _combine_in_map(self, operator: Operator, left: Linear, right: Linear) -> Linear:
        if right.terms and operator in ("floordiv", "ceildiv", "mod"):
            # An affine map is undefined otherwise.
            self.facts.append(less(ZERO, right))
        return self.combine(operator, left, right)

    def combine(self, operator: Operator, left: Linear, right: Linear) -> Linear:
        if result := combine(operator, left, right, self._quotient):
            return without_overflow(result) or self._anything()
        key = _opaque_key(operator, left, right)
        result = self._once(key, self._anything)
        self._question.opaque[result] = key
        return result

    def _quotient(self, dividend: Linear, divisor: int) -> Linear:
        if not dividend.terms:
            return Linear(dividend.constant // divisor)
        if (dividend, divisor) not in self._terms:
            self.facts.append(is_quotient(self._once((dividend, divisor), self.variable), dividend, divisor))
        return self._terms[dividend, divisor]


def _opaque_key(operator: str, left: Linear, right: Linear) -> tuple[str, Linear, Linear]:
    swapped = operator == "*" and spelled(right) < spelled(left)
    return (operator, right, left) if swapped else (operator, left, right)
