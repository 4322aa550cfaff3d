"""The plans of `final-place`.

One-Shot cannot tell two slices of a buffer apart, so nothing may touch the frame while one part is being computed in
it. The parts are therefore written one after the other, and a later reader of a part gets a slice of the frame as it
is by then.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.plans.joins import Frame, Insertion, Place, Span, parts_of
from whycopy.folds.plans.plan import Creation, Plan, Planned
from whycopy.folds.plans.rearrangements import Unreshaped
from whycopy.folds.plans.steps import Move, Redirect, Replace
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program

# How many operations may move up so that the frame's sizes are known in time.
_MOST_HOISTED = 16


class _Link(NamedTuple):
    """One write or reshape on the way to a part."""

    use: Use
    earlier: Value | None
    may_start: bool


@dataclass
class _Route:
    """The writes and reshapes that make a part in its place, in order. The first moves down to `start`."""

    links: Sequence[_Link]
    start: Operation


class _Phase(IntEnum):
    """What happens to a part, in the order in which such steps line up at one place."""

    END = auto()
    COPY = auto()
    READ = auto()
    BEGIN = auto()


class _Event(NamedTuple):
    before: Operation
    phase: _Phase
    part: Use
    reader: Use | None = None
    """It reads the part, or a concat of the parts from there on."""


def _successors(program: Program) -> dict[Operation, Operation]:
    blocks = {op.block for op in program.named("tensor.pad", "tensor.concat")}
    return {op: after for block in blocks for op, after in zip(block.operations, block.operations[1:], strict=False)}


class _Planner:
    def __init__(self, program: Program, tables: Tables) -> None:
        self._next = program.derived(_successors)
        self._nested = {row.part for row in tables.nested_part}
        self._spans = defaultdict[int, list[Operation]](list)
        for span in tables.spanned_concat:
            self._spans[span.first].append(program.operation(span.concat))
        self._placeable = {row.part for row in tables.spared_part}
        earlier = {row.value: program.value(row.earlier) for row in tables.follows_in_buffer}
        starts = {row.value for row in tables.first_part_writer}
        self._links = {
            row.value: _Link(program.use(row.use), earlier.get(row.value), row.value in starts)
            for row in tables.part_writer
        }

    def plans(self, site: Operation) -> Iterator[Plan]:
        frame, waiting = Frame(site, site, {}), [site]
        while waiting:
            nested = [use for use in parts_of(waiting.pop()) if use.id in self._nested]
            frame.nested |= dict.fromkeys(nested, 0)
            waiting += [use.value.producer for use in nested if use.value.producer]
        plan = self._plan(frame, 0)
        yield from [plan] if plan else ()
        # Where the sizes cannot be known that early, the later parts may still be spared.
        known = max((value.id for value in frame.inputs()), default=0)
        if known > frame.before.id and (plan := self._plan(Frame(site, site, dict(frame.nested)), known)):
            yield plan

    def _route(self, part: Use, barrier: int) -> _Route | None:
        """The longest one that begins after the position `barrier`."""
        links, found = list[_Link](), None
        link = self._links.get(part.value.id)
        while link:
            op = link.use.op
            if op.id <= barrier:
                # A fill that stands early, and has one user, can wait for it.
                is_alone = [len(result.uses) for result in op.results] == [1]
                can_wait = links and link.may_start and is_alone and not links[-1].may_start
                return _Route([link, *links[::-1]], links[-1].use.op) if can_wait else found
            links.append(link)
            found = _Route(links[::-1], op) if link.may_start else found
            link = self._links.get(link.earlier.id) if link.earlier else None
        return found

    def _plan(self, frame: Frame, earliest: int) -> Plan | None:
        site, leaves = frame.join, frame.leaves
        placed = [use for use in (*leaves, *frame.nested) if use.id in self._placeable]
        spans = {concat: part for part in (*leaves, *frame.nested) for concat in self._spans[part.id]}
        read = [(part, use) for part in placed for use in part.value.uses if use is not part and use.op not in spans]
        read += [(first, use) for concat, first in spans.items() for use in concat.results[0].uses]
        readers = [(use.op.ancestor_in(site.block) or use.op, part, use) for part, use in read]
        busy = [*(part.value.owner for part in placed), *frame.joins, *spans, *(op for op, _, _ in readers)]
        positions, routes = sorted({0, *(op.id for op in busy)}), dict[Use, _Route]()
        reading = {op.id for op, _, _ in readers}
        for part in (part for part in leaves if part.id in self._placeable):
            last = part.value.owner.id
            barrier = last if last in reading else positions[bisect_right(positions, last - 1) - 1]
            if route := self._route(part, max(barrier, earliest)):
                routes[part] = route
        if not routes and not frame.nested:
            return None
        events = [_Event(routes[part].start, _Phase.BEGIN, part) for part in routes]
        events += [_Event(self._next[routes[part].links[-1].use.op], _Phase.END, part) for part in routes]
        for part in (part for part in leaves if part not in routes):
            first = min([part.op, *(use.op for use in part.value.uses if use.op in spans)], key=lambda op: op.id)
            events.append(_Event(first, _Phase.COPY, part))
        in_frame = {*routes, *frame.nested}
        events += [
            _Event(op, _Phase.READ, part, use)
            for op, part, use in readers
            if part in in_frame or use.value is not part.value
        ]
        return _assemble(frame, routes, sorted(events, key=lambda event: (event.before.id, event.phase)))


def _assemble(frame: Frame, routes: dict[Use, _Route], events: Sequence[_Event]) -> Plan | None:
    plan, frame.before = Plan([frame.join.id]), events[0].before
    if (hoisted := _late_definitions(frame.inputs(), frame.before)) is None:
        return None
    plan.steps += [Move(op, frame.before) for op in hoisted]
    versions: list[Creation] = [plan.add(frame)]
    ready: dict[Use, int] = {}
    slices: dict[tuple[Value, int], Creation] = {}
    for before, phase, part, reader in events:
        if phase in (_Phase.END, _Phase.COPY):
            versions.append(plan.add(Insertion(before, frame, versions[-1], part)))
            ready[part] = len(versions) - 1
        elif reader is None:
            _write_into(plan, plan.add(Place(before, frame, versions[-1], part)), routes[part])
        elif reader.value is not part.value or ready.get(part) != len(versions) - 1 or _is_view(reader.op):
            key, concat = (reader.value, len(versions)), reader.value.producer
            if key not in slices and concat and reader.value is not part.value:
                slices[key] = plan.add(Span(before, frame, versions[-1], part, concat))
            elif key not in slices:
                slices[key] = plan.add(Place(before, frame, versions[-1], part))
            plan.add(Redirect(reader, slices[key]))
    for part in reversed(frame.nested):
        assert part.value.producer is not None
        ready[part] = frame.nested[part] = max(ready[inner] for inner in part.value.producer.operands)
    plan.add(Replace(frame.like, versions[-1]))
    return plan


def _is_view(op: Operation) -> bool:
    """One-Shot sees that an insertion leaves its own source as it is, but not that it leaves a view of that so."""
    return op.name in ("tensor.cast", "tensor.collapse_shape", "tensor.expand_shape", "tensor.extract_slice")


def _write_into(plan: Plan, place: Planned, route: _Route) -> None:
    first, *others = route.links
    for link in reversed(others):
        if link.use.op.name in ("tensor.collapse_shape", "tensor.expand_shape"):
            place = plan.add(Unreshaped(route.start, place, link.use.op))
        elif link.earlier and link.earlier is not link.use.value:
            plan.add(Redirect(link.use, link.earlier))
    plan.add(Redirect(first.use, place))
    plan.steps += [Move(first.use.op, route.start)] * (first.use.op is not route.start)


def _late_definitions(values: Sequence[Value], anchor: Operation) -> list[Operation] | None:
    """The scalar operations that have to move above `anchor` to define `values` there. None if others would have to."""
    found, waiting = set[Operation](), list(values)
    while waiting:
        value = waiting.pop()
        if (op := value.producer) and value.id > anchor.id and op not in found:
            if op.regions or value.type.kind == "tensor" or len(found) >= _MOST_HOISTED:
                return None
            found.add(op)
            waiting += [use.value for use in op.operands]
    return sorted(found, key=lambda op: op.id)


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    planner = _Planner(program, tables)
    return (plan for site in sites for plan in planner.plans(program.operation(site)))


FOLD = Fold(
    name="final-place",
    summary="computes the parts of a pad or a concat inside its result, instead of copying them there",
    may_apply=lambda program: bool(program.named("tensor.pad", "tensor.concat")),
    relations=["nested_part", "spanned_concat", "spared_part", "part_writer", "first_part_writer", "follows_in_buffer"],
    plans=_plans,
    wording={
        "computed-in-place": "can be computed where it belongs in the result",
        "padding-varies": "its padding is not one scalar, so no fill can write it",
    },
    no_gain={
        "marked-nofold": "`nofold` asks for the copy",
        "part-lies-elsewhere": "no write in this block makes this from scratch, so it has to be copied",
        "part-needs-own-buffer": "this is also returned, written or passed on, and so needs a buffer of its own",
    },
)
