"""The edits of `producer-fusion`, and its arithmetic; rules/folds/producer_fusion.dl says when they are legal."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from whycopy.arithmetic import presburger
from whycopy.arithmetic.linear import tied_operand
from whycopy.arithmetic.tiling import Tiling, tiling
from whycopy.datalog.engines import Table
from whycopy.facts.solver import Solver
from whycopy.folds.base import Fold
from whycopy.folds.edits import Edit, Rewrite, independent, own_lines
from whycopy.folds.printing import delete_operation, insert_above, remove, rename
from whycopy.folds.tiles import TileWriter
from whycopy.frontend import attributes
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program

_LOOPS = ("scf.for", "scf.forall")


def _may_apply(program: Program) -> bool:
    if not program.named(*_LOOPS):
        return False
    for slice in program.named("tensor.extract_slice"):
        value = cut = slice.operands[0].value if slice.operands else None
        while value and value.producer is None and (init := tied_operand(value)) and init.value.id < value.id:
            value = init.value
        producer = value and value.producer
        is_remote = producer and producer.name.startswith("linalg.") and producer.block is not slice.block
        if producer and is_remote and not (value is cut and _reduces_into_loop_result(producer, slice)):
            return True
    return False


def _reduces_into_loop_result(op: Operation, slice: Operation) -> bool:
    """What tiling all but the reductions leaves in every layer of a model. No tile of such an init is free to write."""
    init = op.operands[-1].value if op.operands else None
    if init is None or init.producer is None or init.producer.name not in _LOOPS:
        return False
    is_carried = any(use.value is init for loop in slice.ancestors() for use in loop.operands)
    return not is_carried and "reduction" in attributes.text(op, "iterator_types")


def _answers(solver: Solver) -> dict[str, Table]:
    questions = ["fusion_asks_range", "fusion_asks_tiling", "fusion_asks_same", "fusion_asks_partition"]
    program, asked = solver.program, solver.solve([*questions, "fusion_event", "named_elementwise"])
    op, elementwise = program.operation, {name for (name,) in asked["named_elementwise"]}
    tilings = {
        (site, tiled): found
        for site, tiled in asked["fusion_asks_tiling"]
        if (found := tiling(program, op(tiled), op(site), elementwise))
    }
    tileable = {site for site, _ in tilings}
    partitions = [row for row in asked["fusion_asks_partition"] if row[0] in tileable]
    open_sites = {site for site, *_ in partitions}
    return {
        "fusion_meets": list(_first_events(asked["fusion_asks_range"], asked["fusion_event"])),
        "fusion_tiles": list(tilings),
        "fusion_reduces": list({(tiled,) for (_, tiled), found in tilings.items() if found.reduces}),
        "fusion_drops_rank": [(site,) for site in tileable if _drops_rank(op(site))],
        "fusion_same_box": [
            (site, other)
            for site, other in asked["fusion_asks_same"]
            if site in open_sites and presburger.same_slice(program, op(site), op(other))
        ],
        "fusion_once": [
            (site,) for site, _, _, loop in partitions if presburger.visits_once(program, op(site), op(loop))
        ],
        "fusion_covers": [
            (site,)
            for site, kind, whole, loop in partitions
            if kind == "carried" and _covers(program, op(site), op(loop), program.value(whole), tilings)
        ],
    }


def _covers(
    program: Program, slice: Operation, loop: Operation, whole: Value, tilings: dict[tuple[int, int], Tiling]
) -> bool:
    """The loop's bounds may be sizes of the producer's inputs, which linalg requires to agree with the result's."""
    assert whole.producer is not None
    alike = [
        (use.value, dimension, part)
        for use, parts in zip(whole.producer.operands, tilings[slice.id, whole.producer.id].operands, strict=True)
        for dimension, part in enumerate(parts)
        if isinstance(part, int) and use.value.type.static_shape is None
    ]
    return presburger.covers(program, slice, loop, whole, alike)


def _first_events(ranges: Table, events: Table) -> Iterator[tuple[Any, ...]]:
    """A binary search, where the engines would compare each range with each event. Rows come sorted."""
    places = defaultdict(list)
    for kind, root, place in events:
        places[kind, root].append(place)
    for site, subject, kind, root, after, last in ranges:
        first = bisect_right(places[kind, root], after)
        yield from ((site, subject, kind, place) for place in places[kind, root][first : first + 1] if place <= last)


