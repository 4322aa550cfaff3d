"""Sums up, for each function, the allocations and copies that rules/costs/copies.dl derives."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from whycopy.base.findings import Cost, Footprint
from whycopy.costs.live_ranges import Lifetime, Lifetimes, peak
from whycopy.costs.sizes import Sizes
from whycopy.datalog.tables import Tables
from whycopy.facts.places import Places, holder
from whycopy.frontend import attributes
from whycopy.frontend.ir import Block, Operation, Value
from whycopy.oneshot.decisions import Decisions

RELATIONS = [
    *("inserted_allocation", "inserted_copy"),
    *("first_value_in_buffer", "buffer_escapes_to", "idle_use", "blank_buffer"),
]
TRIGGER = "may_cost_in_place"
"""Ask `decide` for this relation, and a program that costs nothing needs no further run of the rules."""


def may_cost(decisions: Decisions) -> bool:
    return bool(
        decisions.replay.out_of_place or decisions.facts["copied_for_layout"] or decisions.tables.get(TRIGGER, True)
    )


def footprints(decisions: Decisions) -> dict[Operation, Footprint]:
    """One for each function with a body, and for each outermost operation that costs something outside a function."""
    tables = decisions.solve(RELATIONS) if may_cost(decisions) else decisions.solver.empty(RELATIONS)
    return tally(decisions, tables, Places(decisions.program))


def tally(decisions: Decisions, tables: Tables, places: Places) -> dict[Operation, Footprint]:
    """`footprints`, from `RELATIONS` already solved. It leaves out the floor and the buffers, and so is quick."""
    ledgers = Ledgers(decisions, tables, places)
    return {function: ledgers.footprint(function) for function in ledgers.functions}


class Entry(NamedTuple):
    """An allocation or a copy of as much as `value` holds, for the operand or operation `site`."""

    site: int
    op: Operation
    value: Value
    cost: Cost


@dataclass
class Ledger:
    """What is inserted in one function."""

    allocations: list[Entry] = field(default_factory=list)
    copies: list[Entry] = field(default_factory=list)
    identical_view_copies: int = 0
    lifetimes: dict[int, Lifetime] = field(default_factory=dict)
    """By site, for each buffer that something touches."""
    on_any_path: list[Lifetime] = field(default_factory=list)
    peak_bytes: int = 0
    peak_id: int = 0


class Ledgers:
    def __init__(self, decisions: Decisions, tables: Tables, places: Places) -> None:
        program, self._places = decisions.program, places
        self.sizes = Sizes(places, decisions.solver.options.assume_size)
        self.lifetimes = Lifetimes(decisions, tables)
        self._owners = _owners(program.blocks, places.roles.functions)
        ledgers: dict[Operation, Ledger] = defaultdict(Ledger)
        for function in places.roles.functions:
            if any(region.blocks for region in function.regions):
                ledgers[function] = Ledger()

        def entry(site: int, value_id: int, allocations: int, copies: int) -> Entry:
            op, value = holder(program.entity(site)), program.value(value_id)
            assert op is not None
            return Entry(site, op, value, self.sizes.cost(value, op, allocations, copies))

        for allocation in sorted(tables.inserted_allocation):
            made = entry(allocation.site, allocation.value, 1, 0)
            ledgers[self.owner(made.op)].allocations.append(made)
        for copy in tables.inserted_copy:
            ledger = ledgers[self.owner(program.use(copy.use).op)]
            if copy.why == "identical-views":
                ledger.identical_view_copies += 1
            else:
                ledger.copies.append(entry(copy.use, copy.value, 0, 1))
        self.functions = {op: ledgers[op] for op in sorted(ledgers, key=lambda op: op.id)}
        for ledger in ledgers.values():
            self._find_peak(ledger)

    def owner(self, op: Operation) -> Operation:
        return self._owners.get(op.block, op)

    def _find_peak(self, ledger: Ledger) -> None:
        placed = []
        for site, op, _, cost in ledger.allocations:
            if lifetime := self.lifetimes.of(site, op, cost.bytes or 0):
                ledger.lifetimes[site] = lifetime
                placed.append((lifetime, op.block))
        ledger.on_any_path = self.lifetimes.on_any_path(placed)
        ledger.peak_bytes, ledger.peak_id = peak(ledger.on_any_path)

    def footprint(self, function: Operation) -> Footprint:
        ledger, places = self.functions[function], self._places
        return Footprint(
            function=attributes.symbol(function, "sym_name") if function in places.roles.functions else "",
            line=places.line(function),
            allocations=len(ledger.allocations),
            copies=len(ledger.copies),
            identical_view_copies=ledger.identical_view_copies,
            allocated_bytes=sum(each.cost.allocated_bytes for each in ledger.allocations),
            copied_bytes=sum(each.cost.copied_bytes for each in ledger.copies),
            peak_bytes=ledger.peak_bytes,
            peak_line=places.line(places.program.entity(ledger.peak_id)) if ledger.peak_bytes else None,
            exact=all(None not in (each.cost.bytes, each.cost.runs) for each in (*ledger.allocations, *ledger.copies)),
        )


def _owners(blocks: list[Block], functions: set[Operation]) -> dict[Block, Operation]:
    """Each block's innermost function, or else its outermost operation. Outer blocks come first in `blocks`."""
    owners: dict[Block, Operation] = {}
    for block in blocks:
        if op := block.region.op:
            owners[block] = op if op in functions else owners.get(op.block, op)
    return owners
