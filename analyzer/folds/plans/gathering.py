"""The steps that put tiles into a tensor that loops carry. rules/safety/gathering.dl has their obligations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from whycopy.folds.plans.creations import box_of, box_values
from whycopy.folds.plans.plan import Creation, Fact, Ids, Made, Planned, only
from whycopy.frontend.editor.changes import Carrying, Changes
from whycopy.frontend.editor.printer import NewValue, Operand
from whycopy.frontend.ir import Operation, Value
from whycopy.frontend.program import Program


@dataclass(eq=False)
class Inserted(Creation):
    """`whole`, with `tile` where the slice `site` takes it from a tensor of the same sizes."""

    tile: Planned
    whole: Value
    site: Operation

    @property
    def like(self) -> Value:
        return self.whole

    def inputs(self) -> Iterable[Planned]:
        return [self.tile, self.whole, *box_values(self.site)]

    def meaning(self, program: Program) -> Iterable[Fact]:
        return [("planned_tile_insertion", (self.id, self.tile.id, self.whole.id, self.site.id))]

    def build(self, changes: Changes, made: Made) -> Operand:
        builder, operands = changes.before(self.before), [made[self.tile], self.whole]
        return builder.operation("tensor.insert_slice", operands, self.type, "seeded", box_of(self.site))


@dataclass(eq=False)
class Gatherer(Creation):
    """A new tensor like the source of the slice `before`, which all loops from `outermost` down to that carry."""

    outermost: Operation
    start: Planned

    @property
    def like(self) -> Value:
        return self.before.operands[0].value

    @property
    def loops(self) -> list[Operation]:
        """Outermost first."""
        return [op for op in self.before.ancestors() if op.id >= self.outermost.id][::-1]

    def inputs(self) -> Iterable[Planned]:
        return ()

    def meaning(self, program: Program) -> Iterable[Fact]:
        return [("planned_gatherer", (self.id, self.outermost.id, self.start.id))]

    def build(self, changes: Changes, made: Made) -> Operand:
        carried = made[self.start]
        for loop in self.loops:
            added = Carrying(carried, NewValue("tiles", self.type), NewValue(self.like.name, self.type))
            changes.carrying[loop], carried = added, added.argument
        return carried

    def changes(self) -> Iterable[Ids]:
        return [(self.outermost.id, self.outermost.last)]

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return only(self.start)


@dataclass(eq=False)
class Gathered(Creation):
    """What the gatherer ends as, if each trip inserts `tile` into it. It stands just after its loops."""

    gatherer: Gatherer
    tile: Planned

    @property
    def like(self) -> Value:
        return self.gatherer.like

    def inputs(self) -> Iterable[Planned]:
        return ()

    def meaning(self, program: Program) -> Iterable[Fact]:
        return [("planned_gathering", (self.id, self.gatherer.id, self.tile.id))]

    def build(self, changes: Changes, made: Made) -> Operand:
        site, loops = self.gatherer.before, self.gatherer.loops
        name, end = "tensor.insert_slice", site.block.operations[-1]
        if loops[-1].name == "scf.forall":
            name, end = "tensor.parallel_insert_slice", end.regions[0].blocks[0].operations[0]
        operands = [made[self.tile], made[self.gatherer]]
        value = changes.before(end).operation(name, operands, self.type, "gathered", box_of(site))
        for loop in reversed(loops):
            changes.carrying[loop].yielded = value if loop.name == "scf.for" else None
            value = changes.carrying[loop].result
        return value
