"""Hazards as the replay holds them: ranges of write ids, with the holes of exemptions cut out."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from whycopy.datalog.tables import Tables
from whycopy.frontend.ir import Use
from whycopy.frontend.program import Program


class Hazard(NamedTuple):
    """A row of the `hazard` relation, ordered so that the range that ends first sorts first."""

    last: int
    first: int
    group: int
    definition: int
    site: int
    cause: str


def owner(program: Program, hazard: Hazard) -> int:
    """The value that is read; or an operand that occupies its buffer, which it does only in place."""
    read = program.entity(hazard.group)
    return read.value.id if isinstance(read, Use) and hazard.cause != "occupied" else hazard.group


def hazards_by_owner(program: Program, tables: Tables) -> dict[int, list[Hazard]]:
    """The sorted hazards of each owner, without those that hold no write."""
    writes = [row.use for row in tables.writes]
    holes = defaultdict(list)
    for exempt in tables.exempt:
        holes[exempt.read].append(exempt.write)
    found = defaultdict(list)
    for row in tables.hazard:
        for first, last in _cut(row.first, row.last, holes.get(row.group, [])):
            if bisect_left(writes, first) < bisect_right(writes, last):
                hazard = Hazard(last, first, row.group, row.definition, row.site, row.cause)
                found[owner(program, hazard)].append(hazard)
    return {value: sorted(hazards) for value, hazards in found.items()}


def _cut(first: int, last: int, holes: list[int]) -> Iterator[tuple[int, int]]:
    for hole in holes[bisect_left(holes, first) : bisect_right(holes, last)]:
        yield first, hole - 1
        first = hole + 1
    yield first, last


class HazardSet:
    """Hazards of which none lies inside another, so that both their starts and their ends are sorted."""

    __slots__ = ("_firsts", "hazards")

    def __init__(self) -> None:
        self.hazards: list[Hazard] = []
        self._firsts: list[int] = []

    def add(self, hazard: Hazard) -> None:
        if self.covering(hazard.first, hazard.last):
            return
        start = end = bisect_left(self._firsts, hazard.first)
        while end < len(self.hazards) and self.hazards[end].last <= hazard.last:
            end += 1
        self.hazards[start:end] = [hazard]
        self._firsts[start:end] = [hazard.first]

    def covering(self, first: int, last: int) -> Hazard | None:
        index = bisect_right(self._firsts, first) - 1
        return self.hazards[index] if index >= 0 and self.hazards[index].last >= last else None
