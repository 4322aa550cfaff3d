"""The step that computes one tile of a linalg operation, and the questions about tiles that go to isl."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from whycopy.arithmetic import presburger
from whycopy.arithmetic.tiling import Tiling, Window, tiling
from whycopy.folds.plans.creations import box_of, box_values
from whycopy.folds.plans.plan import Creation, Fact, Ids, Made, Planned, Question, only, outer_operands
from whycopy.frontend import attributes
from whycopy.frontend.editor.builder import Builder
from whycopy.frontend.editor.changes import Changes, Copy
from whycopy.frontend.editor.names import defined_inside
from whycopy.frontend.editor.printer import Box, Index, NewValue, Operand
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program


@dataclass(eq=False)
class Tile(Creation):
    """The part of the result of `op` that the slice `site` takes, computed in `destination`."""

    op: Operation
    site: Operation
    destination: Planned
    elementwise: Collection[str]
    """The names of the operations whose indexing maps are all the identity."""
    inputs_in_destination: Collection[Use] = ()

    @property
    def like(self) -> Value:
        return self.site.results[0]

    def inputs(self) -> Iterable[Planned]:
        return [self.destination, *box_values(self.site)]

    def tiling(self, program: Program) -> Tiling | None:
        return tiling(program, self.op, self.site, self.elementwise)

    def meaning(self, program: Program) -> Iterator[Fact]:
        yield "planned_clone", (self.id, self.op.id)
        yield "planned_tile", (self.id, self.site.id, self.destination.id)
        yield "planned_after_model", (self.id, self.site.id)
        yield from (("planned_tile_input", (self.id, use.id)) for use in self.inputs_in_destination)
        if self.tiling(program):
            yield "tileable", (self.site.id, self.op.id)

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return [*super().relies_on(program), (self.op.id, self.op.last), *only(*outer_operands(program, self.op))]

    def build(self, changes: Changes, made: Made) -> Operand:
        builder, box, parts = changes.before(self.before), box_of(self.site), self.tiling(changes.program)
        assert parts is not None and self.type.shape is not None
        # A fill works at any rank; other operations get back the dimensions of size 1 that the site leaves out.
        drops_rank = len(self.type.shape) < len(box[1]) and self.op.name != "linalg.fill"
        groups = _kept_groups(box[1], self.type.shape)
        destination = made[self.destination]
        destination = builder.expanded(destination, groups, box[1], "expanded") if drops_rank else destination
        in_destination = [self.op.operands[-1], *self.inputs_in_destination]
        operands = {
            use: destination if use in in_destination else _part(builder, use, parts, box) for use in self.op.operands
        }
        copy = changes.copy(self.op, self.before, operands, destination.type)
        _shift_indices(changes.program, copy, parts, box)
        return builder.collapsed(copy.result, groups, self.type, "collapsed") if drops_rank else copy.result


def _kept_groups(sizes: Sequence[Index], shape: Sequence[int | None]) -> list[list[int]]:
    """For each dimension that a slice keeps, itself and those of size 1 that it leaves out beside it."""
    groups: list[list[int]] = []
    waiting: list[int] = []
    for dimension, size in enumerate(sizes):
        waiting.append(dimension)
        if len(groups) < len(shape) and shape[len(groups)] == (size if isinstance(size, int) else None):
            groups.append(waiting)
            waiting = []
    return [*groups[:-1], groups[-1] + waiting] if groups else []


def _part(builder: Builder, use: Use, parts: Tiling, box: Box) -> Operand:
    """What the tile needs of an operand."""
    value, (offsets, sizes, strides) = use.value, box
    if not any(isinstance(part, Window) or part in parts.cut_loops.values() for part in parts.operands[use.index]):
        return value
    extents: list[tuple[Index, Index, Index]] = []
    for dimension, part in enumerate(parts.operands[use.index]):
        if part is None:
            extents.append((0, builder.size(value, dimension), 1))
        elif isinstance(part, Window):
            start: Index = 0
            for along, weight in sorted(part.weights.items()):
                start = builder.sum(start, builder.product(offsets[along], weight))
            extents.append((start, part.size, 1))
        else:
            extents.append((offsets[part], sizes[part], strides[part]))
    return builder.slice(value, list(zip(*extents, strict=True)), f"{value.name.partition('#')[0]}_tile")


def _shift_indices(program: Program, copy: Copy, parts: Tiling, box: Box) -> None:
    """Let each `linalg.index` count from the tile's offset, in steps of its stride."""
    for value in defined_inside(program, copy.op):
        index = value.producer
        if index is None or index.name != "linalg.index":
            continue
        owner = next(outer for outer in index.ancestors() if outer.name.startswith("linalg."))
        loop = attributes.integer(index, "dim")
        if loop is None:
            raise ValueError("the dimension of a `linalg.index` cannot be read")
        if owner is copy.op and loop in parts.cut_loops:
            offset, _, stride = (each[parts.cut_loops[loop]] for each in box)
            if (offset, stride) != (0, 1):
                local = copy.renamed[value] = NewValue(value.name, value.type)
                builder = Builder(copy.appended.setdefault(index, []).append)
                builder.sum(builder.product(local, stride), offset)


@dataclass(frozen=True)
class SameBox(Question):
    site: Operation
    other: Operation

    def answer(self, program: Program) -> Iterator[Fact]:
        if presburger.same_slice(program, self.site, self.other):
            yield "same_box", (self.site.id, self.other.id)


@dataclass(frozen=True)
class SameIndex(Question):
    """Whether two operands that are indices have the same value, wherever both are defined."""

    use: Use
    other: Use

    def answer(self, program: Program) -> Iterator[Fact]:
        if presburger.same_entries(program, [self.use], [self.other]):
            yield "same_index", (self.use.id, self.other.value.id)


@dataclass(frozen=True)
class TilesDisjoint(Question):
    site: Operation
    loop: Operation

    def answer(self, program: Program) -> Iterator[Fact]:
        if presburger.visits_once(program, self.site, self.loop):
            yield "tiles_disjoint", (self.site.id, self.loop.id)


@dataclass(frozen=True)
class TilesCover(Question):
    """Whether the slice `site`, over a run of the loop that `init` belongs to, takes all of that init."""

    site: Operation
    init: Use
    elementwise: frozenset[str] = frozenset()

    def answer(self, program: Program) -> Iterator[Fact]:
        whole, producer = self.init.value, self.init.value.producer
        is_linalg = producer is not None and producer.name.startswith("linalg.")
        parts = tiling(program, producer, self.site, self.elementwise) if producer and is_linalg else None
        # The loop's bounds may be sizes of the producer's inputs, which linalg requires to agree with the result's.
        alike = [
            (use.value, dimension, part)
            for use in (producer.operands if producer and parts else ())
            for dimension, part in enumerate(parts.operands[use.index] if parts else ())
            if isinstance(part, int) and use.value.type.static_shape is None
        ]
        if presburger.covers(program, self.site, self.init.op, whole, alike):
            yield "tiles_cover", (self.site.id, self.init.id)
