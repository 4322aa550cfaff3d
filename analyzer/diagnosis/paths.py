"""The alias path and the control-flow path that an explanation shows."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain, islice

from whycopy.base.findings import Step
from whycopy.facts.places import Places
from whycopy.frontend.ir import Block, Operation, Region, Use, Value
from whycopy.oneshot.decisions import Decisions

# A longer path is shown by its two ends, which also bounds the work for each finding.
_LONGEST_HALF = 12
_WIDEST_SEARCH = 2000
ELISION = "..."

Hop = tuple[Value, Use | None]
"""A value, and the operand that ties it to the value before; None at the start and after a gap."""


class AliasForest:
    """A spanning tree of each alias class, rooted at its earliest value."""

    def __init__(self, decisions: Decisions) -> None:
        self._decisions = decisions
        self._parents: dict[Value, Hop | None] = {}

    @cached_property
    def _neighbours(self) -> dict[Value, list[tuple[Value, Use]]]:
        program, replay = self._decisions.program, self._decisions.replay
        neighbours = defaultdict(list)
        for use_id, aliases in replay.aliases.items():
            if use_id not in replay.out_of_place:
                use = program.use(use_id)
                for alias in map(program.value, aliases):
                    neighbours[use.value].append((alias, use))
                    neighbours[alias].append((use.value, use))
        return neighbours

    def _search(self, start: Value) -> dict[Value, Hop | None]:
        parents: dict[Value, Hop | None] = {start: None}
        queue = deque([start])
        while queue:
            value = queue.popleft()
            for neighbour, use in self._neighbours.get(value, ()):
                if neighbour not in parents:
                    parents[neighbour] = value, use
                    queue.append(neighbour)
        return parents

    def members(self, value: Value) -> Collection[Value]:
        return self._search(value).keys()

    def _upwards(self, value: Value) -> Iterator[Hop]:
        if value not in self._parents:
            self._parents |= self._search(min(self.members(value), key=lambda member: member.id))
        hop: Hop | None = (value, None)
        while hop is not None:
            yield hop
            hop = self._parents[hop[0]]

    def path(self, start: Value, end: Value) -> list[Hop]:
        if start is end:
            return [(start, None)]
        up, down = (list(islice(self._upwards(value), _LONGEST_HALF)) for value in (start, end))
        depths = {value: depth for depth, (value, _) in enumerate(down)}
        for height, (value, _) in enumerate(up):
            if value in depths:
                return up[: height + 1] + _descend(down[: depths[value] + 1])
        return [*up[:3], (down[:3][-1][0], None), *_descend(down[:3])]


def _descend(upwards: list[Hop]) -> list[Hop]:
    return [(upwards[depth - 1][0], upwards[depth][1]) for depth in range(len(upwards) - 1, 0, -1)]


def alias_steps(hops: list[Hop], places: Places) -> tuple[Step, ...]:
    steps = []
    for position, (value, use) in enumerate(hops):
        via = use.op.name if use else ELISION if position else ""
        steps.append(Step(value.name, places.span(value), via, use is not None and use.value is value))
    return tuple(steps)


def block_in(region: Region, op: Operation) -> Block | None:
    """The block of `region` that holds `op`, at any depth."""
    if not region.id < op.id <= region.last:
        return None
    return next(outer.block for outer in chain([op], op.ancestors()) if outer.block.region is region)


def block_path(start: Block, goals: Collection[Block | None], avoid: Block) -> list[Block] | None:
    """A shortest path of at least one edge to one of `goals`. Empty if there is none; None if the search gave up."""
    parents: dict[Block, Block] = {}
    queue = deque([start])
    while queue:
        block = queue.popleft()
        for successor in block.successors:
            if successor in goals:
                path = [successor, block]
                while path[-1] is not start:
                    path.append(parents[path[-1]])
                return path[::-1]
            if successor not in parents and successor is not start and successor is not avoid:
                parents[successor] = block
                queue.append(successor)
        if len(parents) > _WIDEST_SEARCH:
            return None
    return []


def block_steps(path: list[Block], places: Places) -> tuple[Step, ...]:
    steps = []
    for position, block in enumerate(path):
        if position < _LONGEST_HALF or position == len(path) - 1:
            via = "" if not position else "back edge" if block.id <= path[position - 1].id else "branch"
            steps.append(
                Step(block.label or "the entry block", places.span(block), ELISION if position > _LONGEST_HALF else via)
            )
    return tuple(steps)
