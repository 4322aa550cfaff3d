"""The price of an out-of-place operand, and sizes in words."""

from __future__ import annotations

from whycopy.base import wording
from whycopy.base.findings import Cost
from whycopy.costs.sizes import Sizes
from whycopy.facts.places import Places
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.oneshot.decisions import Decisions

RELATIONS = ["allocation_only", "copies_result", "never_copied"]


class Costs:
    def __init__(self, decisions: Decisions, places: Places) -> None:
        self._places = places
        self.sizes = Sizes(places, decisions.solver.options.assume_size)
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
        return self.sizes.cost(value, at, allocations, copies)


def price(cost: Cost) -> str:
    if not (size := amount(cost.bytes, cost.total_bytes, cost.formula)):
        return f"{'a copy of a' if cost.copies else 'a new'} {cost.type}"
    return f"a copy of {size}" if cost.copies else f"a new buffer of {size}"


def amount(byte_count: int | None, total: int | None, formula: str) -> str:
    """The size of one buffer; empty if nothing is known of it. `total` is given where the size varies."""
    return wording.brief(formula) if byte_count is None else "up to " * (total is not None) + wording.size(byte_count)
