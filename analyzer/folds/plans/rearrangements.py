"""The steps that take elements from where they lie, instead of from a rearranged copy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from whycopy.arithmetic.rearrangements import Reading, loops_of, readings
from whycopy.folds.plans.creations import box_of
from whycopy.folds.plans.extents import build_extents, extent_inputs
from whycopy.folds.plans.plan import Creation, Fact, Ids, Made, Planned, Position, Step, only
from whycopy.frontend import attributes
from whycopy.frontend.editor.builder import Builder
from whycopy.frontend.editor.changes import Changes
from whycopy.frontend.editor.maps import can_restate_maps
from whycopy.frontend.editor.printer import Index, Operand
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program


@dataclass(eq=False)
class SourceView(Creation):
    """`source`, which `before` copies, with the dimensions of size 1 that the copy has."""

    source: Value

    @property
    def like(self) -> Value:
        return self.before.results[0]

    def inputs(self) -> Iterable[Planned]:
        return [self.source]

    def meaning(self, program: Program) -> Iterable[Fact]:
        return [("planned_source_view", (self.id, self.before.id))]

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return [*super().relies_on(program), (self.before.id, self.before.last)]

    def build(self, changes: Changes, made: Made) -> Operand:
        return changes.before(self.before).with_unit_dimensions(self.source, self.type.shape or ())


@dataclass(eq=False)
class Unreshaped(Creation):
    """`source`, which has the sizes of the result of `reshape`, in the shape of that operation's operand."""

    source: Planned
    reshape: Operation

    @property
    def like(self) -> Value:
        return self.reshape.operands[0].value

    @property
    def _expands(self) -> bool:
        return self.reshape.name == "tensor.collapse_shape"

    def inputs(self) -> Iterable[Planned]:
        return [self.source, *(extent_inputs(self.like) if self._expands else ())]

    def meaning(self, program: Program) -> Iterator[Fact]:
        yield "planned_view", (self.id, self.source.id, self.reshape.id, self.reshape.results[0].id)
        yield "planned_after_model", (self.id, self.reshape.id)

    def build(self, changes: Changes, made: Made) -> Operand:
        builder, groups = changes.before(self.before), attributes.reassociation(self.reshape)
        if groups is None:
            raise ValueError(f"the reassociation of a `{self.reshape.name}` cannot be read")
        if self._expands:
            return builder.expanded(made[self.source], groups, build_extents(builder, self.like), "expanded")
        return builder.collapsed(made[self.source], groups, self.type, "collapsed")


@dataclass(eq=False)
class ReadThrough(Step):
    """Let these inputs of one linalg operation, views of the result of `op`, read its source by other indexing maps."""

    uses: Sequence[Use]
    op: Operation

    @property
    def _reader(self) -> Operation:
        return self.uses[0].op

    def facts(self, program: Program, at: Position) -> Iterator[Fact]:
        yield from (("planned_read_through", (at.plan, use.id, self.op.id)) for use in self.uses)
        if readings(self.uses, self.op) and can_restate_maps(program, self._reader):
            yield from (("reindexable", (at.plan, use.id)) for use in self.uses)

    def changes(self) -> Iterable[Ids]:
        return [*only(self._reader), *only(*self._reader.operands)]

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return [(self.op.id, self.op.last), *only(self.op.operands[0].value)]

    def apply(self, changes: Changes, made: Made) -> None:
        found, loops = readings(self.uses, self.op), loops_of(self._reader)
        assert found is not None and loops is not None
        changes.reindexed[self._reader] = [
            found[use].indices if use in found else None for use in self._reader.operands
        ]
        if not attributes.stated_maps(self._reader):
            changes.reindexed[self._reader] = [
                found[use].indices if use in found else loops[use.index] for use in self._reader.operands
            ]
        for use, reading in found.items():
            changes.operands[use] = _operand(changes.before(self._reader), self.op.operands[0].value, reading)


def _operand(builder: Builder, source: Value, reading: Reading) -> Operand:
    value: Operand = source
    if reading.origin.slice:
        cuts = dict(zip(reading.origin.sliced, zip(*box_of(reading.origin.slice), strict=True), strict=True))
        whole: tuple[Index, ...] = (0, 1, 1)
        box = [cuts.get(dimension, whole) for dimension in range(len(source.type.shape or ()))]
        value = builder.slice(source, list(zip(*box, strict=True)), "slice") if box else source
    shape = value.type.shape or ()
    return builder.with_unit_dimensions(value, [1 if along is None else shape[along] for along in reading.layout])
