"""Sums up, for each function, the allocations and copies that rules/costs/copies.dl derives."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from whycopy.base.findings import Cost, Footprint
from whycopy.costs.live_ranges import Lifetimes, peak
from whycopy.datalog.tables import Tables
from whycopy.facts.places import Places, holder
from whycopy.frontend import attributes
from whycopy.frontend.ir import Block, Operation
from whycopy.oneshot.decisions import Decisions

RELATIONS = ["inserted_allocation", "inserted_copy", "first_value_in_buffer", "buffer_escapes_to", "detached_use"]
TRIGGER = "may_cost_in_place"
"""Ask `decide` for this relation, and a program that costs nothing needs no further run of the rules."""


def may_cost(decisions: Decisions) -> bool:
    return bool(decisions.replay.out_of_place or decisions.tables.get(TRIGGER, True))


def footprints(decisions: Decisions) -> dict[Operation, Footprint]:
    """One for each function with a body, and for each outermost operation that costs something outside a function."""
    tables = decisions.solve(RELATIONS) if may_cost(decisions) else decisions.solver.empty(RELATIONS)
    return tally(decisions, tables, Places(decisions.program))


@dataclass
class _Ledger:
    allocations: list[Cost] = field(default_factory=list)
    copies: list[Cost] = field(default_factory=list)
    identical_view_copies: int = 0
    buffers: list[tuple[int, Operation, int]] = field(default_factory=list)
    """The site, operation and bytes of each allocation."""


def tally(decisions: Decisions, tables: Tables, places: Places) -> dict[Operation, Footprint]:
    """`footprints`, from `RELATIONS` already solved."""
    program = decisions.program
    owners = _owners(program.blocks, places.roles.functions)
    ledgers: dict[Operation, _Ledger] = defaultdict(_Ledger)
    for function in places.roles.functions:
        if any(region.blocks for region in function.regions):
            ledgers[function] = _Ledger()

    def entry(site: int, value: int, allocations: int, copies: int) -> tuple[_Ledger, Operation, Cost]:
        op, type = holder(program.entity(site)), program.value(value).type
        assert op is not None
        _, loops, runs = places.surroundings(op.block)
        return ledgers[owners.get(op.block, op)], op, Cost(allocations, copies, type.bytes, type.text, loops, runs)

    for allocation in tables.inserted_allocation:
        ledger, op, cost = entry(allocation.site, allocation.value, 1, 0)
        ledger.allocations.append(cost)
        ledger.buffers.append((allocation.site, op, cost.bytes or 0))
    for copy in tables.inserted_copy:
        ledger, _, cost = entry(copy.use, copy.value, 0, 1)
        if copy.why == "identical-views":
            ledger.identical_view_copies += 1
        else:
            ledger.copies.append(cost)
    lifetimes = Lifetimes(decisions, tables)
    return {op: _footprint(op, ledgers[op], lifetimes, places) for op in sorted(ledgers, key=lambda op: op.id)}


def _footprint(function: Operation, ledger: _Ledger, lifetimes: Lifetimes, places: Places) -> Footprint:
    peak_bytes, peak_id = peak(lifetimes.of(ledger.buffers))
    return Footprint(
        function=attributes.symbol(function, "sym_name") if function in places.roles.functions else "",
        line=places.line(function),
        allocations=len(ledger.allocations),
        copies=len(ledger.copies),
        identical_view_copies=ledger.identical_view_copies,
        allocated_bytes=sum(cost.allocated_bytes for cost in ledger.allocations),
        copied_bytes=sum(cost.copied_bytes for cost in ledger.copies),
        peak_bytes=peak_bytes,
        peak_line=places.line(places.program.entity(peak_id)) if peak_bytes else None,
        exact=all(None not in (cost.bytes, cost.runs) for cost in (*ledger.allocations, *ledger.copies)),
    )


def _owners(blocks: list[Block], functions: set[Operation]) -> dict[Block, Operation]:
    """Each block's innermost function, or else its outermost operation. Outer blocks come first in `blocks`."""
    owners: dict[Block, Operation] = {}
    for block in blocks:
        if op := block.region.op:
            owners[block] = op if op in functions else owners.get(op.block, op)
    return owners
