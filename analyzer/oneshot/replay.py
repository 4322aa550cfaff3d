"""One-Shot's greedy choice, replayed over a union-find.

Each decision depends on the negation of earlier ones, which stratified Datalog cannot say. So the rules say what may
not meet in one alias class, and this module only walks the operands in order and refuses a merge where they would.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations

from sortedcontainers import SortedList

from whycopy.datalog.tables import Tables
from whycopy.frontend.ir import Use
from whycopy.frontend.program import Program
from whycopy.oneshot.hazards import Hazard, HazardSet, hazards_by_owner

RELATIONS = [
    "aliases",
    "copied_unanalyzed",
    "exempt",
    "forced",
    "hazard",
    "needs_contents",
    "parallel_write",
    "read_only",
    "results_may_alias",
    "unanalyzed_use",
    "unknown_use",
    "writes",
]
UNANALYZED = "copy-before-write"
"""The code of an operand that is out of place without a conflict, because an option skips the analysis."""


@dataclass(frozen=True, slots=True)
class Conflict:
    """What would meet if `use` were in place."""

    use: int
    code: str
    write: int
    write_side: int
    """The operand's value or the alias through which the write belongs to the merged class."""
    other: int
    """The read group, the read-only value, or the read, that the write may not meet."""
    other_side: int
    hazard: Hazard | None = None


class _AliasClass:
    __slots__ = ("has_conflict", "hazards", "merged_into", "parallel_write", "read", "read_only", "size", "writes")

    def __init__(self) -> None:
        self.merged_into: _AliasClass | None = None
        self.size = 1
        self.has_conflict = False
        self.hazards = HazardSet()
        # Going bottom-up, each write joins at the front, where a plain list would have to move all the others.
        self.writes: SortedList[int] = SortedList()
        # One example of each, or 0.
        self.read = self.read_only = self.parallel_write = 0

    def spoiled_by(self, writes: SortedList[int]) -> tuple[Hazard, int] | None:
        """A hazard of this class that holds one of `writes`. Costs the smaller of the two."""
        if len(writes) <= len(self.hazards.hazards):
            for write in writes:
                if hazard := self.hazards.covering(write, write):
                    return hazard, write
            return None
        for hazard in self.hazards.hazards:
            for write in writes.irange(hazard.first, hazard.last):
                return hazard, write
        return None

    def absorb(self, other: _AliasClass) -> None:
        for hazard in other.hazards.hazards:
            self.hazards.add(hazard)
        for write in other.writes:
            self.writes.add(write)
        self.size += other.size
        self.has_conflict |= other.has_conflict
        self.read = self.read or other.read
        self.read_only = self.read_only or other.read_only
        self.parallel_write = self.parallel_write or other.parallel_write
        other.merged_into, other.writes, other.hazards = self, self.writes, self.hazards


