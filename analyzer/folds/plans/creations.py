"""The steps that make a value. Each takes its type, sizes and offsets from something that the program has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from whycopy.folds.plans.extents import stated_sizes
from whycopy.folds.plans.plan import Creation, Fact, Ids, Made, Planned, only, outer_operands
from whycopy.frontend.attributes import slice_lists
from whycopy.frontend.editor.changes import Changes
from whycopy.frontend.editor.printer import Index, Operand
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program


def box_of(op: Operation) -> list[list[Index]]:
    """The offsets, sizes and strides of an extraction or insertion."""
    return [[entry if isinstance(entry, int) else entry.value for entry in each] for each in slice_lists(op)]


def box_values(op: Operation) -> list[Value]:
    return [entry for each in box_of(op) for entry in each if isinstance(entry, Value)]


@dataclass(eq=False)
class Empty(Creation):
    """A buffer without contents, with the sizes of `model`."""

    model: Value
    lasting: bool = False
    """Make it a `bufferization.alloc_tensor`, which CSE does not merge with its like."""

    @property
    def like(self) -> Value:
        return self.model

    def _stated_sizes(self) -> list[Value] | None:
        """The dynamic sizes, where the model's definition names them."""
        stated = stated_sizes(self.model.producer) if self.model.producer else []
        return stated if len(stated) == (self.type.shape or ()).count(None) else None

    def _comes_first(self) -> bool:
        return self.before.id < self.model.id

    def inputs(self) -> Iterable[Planned]:
        if self.type.static_shape is not None:
            return ()
        sizes = self._stated_sizes()
        return sizes if sizes is not None and self._comes_first() else [self.model]

    def meaning(self, program: Program) -> Iterator[Fact]:
        if self.type.static_shape is None and self._comes_first() and self.model.producer:
            yield "planned_after_model", (self.id, self.model.producer.id)

    def build(self, changes: Changes, made: Made) -> Operand:
        builder = changes.before(self.before)
        sizes = self._stated_sizes() if self.type.static_shape is None else []
        operands = [size for size in builder.sizes(self.model) if not isinstance(size, int)] if sizes is None else sizes
        name = "bufferization.alloc_tensor" if self.lasting else "tensor.empty"
        return builder.operation(name, operands, self.type, "empty")


@dataclass(eq=False)
class Slice(Creation):
    """The part of `source` that `model` extracts from, or inserts into, a tensor of the same sizes."""

    source: Planned
    model: Operation
    hint: str = "slice"

    @property
    def _extracts(self) -> bool:
        return self.model.name == "tensor.extract_slice"

    @property
    def like(self) -> Value:
        return self.model.results[0] if self._extracts else self.model.operands[0].value

    def inputs(self) -> Iterable[Planned]:
        return [self.source, *box_values(self.model)]

    def meaning(self, program: Program) -> Iterator[Fact]:
        whole = self.model.operands[not self._extracts].value
        yield "planned_view", (self.id, self.source.id, self.model.id, whole.id)
        yield "planned_after_model", (self.id, self.model.id)

    def build(self, changes: Changes, made: Made) -> Operand:
        return changes.before(self.before).slice(made[self.source], box_of(self.model), self.hint, self.type)

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return [*super().relies_on(program), (self.model.id, self.model.last)]


@dataclass(eq=False)
class Borrow(Creation):
    """A writable tensor in the memref that a `materialize_in_destination` copies into."""

    materialization: Operation

    @property
    def like(self) -> Value:
        return self.materialization.operands[0].value

    def inputs(self) -> Iterable[Planned]:
        return [self.materialization.operands[1].value]

    def meaning(self, program: Program) -> Iterator[Fact]:
        yield "planned_borrow", (self.id, self.materialization.id)
        yield "planned_after_model", (self.id, self.materialization.id)

    def build(self, changes: Changes, made: Made) -> Operand:
        # Only one operation may claim a memref with `restrict`, and the new one does.
        changes.removed_attributes.append((self.materialization, "restrict"))
        memref, builder = self.materialization.operands[1].value, changes.before(self.before)
        return builder.operation(
            "bufferization.to_tensor", [memref], self.type, "destination", restrict="", writable=""
        )


@dataclass(eq=False)
class Snapshot(Creation):
    """A copy of `source` in a buffer of its own."""

    source: Value

    @property
    def like(self) -> Value:
        return self.source

    def inputs(self) -> Iterable[Planned]:
        return [self.source]

    def meaning(self, program: Program) -> Iterable[Fact]:
        return [("planned_snapshot", (self.id, self.source.id))]

    def build(self, changes: Changes, made: Made) -> Operand:
        return changes.before(self.before).operation("bufferization.alloc_tensor", [self.source], self.type, "copy")


@dataclass(eq=False)
class Clone(Creation):
    """An operation with one result once more, with other values for some of its operands."""

    op: Operation
    operands: Mapping[Use, Planned] = field(default_factory=dict)

    @property
    def like(self) -> Value:
        (result,) = self.op.results
        return result

    def inputs(self) -> Iterable[Planned]:
        return self.operands.values()

    def meaning(self, program: Program) -> Iterator[Fact]:
        yield "planned_clone", (self.id, self.op.id)
        yield from (("planned_clone_operand", (self.id, use.id, value.id)) for use, value in self.operands.items())

    def build(self, changes: Changes, made: Made) -> Operand:
        return changes.copy(self.op, self.before, {use: made[value] for use, value in self.operands.items()}).result

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return [*super().relies_on(program), (self.op.id, self.op.last), *only(*outer_operands(program, self.op))]
