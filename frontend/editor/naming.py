"""What each value is called once the changes are made."""

from __future__ import annotations

from collections.abc import Iterable

from whycopy.frontend.editor.changes import Changes, Copy
from whycopy.frontend.editor.names import (
    Definitions,
    FreshNames,
    defined_inside,
    group_members,
    result_groups,
    scope_of,
    stem,
)
from whycopy.frontend.editor.printer import NewValue, Operand
from whycopy.frontend.ir import Operation, Region, Value


class Naming:
    """A value keeps its name unless that would clash, and a new value that replaces an erased one takes its name."""

    def __init__(self, changes: Changes) -> None:
        self._changes, self._program = changes, changes.program
        self._supplies: dict[Region, FreshNames] = {}
        self.names: dict[Operand, str] = {}
        """How uses spell each new value, and each old one whose spelling changes."""
        self.stems: dict[Value, str] = {}
        """The old values that are defined under another name."""
        self._displaced: set[Value] = {result for op in changes.moved for result in op.results}
        self._pass_names_on()
        for op, anchor in changes.moved.items():
            self._make_room_for(op.results, anchor.id, op)
            self._rename(self.clashing_inside(op, anchor), op)
        for first, second in changes.merged.items():
            self._make_room_for_merge(first, second)
        for loop, order in changes.realigned.items():
            members = zip(order, group_members(stem(loop.results[0]), len(order)), strict=True)
            self.names.update((value, name) for value, name in members if value.producer and result_groups(loop))
        for op, gone in changes.dropped.items():
            for group in result_groups(op):
                if 0 < len(kept := [result for result in group if result not in gone]) < len(group):
                    self.names.update(zip(kept, group_members(self.stem(kept[0]), len(kept)), strict=True))

    def stem(self, value: Value) -> str:
        return self.stems.get(value) or stem(value)

    def name(self, value: Operand, near: Operation) -> str:
        value = self._changes.standing_for(value)
        if isinstance(value, Value):
            return self.names.get(value, value.name)
        if value not in self.names:
            self.names[value] = self.fresh(value.hint, near)
        return self.names[value]

    def fresh(self, hint: str, near: Operation) -> str:
        scope = scope_of(near)
        if scope not in self._supplies:
            self._supplies[scope] = FreshNames(self._program, scope)
        return self._supplies[scope].fresh(hint)

    def clashing_inside(self, op: Operation, anchor: Operation) -> list[Value]:
        """The values inside `op` whose names are taken where `anchor` stands."""
        around = self._program.derived(Definitions).around
        return [
            value
            for value in defined_inside(self._program, op)
            if any(other.start < anchor.start or other in self._displaced for other in around(stem(value), anchor))
        ]

    def fresh_stems(self, values: Iterable[Value], near: Operation) -> dict[Value, str]:
        """One for all the members of a group, which share the place of their definition."""
        groups: dict[int, str] = {}
        return {
            value: groups.get(value.start) or groups.setdefault(value.start, self.fresh(value.name, near))
            for value in values
        }

    def _rename(self, values: Iterable[Value], near: Operation) -> None:
        whole = (
            member
            for value in values
            for member in (value.producer.results if value.producer else [value])
            if member.start == value.start and member not in self.stems
        )
        for value, new in self.fresh_stems(whole, near).items():
            self.stems[value], self.names[value] = new, new + value.name.removeprefix(stem(value))

    def _make_room_for(self, results: Iterable[Value], first: int, op: Operation) -> None:
        """The results of `op` come into scope from the id `first` on."""
        between = self._program.derived(Definitions).between
        self._rename([other for result in results for other in between(stem(result), first, op.id)], op)

    def _make_room_for_merge(self, first: Operation, second: Operation) -> None:
        self._make_room_for(second.results, first.id, second)
        induction, *arguments = second.regions[0].blocks[0].arguments
        inside = list(defined_inside(self._program, first))
        anywhere = set(map(self.stem, inside))
        visible = {self.stem(value) for value in inside if value.block.region is first.regions[0]}
        own = (value for value in defined_inside(self._program, second) if value is not induction)
        self._rename([each for each in own if stem(each) in (anywhere if each in arguments else visible)], first)

    def _pass_names_on(self) -> None:
        changes = self._changes
        anchors = {
            arrival.result: anchor
            for anchor, arrivals in changes.arrivals.items()
            for arrival in arrivals
            if not isinstance(arrival, Operation)
        }
        for old, new in changes.replaced.items():
            op = old.producer
            if not isinstance(new, NewValue) or new in self.names or op is None or op not in changes.erased:
                continue
            if len(op.results) == 1 and old.name.startswith("%") and anchors[new].block is op.block:
                self.names[new] = stem(old)
                self._displaced.add(old)
                self._make_room_for([old], anchors[new].id, op)


def heirs(changes: Changes) -> dict[Operation, Copy]:
    """The first copy of each erased operation, which takes over the comments inside it."""
    copies = (each for arrivals in changes.arrivals.values() for each in arrivals if isinstance(each, Copy))
    return {copy.op: copy for copy in reversed(list(copies)) if copy.op in changes.erased}
