"""The steps that give a tensor's elements to another buffer. rules/safety/contents.dl has their obligations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from whycopy.facts.splats import splat_element
from whycopy.folds.plans.plan import Creation, Fact, Made, Planned
from whycopy.frontend.editor.changes import Changes
from whycopy.frontend.editor.printer import Operand
from whycopy.frontend.ir import Operation, Value
from whycopy.frontend.program import Program


@dataclass(eq=False)
class CopyInto(Creation):
    """`source`, copied over all of `destination`."""

    source: Planned
    destination: Planned

    @property
    def like(self) -> Value:
        return self.source.like if isinstance(self.source, Creation) else self.source

    def inputs(self) -> Iterable[Planned]:
        return [self.source, self.destination]

    def meaning(self, program: Program) -> Iterable[Fact]:
        return [("planned_copy_into", (self.id, self.source.id, self.destination.id))]

    def build(self, changes: Changes, made: Made) -> Operand:
        # Unlike an insertion of the whole, this is not canonicalized away before One-Shot runs.
        name, operands = "bufferization.materialize_in_destination", [made[self.source], made[self.destination]]
        return changes.before(self.before).operation(name, operands, self.type, "copy")


@dataclass(eq=False)
class Splat(Creation):
    """`model`, which is a splat constant or a view of one, as a fill of `destination`."""

    model: Value
    constant: Operation
    destination: Planned

    @property
    def like(self) -> Value:
        return self.model

    def inputs(self) -> Iterable[Planned]:
        return [self.destination]

    def meaning(self, program: Program) -> Iterable[Fact]:
        return [("planned_splat", (self.id, self.constant.id, self.destination.id))]

    def build(self, changes: Changes, made: Made) -> Operand:
        builder, element = changes.before(self.before), splat_element(self.constant)
        assert element is not None
        scalar = builder.operation("arith.constant", [], self.type.element_type, "element", value=element)
        return builder.operation("linalg.fill", [scalar, made[self.destination]], self.type, "filled")