def _drops_rank(slice: Operation) -> bool:
    return len(slice.results[0].type.shape or ()) < len(slice.operands[0].value.type.shape or ())


def _cut(text: str, op: Operation) -> Edit:
    """Remove `op` with the comments inside it."""
    lines = own_lines(text, op)
    if lines and not text[op.end : lines[1]].strip():
        return Edit(*lines, "")
    return Edit(op.start, op.end + text.startswith(" ", op.end), "")


class _Round:
    """The rewrites of one round. An original goes only when all of them together leave it without a user."""

    def __init__(self, program: Program, tables: dict[str, Table]) -> None:
        self._program = program
        self._elementwise = {name for (name,) in tables["named_elementwise"]}
        self._size_queries = {use for use, _ in tables["fusion_size_query"]}
        self._rows: dict[tuple[str, int], list[tuple[Any, ...]]] = defaultdict(list)
        for name in _SITE_RELATIONS:
            for site, *rest in tables[name]:
                self._rows[name, site].append(tuple(rest))
        self._needs: dict[int, list[Value]] = {}

    def _fused(self, site: int) -> list[Operation]:
        """The seed, if there is one, and the producer."""
        rows = self._rows["fusion_seed", site] + self._rows["fusion_span", site]
        return [self._program.operation(op) for op, _ in rows]

    def _moves(self, site: int, op: Operation) -> bool:
        """Whether `op` is the producer and surely goes, so that its comments can go with it."""
        return op is self._fused(site)[-1] and self._rows["fusion_other_users", site] == [(0,)]

    def rewrites(self, sites: Sequence[int]) -> list[Rewrite]:
        chosen = independent(map(self._fuse, sites))
        removals = self._removals([rewrite.site for rewrite in chosen])
        return [Rewrite(rewrite.site, [*rewrite.edits, *removals[rewrite.site]]) for rewrite in chosen]

    def _fuse(self, site: int) -> Rewrite:
        program, fused = self._program, self._fused(site)
        slice, text = program.operation(site), program.chunk_of(site).source.text
        tile, init = slice.results[0], fused[0].operands[-1].value
        ((way, place),) = self._rows["fusion_destination", site]
        needs = self._needs[site] = [use.value for op in fused for use in op.operands[:-1]]
        consumed = [program.use(use) for (use,) in self._rows["fusion_consumes", site]]
        anchor, edits = slice, []
        if way == "slot":
            ((_, slot, _),) = (row for row in self._rows["fusion_consumer", site] if row[2] == place)
            anchor, edits = program.use(slot).op, rename([program.use(slot)], tile.name)
        writer = TileWriter(program, slice, anchor)

        if way == "slot":
            destination = program.value(place).name
        elif way == "fresh":
            destination = writer.empty_tile(tile.type.element)
        else:
            needs.append(program.value(place))
            destination = writer.slice(needs[-1], needs[-1].name)
        if way in ("argument", "start", "new-start"):
            # A proof about a block argument ends when another site uses or changes it, so each claims it by an edit.
            uses = program.value(place).uses
            edits += [Edit(use.start, use.end, use.name) for use in uses if use.op.name.endswith("insert_slice")]
        if way in ("start", "new-start"):
            needs.append(init)
            before_loop = TileWriter(program, slice, consumed[0].op)
            edits += rename(consumed, init.name if way == "start" else before_loop.empty_like(init))
            edits += [insert_above(text, consumed[0].op, before_loop.operations)] if before_loop.operations else []

        in_place = [use for (use,) in self._rows["fusion_in_place_input", site]]
        for op in fused:
            parts = tiling(program, op, slice, self._elementwise)
            assert parts is not None
            is_tile = op is fused[-1] and not _drops_rank(slice)
            name = tile.name if is_tile else writer.fresh(op.results[0].name)
            writer.tiled(op, parts, destination, name, in_place, comments=self._moves(site, op))
            destination = name
        if _drops_rank(slice):
            writer.drop_rank(destination, tile)

        if anchor is slice:
            *first, last = writer.operations
            edits.append(remove(text, slice.start, slice.end, insert_above(text, slice, first).text + last))
        else:
            # This also claims the consumer's first character, which its removal in the same round would need.
            above = insert_above(text, anchor, writer.operations).text
            edits += [delete_operation(text, slice), Edit(anchor.start, anchor.start + 1, above + text[anchor.start])]
        for (twin,) in self._rows["fusion_twin", site]:
            if twin != site:
                other = program.operation(twin)
                edits += [delete_operation(text, other), *rename(other.results[0].uses, tile.name)]
        return Rewrite(site, edits, [(op.start, op.end) for op in fused])

    def _removals(self, sites: Sequence[int]) -> dict[int, list[Edit]]:
        """By site, the edits that remove what has lost its last user. Its size is then asked of its init."""
        program, removals = self._program, defaultdict[int, list[Edit]](list)
        gone = {use for site in sites for (use,) in self._rows["fusion_consumes", site]}
        needed = {value for site in sites for value in self._needs[site]}
        candidates = {op: site for site in sites for op in self._fused(site)}
        for op, site in list(candidates.items()):
            if (empty := op.operands[-1].value.producer) and empty.name == "tensor.empty":
                candidates[empty] = site
        queries: dict[Value, list[Use]] = defaultdict(list)
        for op in sorted(candidates, key=lambda op: -op.id):
            result, edits = op.results[0], removals[candidates[op]]
            left = [use for use in result.uses if use.id not in gone]
            moved = queries.pop(result, [])
            asked = [use for use in left if use.id in self._size_queries] + moved
            if result in needed or len(asked) < len(left) + len(moved) or (asked and op.name == "tensor.empty"):
                edits += rename(moved, result.name)
                continue
            delete = _cut if self._moves(candidates[op], op) else delete_operation
            edits.append(delete(program.chunk_of(op.id).source.text, op))
            gone.update(use.id for use in op.operands)
            if asked and (init := op.operands[-1].value).producer in candidates:
                queries[init] += asked
            elif asked:
                edits += rename(asked, init.name)
        return removals


