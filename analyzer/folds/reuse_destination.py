"""The edits of `reuse-destination`; rules/folds/reuse_destination.dl and dead_tensors.dl say when they are legal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from whycopy.datalog.engines import Table
from whycopy.folds.base import Fold
from whycopy.folds.building import slice_replaced_by, tensor_written_by, without_restrict
from whycopy.folds.edits import Edit, Rewrite
from whycopy.folds.leftovers import Redirection
from whycopy.folds.moving import sunk
from whycopy.folds.printing import insert_above, rename
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions

_BLANKS = ("tensor.empty", "bufferization.alloc_tensor")
_INSERTIONS = ("tensor.insert_slice", "tensor.parallel_insert_slice", "bufferization.materialize_in_destination")
_WRITERS = ("linalg.", "vector.transfer_write")


def _may_apply(program: Program) -> bool:
    names = program.operation_names
    return bool(program.tensor_uses) and any(name in _BLANKS or name.startswith(_WRITERS) for name in names)


def _may_pay(decisions: Decisions) -> bool:
    program = decisions.program
    return bool(decisions.replay.out_of_place or program.named(*_BLANKS)) or not all(
        map(_is_made_in_its_target, program.named(*_INSERTIONS))
    )


def _is_made_in_its_target(insertion: Operation) -> bool:
    """What tiling leaves: the tile's producer writes a slice of the insertion's destination, at the same place."""
    producer = insertion.operands[0].value.producer if insertion.operands else None
    slicer = producer.operands[-1].value.producer if producer and producer.operands else None
    if slicer is None or slicer.name != "tensor.extract_slice":
        return producer is None
    same_operands = [use.value for use in slicer.operands] == [use.value for use in insertion.operands[1:]]
    lists = ("static_offsets", "static_sizes", "static_strides")
    return same_operands and all(slicer.attributes.get(name) == insertion.attributes.get(name) for name in lists)


def _head(value: Value) -> list[tuple[int, int]]:
    """The span that any move or removal of the value's definition would change."""
    return [(value.producer.start, value.producer.name_end)] if value.producer else []


def _redirection(site: int, edits: list[Edit], changed: Sequence[Use], needed: Sequence[Value]) -> Redirection:
    abandoned = [op for use in changed if (op := use.value.producer) and op.name in (*_BLANKS, "tensor.extract_slice")]
    return Redirection(
        site,
        edits,
        relies_on=[*(span for value in needed for span in _head(value)), *((op.start, op.end) for op in abandoned)],
        redirected=changed,
        discardable=abandoned,
        adopted=[value.producer for value in needed if value.producer],
    )


def _into_target(program: Program, insertion: Operation, route: Mapping[Use, int], anchor: Operation | None) -> Rewrite:
    """`route` has the tile's writes in order, each with its destination or 0. They move above `anchor`, if any."""
    text, first = program.chunk_of(insertion.id).source.text, next(iter(route))
    names = {use: program.value(destination).name for use, destination in route.items() if destination}
    needed, edits = [use.value for use in insertion.operands[1:]], []
    if first in names:
        needed.append(program.value(route[first]))
    else:
        is_memref = insertion.operands[1].value.type.kind == "memref"
        line, names[first] = (tensor_written_by if is_memref else slice_replaced_by)(program, insertion)
        edits.append(insert_above(text, anchor or first.op, [line]))
        edits += without_restrict(text, insertion) if is_memref else []
    for use in route:
        changes = rename([use], names[use])
        edits += sunk(program, use.op, anchor, changes) if anchor else changes
    rewrite = _redirection(insertion.id, edits, [use for use in route if use.value.id != route[use]], needed)
    kept = [(insertion.name_start, insertion.name_end), *((use.start, use.end) for use in insertion.operands)]
    return replace(rewrite, relies_on=[*rewrite.relies_on, *kept])


def _into_dead_tensors(program: Program, site: int, writes: Table, dead: Table) -> Rewrite:
    """A linear scan: each write takes the tensor that died last, which needs the fewest buffers and finds them warm."""
    dying = sorted(dead, reverse=True)
    outdated: list[int] = []
    current: list[int] = []
    taken: dict[Use, Value] = {}
    for position, use, needs_current in sorted(writes):
        while dying and dying[-1][0] <= position:
            _, value, is_current = dying.pop()
            (current if is_current else outdated).append(value)
        if free := current if needs_current or not outdated else outdated:
            taken[program.use(use)] = program.value(free.pop())
    changed = [use for use, value in taken.items() if use.value is not value]
    edits = [edit for use in changed for edit in rename([use], taken[use].name)]
    return _redirection(site, edits, changed, list(taken.values()))


def _grouped(rows: Iterator[tuple[Any, tuple[Any, ...]]]) -> dict[Any, Table]:
    groups = defaultdict(list)
    for key, row in rows:
        groups[key].append(row)
    return groups


def _rewrite(program: Program, sites: Sequence[int], tables: dict[str, Table]) -> Iterator[Rewrite]:
    routes = _grouped((site, (program.use(use), value)) for site, use, value in tables["tile_route"])
    moving = {site for site, _, moves in tables["tile_start"] if moves}
    anchors = {site: program.operation(anchor) for site, anchor, _ in tables["landing"] if site in moving}
    # A tile may be made of smaller ones, which must wait until it is known where their target lies.
    for site in reversed(sites):
        if site in routes:
            yield _into_target(program, program.operation(site), dict(routes[site]), anchors.get(site))

    groups = {site: (block, shape) for site, block, shape in tables["recycling"]}
    writes = _grouped(
        ((block, shape), (at, use, current)) for use, block, shape, at, current in tables["wants_dead_tensor"]
    )
    dead = _grouped(((block, shape), tuple(rest)) for _, block, shape, *rest in tables["dead_tensor"])
    for site in sites:
        if site in groups:
            yield _into_dead_tensors(program, site, writes[groups[site]], dead[groups[site]])


FOLD = Fold(
    name="reuse-destination",
    summary="writes where the result ends up, or into a dead tensor, instead of into a new buffer",
    may_apply=_may_apply,
    may_pay=_may_pay,
    relations=["landing", "tile_start", "tile_route", "recycling", "wants_dead_tensor", "dead_tensor"],
    rewrite=_rewrite,
    wording={
        "ignores-destination": "what this destination holds does not matter to the result",
        "ends-up-here": "the result is copied here, over contents that nothing needs by then",
        "moves-down": "this write moves down to the insertion, where its new destination is free",
        "dead-before": "has the same shape, and nothing needs its buffer by then",
        "writer-reads-destination": "the write itself reads the destination, and not element by element",
        "result-needed-first": "the result is needed here, before the destination is free",
        "writer-has-effects": "the write would have to move, but it has side effects",
        "crosses-unknown-op": "the write would have to move past this operation, whose effects are unknown",
        "crosses-memory-access": "this operation could see the destination being written earlier",
        "destination-may-be-observed": "a memref could see that this destination is no longer written",
        "result-escapes": "the result also goes where its readers cannot be followed",
        "result-changes-again": "this would change the result inside the destination",
        "result-outlives-insertion": "the result is still needed here, when the destination may have changed again",
        "destination-is-copied": "this destination cannot be written in place",
        "destination-read-later": "the old contents of the destination are still needed here",
        "destination-has-other-tile": "One-Shot makes only one tile of a shared output in place, and that is this one",
        "other-type": "this destination has another type than the result",
        "inside-unknown-op": "the write is inside this operation, whose effects are unknown",
    },
)
