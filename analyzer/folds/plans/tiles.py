"""The step that computes one tile of a linalg operation, and the questions about tiles that go to isl."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from whycopy.arithmetic import presburger
from whycopy.arithmetic.reshaped_boxes import RESHAPES, Extent, Offset, box_behind, own_box
from whycopy.arithmetic.tiling import Obstacle, Tiling, Window, tiling
from whycopy.folds.plans.creations import box_of, box_values
from whycopy.folds.plans.plan import Creation, Fact, Ids, Made, Planned, Question, only, outer_operands
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_maps
from whycopy.frontend.editor.builder import Builder, shape_of, unit_groups
from whycopy.frontend.editor.changes import Changes, Copy
from whycopy.frontend.editor.maps import can_restate_maps
from whycopy.frontend.editor.names import defined_inside
from whycopy.frontend.editor.printer import Box, Index, NewValue, Operand
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program


def reshape_between(op: Operation, site: Operation) -> Operation | None:
    """The reshape that the slice `site` looks through, if it cuts a tensor of another rank than `op` gives."""
    whole = site.operands[0].value
    is_reshaped = whole.producer and whole.producer.name in RESHAPES and site.name == "tensor.extract_slice"
    same_rank = len(whole.type.shape or ()) == len(op.results[0].type.shape or ())
    return whole.producer if is_reshaped and not same_rank else None


def box_in_result(program: Program, op: Operation, site: Operation) -> list[Extent] | None:
    reshape = reshape_between(op, site)
    return box_behind(program, site, reshape) if reshape else own_box(site)


def tiling_for(program: Program, op: Operation, site: Operation, names: Collection[str]) -> Tiling | Obstacle | None:
    """`names` are those of the elementwise operations."""
    box = box_in_result(program, op, site)
    found = None if box is None else tiling(program, op, box, names)
    is_stuck = isinstance(found, Tiling) and any(_shifted_maps(op, found)) and not can_restate_maps(program, op)
    return None if is_stuck else found


def _shifted_maps(op: Operation, parts: Tiling) -> list[Sequence[str] | None]:
    """The indices of each operand that has one which runs backwards, for a slice of that operand."""
    maps: list[Sequence[str] | None] = []
    for indexing, own in zip(affine_maps(attributes.stated_maps(op)), parts.operands, strict=False):
        shifts = [part.shift if isinstance(part, Window) else 0 for part in own]
        pairs = zip(indexing.results if indexing else (), shifts, strict=False)
        maps.append([index.spelling + f" - {shift}" * bool(shift) for index, shift in pairs] if any(shifts) else None)
    return maps


@dataclass(eq=False)
class Tile(Creation):
    """The part of the result of `op` that the slice `site` takes, computed in `destination`."""

    op: Operation
    site: Operation
    destination: Planned
    elementwise: Collection[str]
    """The names of the operations whose indexing maps are all the identity."""
    inputs_in_destination: Collection[Use] = ()
    hint: str = ""

    @property
    def like(self) -> Value:
        return self.site.results[0]

    def inputs(self) -> Iterable[Planned]:
        return [self.destination, *box_values(self.site)]

    def tiling(self, program: Program) -> Tiling | None:
        found = tiling_for(program, self.op, self.site, self.elementwise)
        return found if isinstance(found, Tiling) else None

    def meaning(self, program: Program) -> Iterator[Fact]:
        yield "planned_clone", (self.id, self.op.id)
        yield "planned_tile", (self.id, self.site.id, self.destination.id)
        yield "planned_after_model", (self.id, self.site.id)
        yield from (("planned_tile_input", (self.id, use.id)) for use in self.inputs_in_destination)
        if reshape := reshape_between(self.op, self.site):
            yield "planned_tile_through", (self.id, reshape.id)
        if self.tiling(program):
            yield "tileable", (self.site.id, self.op.id)

    def relies_on(self, program: Program) -> Iterable[Ids]:
        return [*super().relies_on(program), (self.op.id, self.op.last), *only(*outer_operands(program, self.op))]

    def build(self, changes: Changes, made: Made) -> Operand:
        builder, sizes, parts = changes.before(self.before), box_of(self.site)[1], self.tiling(changes.program)
        extents, reshape = box_in_result(changes.program, self.op, self.site), reshape_between(self.op, self.site)
        assert parts is not None and extents is not None and self.type.shape is not None
        in_destination = [self.op.operands[-1], *self.inputs_in_destination]
        destination = made[self.destination]
        # A fill works in any shape; other operations get back the dimensions that the site leaves out or regroups.
        if self.op.name == "linalg.fill":
            return self._copy(changes, {self.op.operands[-1]: destination}).result
        box = list(zip(*([_built(builder, entry) for entry in each] for each in extents), strict=True)) or [(), (), ()]
        shapes: list[tuple[Sequence[Index], Sequence[Sequence[int]]]] = []
        if len(self.type.shape) < len(sizes):
            if (kept := unit_groups(self.type.shape, shape_of(sizes))) is None:
                raise ValueError("the type of a slice does not fit its sizes")
            shapes.append((sizes, kept))
        shapes += [(box[1], attributes.reassociation(reshape) or [])] if reshape else []
        for wanted, groups in shapes:
            destination = _reshaped(builder, destination, groups, wanted)
        operands = {
            use: destination if use in in_destination else _part(builder, use, parts, box) for use in self.op.operands
        }
        copy = self._copy(changes, operands)
        copy.maps = _shifted_maps(self.op, parts)
        _shift_indices(changes.program, copy, parts, box)
        tile: Operand = copy.result
        if reshape:
            tile = _reshaped(builder, tile, shapes.pop()[1], sizes)
        return builder.collapsed(tile, shapes[0][1], self.type, "collapsed") if shapes else tile

    def _copy(self, changes: Changes, operands: Mapping[Use, Operand]) -> Copy:
        copy = changes.copy(self.op, self.before, operands, operands[self.op.operands[-1]].type)
        copy.result.hint = self.hint or copy.result.hint
        return copy


def _built(builder: Builder, entry: int | Use | Offset) -> Index:
    if not isinstance(entry, Offset):
        return entry if isinstance(entry, int) else entry.value
    total: Index = 0
    for term, weight in entry.terms:
        total = builder.sum(total, builder.product(_built(builder, term), weight))
    return builder.digit(total, entry.divisor, entry.modulus)


def _reshaped(builder: Builder, source: Operand, groups: Sequence[Sequence[int]], sizes: Sequence[Index]) -> Operand:
    if len(sizes) > len(source.type.shape or ()):
        return builder.expanded(source, groups, sizes, "expanded")
    return builder.collapsed(source, groups, source.type.with_shape(shape_of(sizes)), "collapsed")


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
            start: Index = part.shift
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
    at: Operation | None = None
    """An inner loop around the site, to ask about the slice as if it stood just before that."""

    def answer(self, program: Program) -> Iterator[Fact]:
        if presburger.visits_once(program, self.site, self.loop, self.at):
            ids = self.site.id, self.loop.id
            yield ("tiles_disjoint_at", (*ids, self.at.id)) if self.at else ("tiles_disjoint", ids)


@dataclass(frozen=True)
class InBounds(Question):
    site: Operation

    def answer(self, program: Program) -> Iterator[Fact]:
        if presburger.in_bounds(program, self.site):
            yield "always_in_bounds", (self.site.id,)


@dataclass(frozen=True)
class TilesCover(Question):
    """Whether the slice `site`, over a run of the loop that `init` belongs to, takes all of that init."""

    site: Operation
    init: Use
    elementwise: frozenset[str] = frozenset()
    at: Operation | None = None
    """As in `TilesDisjoint`."""

    def answer(self, program: Program) -> Iterator[Fact]:
        alike = _alike_sizes(program, self.site, self.init.value, self.elementwise)
        if presburger.covers(program, self.site, self.init.op, self.init.value, alike, self.at):
            ids = self.site.id, self.init.id
            yield ("tiles_cover_at", (*ids, self.at.id)) if self.at else ("tiles_cover", ids)


@dataclass(frozen=True)
class TilesCoverSource(Question):
    """Whether the slice `site`, over a run of `loop`, takes all of its own source."""

    site: Operation
    loop: Operation
    elementwise: frozenset[str] = frozenset()

    def answer(self, program: Program) -> Iterator[Fact]:
        whole = self.site.operands[0].value
        alike = _alike_sizes(program, self.site, whole, self.elementwise)
        if presburger.covers(program, self.site, self.loop, whole, alike):
            yield "tiles_cover_source", (self.site.id, self.loop.id)


def _alike_sizes(
    program: Program, site: Operation, whole: Value, elementwise: Collection[str]
) -> list[tuple[Value, int, int]]:
    """A loop's bounds may be sizes of the producer's inputs, which linalg requires to agree with those of `whole`."""
    producer = whole.producer
    if producer is None or not producer.name.startswith("linalg."):
        return []
    parts = tiling(program, producer, own_box(site), elementwise)
    return [
        (use.value, dimension, part)
        for use, own in zip(producer.operands, parts.operands if isinstance(parts, Tiling) else (), strict=False)
        for dimension, part in enumerate(own)
        if isinstance(part, int) and use.value.type.static_shape is None
    ]