class AliasClasses:
    """The alias classes of a program, as operands are put in place one by one."""

    def __init__(self, program: Program, tables: Tables) -> None:
        self.hazards = hazards_by_owner(program, tables)
        self.aliases: dict[int, list[int]] = defaultdict(list)
        for row in tables.aliases:
            self.aliases[row.use].append(row.value)
        self.writes = {row.use for row in tables.writes}
        self.forced = {row.use for row in tables.forced}
        self._parallel_writes = {row.write for row in tables.parallel_write}
        self._read_only = {row.value for row in tables.read_only}
        self._reads = {program.use(row.use).value.id: row.use for row in tables.needs_contents}
        self._classes: dict[int, _AliasClass] = {}
        for pair in tables.results_may_alias:
            _merge({self._class_of(value): value for value in (pair.value, pair.other)})

    def put_in_place(self, use: Use, *, regardless: bool = False) -> Conflict | None:
        """Merge the classes that `use` joins, unless that brings a conflict; which is then returned."""
        if use.id not in self.aliases and use.id not in self.writes:
            return None
        sides = self._sides(use, with_write=True)
        conflict = _first_conflict(use.id, sides)
        if regardless or conflict is None:
            _merge(sides)
            self._class_of(use.value.id).has_conflict |= conflict is not None
        return conflict

    def may_hide_conflict(self, use: Use) -> bool:
        """Whether `use` would join values that are in one class already, which has a conflict that no merge shows."""
        classes = [self._class_of(value) for value in {use.value.id, *self.aliases.get(use.id, ())}]
        return any(each.has_conflict and count > 1 for each, count in Counter(classes).items())

    def writes_sharing(self, value: int, first: int | None = None, last: int | None = None) -> Iterator[int]:
        """The in-place writes in the class of `value`, in order, from `first` to `last`."""
        return self._class_of(value).writes.irange(first, last)

    def read_sharing(self, value: int) -> int:
        """Any read in the class of `value`, or 0."""
        return self._class_of(value).read

    def _class_of(self, value: int) -> _AliasClass:
        found = self._classes.get(value)
        if found is None:
            found = _AliasClass()
            found.read = self._reads.get(value, 0)
            found.read_only = value if value in self._read_only else 0
            for hazard in self.hazards.get(value, ()):
                found.hazards.add(hazard)
        while found.merged_into is not None:
            found = found.merged_into
        self._classes[value] = found
        return found

    def _sides(self, use: Use, *, with_write: bool) -> dict[_AliasClass, int]:
        """The classes that would become one, each with the value through which it is reached."""
        sides: dict[_AliasClass, int] = {}
        if with_write and use.id in self.writes:
            # The operand's own write comes first, so that it is the witness wherever it can be.
            own = _AliasClass()
            own.writes.add(use.id)
            own.parallel_write = use.id if use.id in self._parallel_writes else 0
            for hazard in self.hazards.get(use.id, ()):
                own.hazards.add(hazard)
            sides[own] = use.value.id
        for value in (use.value.id, *self.aliases.get(use.id, ())):
            sides.setdefault(self._class_of(value), value)
        return sides


class Replay(AliasClasses):
    def __init__(self, program: Program, tables: Tables, order: Iterable[Use]) -> None:
        super().__init__(program, tables)
        unanalyzed = {row.use for row in tables.unanalyzed_use}
        self.unavoidable = self._impose(program, {row.use for row in tables.unknown_use}, unanalyzed)
        """The conflicts that make One-Shot reject a function before it decides anything."""
        decided = (self.put_in_place(use) for use in order if use.id not in self.forced and use.id not in unanalyzed)
        self.out_of_place = {conflict.use: conflict for conflict in decided if conflict}
        for use in (program.use(row.use) for row in tables.copied_unanalyzed):
            self.out_of_place[use.id] = Conflict(use.id, UNANALYZED, use.id, use.value.id, use.id, use.value.id)

    def _impose(self, program: Program, unknown: set[int], unanalyzed: set[int]) -> list[Conflict]:
        found = [self.put_in_place(program.use(use), regardless=True) for use in sorted(self.forced - unanalyzed)]
        # One-Shot's first check pretends that each operand is in place, even one that it could copy.
        if not self.forced.isdisjoint(self.writes):
            for use in map(program.use, sorted(self.aliases.keys() - self.forced - unknown - unanalyzed)):
                found.append(_first_conflict(use.id, self._sides(use, with_write=False), read_only=False))
        return list({conflict.write: conflict for conflict in reversed(found) if conflict}.values())[::-1]


def _merge(sides: dict[_AliasClass, int]) -> None:
    largest = max(sides, key=lambda side: side.size)
    for side in sides:
        if side is not largest:
            largest.absorb(side)


def _first_conflict(use: int, sides: dict[_AliasClass, int], *, read_only: bool = True) -> Conflict | None:
    """In the order in which One-Shot tests them."""
    pairs = [(writer, other) for writer, other in permutations(sides, 2) if writer.writes]
    for writer, other in pairs:
        if read_only and other.read_only:
            return Conflict(use, "not-writable", writer.writes[0], sides[writer], other.read_only, sides[other])
    for writer, other in pairs:
        if writer.parallel_write and other.read:
            return Conflict(use, "parallel-region", writer.parallel_write, sides[writer], other.read, sides[other])
    for writer, other in pairs:
        if spoiled := other.spoiled_by(writer.writes):
            hazard, write = spoiled
            return Conflict(use, "read-after-write", write, sides[writer], hazard.group, sides[other], hazard)
    return None
