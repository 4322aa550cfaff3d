"""The price of an out-of-place operand, and sizes in words."""

from __future__ import annotations

from whycopy.base import wording
from whycopy.base.findings import Cost
from whycopy.facts.places import Places
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.oneshot.decisions import Decisions

RELATIONS = ["allocation_only", "copies_result", "never_copied"]


class Costs:
    def __init__(self, decisions: Decisions, places: Places) -> None:
        self._places = places
        self.allocation_only = {row.use: row.why for row in decisions.tables.allocation_only}
        self.copies_result = {row.use: row.result for row in decisions.tables.copies_result}
        self.never_copied = {row.use: row.why for row in decisions.tables.never_copied}
        self.unknown_uses = {row.use for row in decisions.tables.unknown_use}

    def of_operand(self, use: Use) -> Cost | None:
        """None where One-Shot inserts nothing."""
        if use.id in self.never_copied:
            return None
        result = self.copies_result.get(use.id)
        value = self._places.program.value(result) if result else use.value
        return self.of_buffer(value, use.op, allocations=1, copies=int(use.id not in self.allocation_only))

    def of_buffer(self, value: Value, at: Operation, *, allocations: int, copies: int) -> Cost:
        _, loops, runs = self._places.surroundings(at.block)
        return Cost(allocations, copies, value.type.bytes, value.type.text, loops, runs)


def price(cost: Cost) -> str:
    if cost.bytes is None:
        return f"{'a copy of a' if cost.copies else 'a new'} {cost.type}"
    return f"a copy of {wording.size(cost.bytes)}" if cost.copies else f"a new buffer of {wording.size(cost.bytes)}"
