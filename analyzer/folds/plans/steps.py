"""The steps that change what is there. rules/safety has the obligation of each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from whycopy.facts.twins import computation
from whycopy.folds.plans.plan import Fact, Ids, Made, Planned, Position, Step, only, outer_operands, with_results
from whycopy.frontend.editor.changes import Changes
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program


@dataclass(eq=False)
class Move(Step):
    """Put `op` before another operation of its block."""

    op: Operation
    before: Operation

    def facts(self, program: Program, at: Position) -> Iterable[Fact]:
        return [("planned_move", (at.plan, self.op.id, self.before.id, at.order))]

    def apply(self, changes: Changes, made: Made) -> None:
        changes.move(self.op, self.before)

    def changes(self) -> Iterable[Ids]:
        return [with_results(self.op)]

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return only(*outer_operands(program, self.op))


@dataclass(eq=False)
class Redirect(Step):
    """Give one operand another value."""

    use: Use
    value: Planned

    def facts(self, program: Program, at: Position) -> Iterable[Fact]:
        return [("planned_redirect", (at.plan, self.use.id, self.value.id))]

    def apply(self, changes: Changes, made: Made) -> None:
        changes.operands[self.use] = made[self.value]

    def changes(self) -> Iterable[Ids]:
        # What is known of a loop's block arguments ends with its init.
        op = self.use.op
        return [(op.id, op.last)] if op.name.startswith("scf.") and op.regions else only(self.use)

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return only(self.value)


@dataclass(eq=False)
class Replace(Step):
    """Let `other` stand for `value` in all its uses."""

    value: Value
    other: Planned

    def facts(self, program: Program, at: Position) -> Iterable[Fact]:
        return [("planned_replacement", (at.plan, self.value.id, self.other.id))]

    def apply(self, changes: Changes, made: Made) -> None:
        changes.replaced[self.value] = made[self.other]

    def changes(self) -> Iterable[Ids]:
        return only(self.value)

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return only(self.other)


@dataclass(eq=False)
class ClaimEqual(Step):
    """Ask the kernel to prove that a result or iter_arg always equals `other`. It changes nothing."""

    value: Value
    other: Value

    def facts(self, program: Program, at: Position) -> Iterable[Fact]:
        return [("claimed_equal", (at.plan, self.value.id, self.other.id))]

    def apply(self, changes: Changes, made: Made) -> None:
        pass


class ClaimAlike(ClaimEqual):
    """The same for the results of two operations on scalars, which do the same to equal operands."""

    def facts(self, program: Program, at: Position) -> Iterable[Fact]:
        one, other = (op and computation(op) for op in (self.value.producer, self.other.producer))
        return [("claimed_alike", (at.plan, self.value.id, self.other.id))] * (one is not None and one == other)


@dataclass(eq=False)
class Erase(Step):
    """Remove an operation. One that merely loses its last use needs no step: it goes if the kernel lets it."""

    op: Operation

    def facts(self, program: Program, at: Position) -> Iterable[Fact]:
        return [("planned_erasure", (at.plan, self.op.id))]

    def apply(self, changes: Changes, made: Made) -> None:
        changes.erased.add(self.op)

    def changes(self) -> Iterable[Ids]:
        return [with_results(self.op)]


@dataclass(eq=False)
class Drop(Step):
    """Take a result or block argument out of `op`, with the operands that supply it."""

    op: Operation
    value: Value

    def facts(self, program: Program, at: Position) -> Iterable[Fact]:
        return [("planned_drop", (at.plan, self.value.id))]

    def apply(self, changes: Changes, made: Made) -> None:
        changes.drop(self.op, self.value)

    def changes(self) -> Iterable[Ids]:
        return only(self.value)


@dataclass(eq=False)
class Realign(Step):
    """Reorder what the test of an `scf.while` passes on. `order` has its results, and arguments of the test to add."""

    loop: Operation
    order: Sequence[Value]

    def facts(self, program: Program, at: Position) -> Iterable[Fact]:
        return [("planned_position", (at.plan, self.loop.id, index, each.id)) for index, each in enumerate(self.order)]

    def apply(self, changes: Changes, made: Made) -> None:
        changes.realigned[self.loop] = self.order

    def changes(self) -> Iterable[Ids]:
        return [with_results(self.loop)]

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return only(*outer_operands(program, self.loop))


@dataclass(eq=False)
class Merge(Step):
    """Append the body of one `affine.for` to that of an earlier one."""

    first: Operation
    second: Operation

    def facts(self, program: Program, at: Position) -> Iterable[Fact]:
        return [("planned_merge", (at.plan, self.first.id, self.second.id))]

    def apply(self, changes: Changes, made: Made) -> None:
        changes.merge(self.first, self.second)

    def changes(self) -> Iterable[Ids]:
        return [(self.first.id, with_results(self.second)[1])]

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return only(*outer_operands(program, self.second))
