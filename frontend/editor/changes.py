"""What is to change in a program, stated on its IR. Nothing here asks whether a change is safe."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from whycopy.frontend.editor.builder import Builder
from whycopy.frontend.editor.printer import NewOperation, NewValue, Operand
from whycopy.frontend.forwarding import forwarded
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program
from whycopy.frontend.types import Type


@dataclass(eq=False)
class Copy:
    """The text of an operation with one result, once more."""

    op: Operation
    operands: Mapping[Use, Operand]
    result: NewValue
    """Only the copy of a linalg operation may have other types than the original."""
    renamed: dict[Value, NewValue] = field(default_factory=dict)
    """Results inside the operation that make way for the operations in `appended`."""
    appended: dict[Operation, list[NewOperation]] = field(default_factory=dict)
    """What follows an operation inside the copy. The last of these takes over the uses of its result."""
    maps: list[Sequence[str] | None] = field(default_factory=list)
    """The new indices of each operand, or None where they stay."""


@dataclass(eq=False)
class Carrying:
    """One more tensor that an `scf.for` or `scf.forall` with results carries."""

    init: Operand
    argument: NewValue
    result: NewValue
    yielded: Operand | None = None
    """None for an `scf.forall`, which is given an insertion instead."""


Arrival = Operation | NewOperation | Copy


def uses_in(program: Program, op: Operation) -> Iterator[Use]:
    """The operands of `op` and of all inside it."""
    return (entity for entity in map(program.entity, range(op.id, op.last + 1)) if isinstance(entity, Use))


class Changes:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.arrivals: dict[Operation, list[Arrival]] = defaultdict(list)
        """What comes to stand, in this order, at the place before each operation. The place stays if that moves."""
        self.moved: dict[Operation, Operation] = {}
        self.operands: dict[Use, Operand] = {}
        self.replaced: dict[Value, Operand] = {}
        self.erased: set[Operation] = set()
        self.dropped: dict[Operation, set[Value | Use]] = defaultdict(set)
        self.merged: dict[Operation, Operation] = {}
        """For each loop, the one whose body is appended to its own."""
        self.removed_attributes: list[tuple[Operation, str]] = []
        self.reindexed: dict[Operation, list[Sequence[int | None] | None]] = {}
        """The new indexing map of each operand, or None where it stays. Such an operand may get another type."""
        self.realigned: dict[Operation, Sequence[Value]] = {}
        """What the test of each `scf.while` is to pass on: its results, and arguments of the test besides."""
        self.carrying: dict[Operation, Carrying] = {}
        self._suppliers: dict[Value, list[Use]] = defaultdict(list)
        self._builders: dict[Operation, Builder] = {}

    def before(self, anchor: Operation) -> Builder:
        if anchor not in self._builders:
            self._builders[anchor] = Builder(self.arrivals[anchor].append)
        return self._builders[anchor]

    def move(self, op: Operation, anchor: Operation) -> None:
        self.moved[op] = anchor
        self.arrivals[anchor].append(op)

    def copy(self, op: Operation, anchor: Operation, operands: Mapping[Use, Operand], type: Type | None = None) -> Copy:
        copy = Copy(op, operands, NewValue(op.results[0].name, type or op.results[0].type))
        self.arrivals[anchor].append(copy)
        return copy

    def drop(self, op: Operation, value: Value) -> None:
        """Take a result or block argument out of `op`, with the operands that supply it."""
        if value not in self._suppliers:
            for use, supplied in forwarded(op) or ():
                self._suppliers[supplied].append(use)
        self.dropped[op].update([value, *self._suppliers[value]])

    def merge(self, first: Operation, second: Operation) -> None:
        self.merged[first] = second
        self.replaced[second.regions[0].blocks[0].arguments[0]] = first.regions[0].blocks[0].arguments[0]

    def standing_for(self, value: Operand) -> Operand:
        while isinstance(value, Value) and value in self.replaced:
            value = self.replaced[value]
        return value

    def operand_of(self, use: Use) -> Operand:
        return self.standing_for(self.operands.get(use, use.value))

    def sweep(self, must_stay: Container[int]) -> None:
        """Erase each operation that loses its last use by these changes, unless its id is in `must_stay`."""
        gone = {use for op in self.erased for use in uses_in(self.program, op)}
        gone.update(entry for entries in self.dropped.values() for entry in entries if isinstance(entry, Use))
        touched = {*gone, *self.operands, *(use for value in self.replaced for use in value.uses)}
        gained = Counter(self.operand_of(use) for use in touched - gone)
        gained.update(map(self.standing_for, self._arriving_operands()))
        lost = Counter(use.value for use in touched)
        waiting = [*lost, *self.replaced, *(entry for each in self.dropped.values() for entry in each)]
        while waiting:
            value = waiting.pop()
            op = value.producer if isinstance(value, Value) else None
            if op is None or op in self.erased or op.id in must_stay or op in self.merged:
                continue
            if all(lost[result] == len(result.uses) and not gained[result] for result in op.results):
                self.erased.add(op)
                for use in (use for use in uses_in(self.program, op) if use not in gone):
                    gone.add(use)
                    now = self.operand_of(use)
                    gained[now] -= use in touched
                    lost[use.value] += use not in touched
                    waiting += [now] if isinstance(now, Value) else []

    def _arriving_operands(self) -> Iterator[Operand]:
        for loop, carried in self.carrying.items():
            # The loop stays even if its old results lose their uses.
            yield from filter(None, (carried.init, carried.yielded, loop.results[0]))
        for arrival in (each for arrivals in self.arrivals.values() for each in arrivals):
            if isinstance(arrival, NewOperation):
                yield from arrival.all_operands
            elif isinstance(arrival, Copy):
                operands = (arrival.operands.get(use, use.value) for use in uses_in(self.program, arrival.op))
                yield from (each for each in operands if not _is_inside(each, arrival.op))
                yield from (each for added in arrival.appended.values() for op in added for each in op.all_operands)


def _is_inside(value: Operand, op: Operation) -> bool:
    return isinstance(value, Value) and op.id < value.id <= op.last
