"""A plan, and what all its steps have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from whycopy.frontend.editor.changes import Changes, uses_in
from whycopy.frontend.editor.printer import Operand
from whycopy.frontend.ir import Entity, Operation, Value
from whycopy.frontend.program import Program
from whycopy.frontend.types import Type

Fact = tuple[str, tuple[int, ...]]
"""A relation of rules/safety, and a row of it."""
Ids = tuple[int, int]
"""The first and the last id of a stretch of the program."""


class Position(NamedTuple):
    """Which step of which plan."""

    plan: int
    order: int


class Step(ABC):
    """The kernel checks what `facts` states and the editor does what `apply` asks, so the two must say the same."""

    @abstractmethod
    def facts(self, program: Program, at: Position) -> Iterable[Fact]: ...

    @abstractmethod
    def apply(self, changes: Changes, made: Made) -> None: ...

    def changes(self) -> Iterable[Ids]:
        """What no other plan of the same round may change or rely on."""
        return ()

    def relies_on(self, program: Program) -> Iterable[Ids]:
        """What no other plan of the same round may change."""
        return ()


@dataclass(eq=False)
class Creation(Step):
    """A step that makes a value, and stands for that value in later steps of its plan."""

    before: Operation
    id: int = field(init=False, default=0)

    @property
    @abstractmethod
    def like(self) -> Value:
        """A value of the program with the same type and sizes."""

    @property
    def type(self) -> Type:
        return self.like.type

    @abstractmethod
    def inputs(self) -> Iterable[Planned]:
        """All that has to be defined where the value is made."""

    @abstractmethod
    def meaning(self, program: Program) -> Iterable[Fact]:
        """What the value is."""

    @abstractmethod
    def build(self, changes: Changes, made: Made) -> Operand: ...

    def facts(self, program: Program, at: Position) -> Iterator[Fact]:
        yield "planned_value", (self.id, at.plan, self.before.id, at.order, self.like.id)
        yield from (("planned_input", (self.id, each.id)) for each in self.inputs())
        yield from self.meaning(program)

    def apply(self, changes: Changes, made: Made) -> None:
        made[self] = self.build(changes, made)

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return only(self.before, *self.inputs())


Planned = Value | Creation


class Made(dict[Planned, Operand]):
    """What the editor has for each value of a plan."""

    def __missing__(self, value: Planned) -> Operand:
        assert isinstance(value, Value), "a plan uses a value before it creates it"
        return value


class Question(ABC):
    """A question of arithmetic whose answer the kernel needs. No answer is a refusal."""

    @abstractmethod
    def answer(self, program: Program) -> Iterable[Fact]: ...


AnyStep = TypeVar("AnyStep", bound=Step)


@dataclass(eq=False)
class Plan:
    sites: Sequence[int]
    """The candidates that it settles. Of the plans for a site, the earlier is preferred."""
    steps: list[Step] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    claims: list[Ids] = field(default_factory=list)
    """What no other plan of the same round may touch, beyond what the steps change."""
    followers: list[int] = field(default_factory=list)
    """Where else it applies its fold, which would be a candidate only once the sites are settled."""

    def add(self, step: AnyStep) -> AnyStep:
        self.steps.append(step)
        return step


def only(*entities: Entity | Creation) -> list[Ids]:
    return [(each.id, each.id) for each in entities if not isinstance(each, Creation)]


def with_results(op: Operation) -> Ids:
    return op.id, op.last + len(op.results)


def outer_operands(program: Program, op: Operation) -> list[Value]:
    """The values from outside that `op` uses, itself or in its regions."""
    return [use.value for use in uses_in(program, op) if use.value.id < op.id]
