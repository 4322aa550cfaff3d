"""The steps that assemble a pad or a concat in a buffer of its final size, called its frame."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce

from whycopy.facts.parts import padding_value
from whycopy.folds.plans.extents import build_extents, extent_inputs
from whycopy.folds.plans.plan import Creation, Fact, Ids, Made, Planned, only
from whycopy.frontend import attributes
from whycopy.frontend.editor.builder import Builder
from whycopy.frontend.editor.changes import Changes
from whycopy.frontend.editor.printer import Box, Index, Operand
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program


def parts_of(join: Operation) -> list[Use]:
    return join.operands[:1] if join.name == "tensor.pad" else join.operands


@dataclass(eq=False)
class Frame(Creation):
    """A new buffer for the result of `join`, which holds the padding if that is a pad."""

    join: Operation
    nested: dict[Use, int]
    """The parts that are concats whose own parts go straight into the frame, outer ones first. Each has the number of
    insertions after which it is complete."""
    boxes: dict[Use, Box] = field(init=False, default_factory=dict)

    @property
    def like(self) -> Value:
        return self.join.results[0]

    @property
    def joins(self) -> list[Operation]:
        return [self.join, *(use.value.producer for use in self.nested if use.value.producer)]

    @property
    def leaves(self) -> list[Use]:
        return [use for join in self.joins for use in parts_of(join) if use not in self.nested]

    def inputs(self) -> list[Value]:
        values = [value for use in self.leaves for value in extent_inputs(use.value)]
        if self.join.name == "tensor.pad":
            padding = padding_value(self.join)
            values += [use.value for use in self.join.operands[1:]]
            values += [padding] if padding and padding.id < self.join.id else []
        return values

    def meaning(self, program: Program) -> Iterator[Fact]:
        yield "planned_frame", (self.id, self.join.id)
        yield from (("planned_after_model", (self.id, join.id)) for join in self.joins)
        yield from (("planned_nesting", (self.id, use.id, count)) for use, count in self.nested.items())

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return [*super().relies_on(program), *((join.id, join.last) for join in self.joins)]

    def build(self, changes: Changes, made: Made) -> Operand:
        builder = changes.before(self.before)
        sizes = {use.value: build_extents(builder, use.value) for use in self.leaves}
        for join in reversed(self.joins):
            sizes[join.results[0]] = builder.typed_sizes(_joined_sizes(builder, join, sizes), join.results[0].type)
        corners: dict[Operation | None, list[Index]] = {self.join: [0] * len(sizes[self.like])}
        for join in self.joins:
            for use, corner in _corners(builder, join, corners[join], sizes):
                self.boxes[use] = [corner, sizes[use.value], [1] * len(corner)]
                corners |= {use.value.producer: corner} if use in self.nested else {}
        dynamic = [size for size in sizes[self.like] if not isinstance(size, int)]
        # CSE would merge two empty tensors of one size, and One-Shot would then copy.
        frame = builder.operation("bufferization.alloc_tensor", dynamic, self.type, "frame")
        if self.join.name == "tensor.pad":
            frame = builder.operation("linalg.fill", [_padding(builder, self.join), frame], self.type, "border")
        return frame


def _sides(pad: Operation) -> list[list[Index]]:
    sides = attributes.mixed(pad, ("static_low", "static_high"), 1)
    return [[entry if isinstance(entry, int) else entry.value for entry in side] for side in sides]


def _axis(concat: Operation) -> int:
    if (axis := attributes.integer(concat, "dim")) is None:
        raise ValueError("the dimension of a `tensor.concat` cannot be read")
    return axis


def _joined_sizes(builder: Builder, join: Operation, sizes: dict[Value, list[Index]]) -> Iterator[Index]:
    parts = [sizes[use.value] for use in parts_of(join)]
    for position, static in enumerate(join.results[0].type.shape or ()):
        if static is not None:
            yield static
        elif join.name == "tensor.pad":
            yield reduce(builder.sum, (each[position] for each in (*parts, *_sides(join))))
        else:
            yield reduce(builder.sum, (each[position] for each in (parts if position == _axis(join) else parts[:1])))


def _corners(
    builder: Builder, join: Operation, corner: Sequence[Index], sizes: dict[Value, list[Index]]
) -> Iterator[tuple[Use, list[Index]]]:
    """Where each part of `join` begins in the frame, if `join` itself begins at `corner`."""
    if join.name == "tensor.pad":
        yield join.operands[0], list(map(builder.sum, corner, _sides(join)[0]))
        return
    axis, corner = _axis(join), list(corner)
    for use in join.operands:
        yield use, list(corner)
        if use is not join.operands[-1]:
            corner[axis] = builder.sum(corner[axis], sizes[use.value][axis])


def _padding(builder: Builder, pad: Operation) -> Operand:
    value = padding_value(pad)
    assert value is not None
    return builder.constant_like(value.producer) if value.producer and value.id > pad.id else value


@dataclass(eq=False)
class Insertion(Creation):
    """`version`, which is a frame or an insertion into one, with the value of `part` in its place."""

    frame: Frame
    version: Creation
    part: Use

    @property
    def like(self) -> Value:
        return self.frame.like

    def inputs(self) -> Iterable[Planned]:
        return [self.version, self.part.value]

    def meaning(self, program: Program) -> Iterable[Fact]:
        return [("planned_insertion", (self.id, self.version.id, self.part.id))]

    def build(self, changes: Changes, made: Made) -> Operand:
        operands, box = [self.part.value, made[self.version]], self.frame.boxes[self.part]
        return changes.before(self.before).operation("tensor.insert_slice", operands, self.type, "joined", box)


@dataclass(eq=False)
class Place(Creation):
    """The slice of `version` in which `part` belongs."""

    frame: Frame
    version: Creation
    part: Use

    @property
    def like(self) -> Value:
        return self.part.value

    def inputs(self) -> Iterable[Planned]:
        return [self.version]

    def meaning(self, program: Program) -> Iterable[Fact]:
        return [("planned_place", (self.id, self.version.id, self.part.id))]

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return only(self.before, self.part.value)

    def build(self, changes: Changes, made: Made) -> Operand:
        return changes.before(self.before).slice(made[self.version], self.frame.boxes[self.part], "part", self.type)


@dataclass(eq=False)
class Span(Creation):
    """The slice of `version` that holds the parts of `concat`, which are those of the frame from `first` on."""

    frame: Frame
    version: Creation
    first: Use
    concat: Operation

    @property
    def like(self) -> Value:
        return self.concat.results[0]

    def inputs(self) -> Iterable[Planned]:
        return [self.version]

    def meaning(self, program: Program) -> Iterable[Fact]:
        return [("planned_span", (self.id, self.version.id, self.first.id, self.concat.id))]

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return [*only(self.before), (self.concat.id, self.concat.last)]

    def build(self, changes: Changes, made: Made) -> Operand:
        builder, (corner, _, strides) = changes.before(self.before), self.frame.boxes[self.first]
        sizes = {use.value: list(self.frame.boxes[use][1]) for use in self.first.op.operands}
        spanned = builder.typed_sizes(_joined_sizes(builder, self.concat, sizes), self.type)
        return builder.slice(made[self.version], [corner, spanned, strides], "parts", self.type)