_SITE_RELATIONS = (
    *("fusion_span", "fusion_seed", "fusion_twin", "fusion_consumes", "fusion_other_users"),
    *("fusion_consumer", "fusion_destination", "fusion_in_place_input"),
)

FOLD = Fold(
    name="producer-fusion",
    summary="computes the producer tile by tile, inside the loop that slices its result",
    may_apply=_may_apply,
    relations=[*_SITE_RELATIONS, "fusion_size_query", "named_elementwise"],
    rewrite=lambda program, sites, tables: _Round(program, tables).rewrites(sites),
    answers=_answers,
    wording={
        "pure-and-tileable": "has no effects, and slices of its operands give any tile of its result",
        "tiles-disjoint": "no two iterations slice the same element",
        "tiles-cover": "the tiles that are written back cover the whole tensor",
        "init-ignored": "every element is overwritten, so any destination of the tile's size will do",
        "init-fused-too": "makes the producer's init from scalars, and is fused with it",
        "init-intact": "still has the elements of the producer's init in this tile",
        "original-stays": "has other users, for which the whole producer stays",
        "producer-has-effects": "the producer would have to move, but it has side effects",
        "several-results": "the producer has several results",
        "not-tileable": "no slices of this operation's operands are known to give the tile",
        "inside-unknown-op": "the slice is inside this operation, whose effects are unknown",
        "crosses-unknown-op": "the producer would have to move past this operation, whose effects are unknown",
        "other-region": "the producer would move into this operation, which is no `scf.for`, `scf.forall` or `scf.if`",
        "buffer-may-change": "an operand of the producer is also a memref, which this may change",
        "tiles-revisited": "two iterations may slice the same element, which would be computed again",
        "not-covered": "the loop may not run, or leave out elements that must have the producer's value",
        "not-written-back": "each iteration must yield this tensor with just its one tile inserted",
        "other-tile": "this is not provably the same tile",
        "seen-outside-tile": "this may see elements that the fused producer has not computed yet",
        "init-overwritten": "the producer reads its init, which this has overwritten by the time of the tile",
        "input-overwritten": "this overwrites an input of the producer, which would then need a copy",
        "many-users": "has more than two users, and each would compute it again",
        "adds-allocation": "its tile would need a buffer that the program does not have today",
    },
)
