"""How long each allocated buffer is needed, as a range of ids, and the most bytes that are needed at once.

One-Shot frees nothing, so this is an estimate of what deallocation right after the last use would reach.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from heapq import heappop, heappush
from typing import NamedTuple

from whycopy.datalog.tables import Tables
from whycopy.facts.roles import Roles
from whycopy.frontend.ir import Block, Operation, Region, Use
from whycopy.oneshot.decisions import Decisions

_BRANCHING = ("scf.if", "scf.index_switch", "affine.if")
_RUN_AT_MOST_ONCE = (*_BRANCHING, "scf.execute_region", "vector.mask")


class Lifetime(NamedTuple):
    first: int
    last: int
    bytes: int


def peak(lifetimes: Iterable[Lifetime]) -> tuple[int, int]:
    """The most bytes that are live at once, and the id at which that is first reached."""
    changes = sorted(
        change for first, last, size in lifetimes for change in ((first, False, size), (last, True, -size))
    )
    live = most = where = 0
    for id, _, size in changes:
        live += size
        if live > most:
            most, where = live, id
    return most, where


class Lifetimes:
    def __init__(self, decisions: Decisions, tables: Tables) -> None:
        self._program, self._replay = decisions.program, decisions.replay
        self._detached = {row.use for row in tables.detached_use}
        self._handed_on = {row.use: row.value for row in tables.buffer_escapes_to}
        self._first_holders: dict[int, list[int]] = defaultdict(list)
        for row in tables.first_value_in_buffer:
            self._first_holders[row.site].append(row.value)

    def of(self, allocations: Iterable[tuple[int, Operation, int]]) -> list[Lifetime]:
        """From the site, operation and bytes of each allocation in one function.

        Only one arm of a branching operation runs, so after it the largest arm's buffers stand for those of all arms.
        """
        found: list[Lifetime] = []
        escaping: dict[Operation, dict[Region, list[Lifetime]]] = {}
        waiting: list[int] = []

        def place(lifetime: Lifetime, block: Block) -> None:
            arm = self._arms.get(block)
            if arm is None or arm.op is None or lifetime.last <= arm.op.last:
                found.append(lifetime)
                return
            found.append(lifetime._replace(last=arm.last))
            if arm.op not in escaping:
                escaping[arm.op] = defaultdict(list)
                heappush(waiting, -arm.op.id)
            escaping[arm.op][arm].append(lifetime)

        for site, op, size in allocations:
            ends = (self._ends[value] for value in self._first_holders.get(site, ()))
            place(Lifetime(op.id, max([op.last, *ends]), size), op.block)
        while waiting:
            op = self._program.operation(-heappop(waiting))
            arms = escaping[op].values()
            size = max(sum(each.bytes for each in arm) for arm in arms)
            place(Lifetime(op.last + 1, max(each.last for arm in arms for each in arm), size), op.block)
        return found

    @cached_property
    def _arms(self) -> dict[Block, Region]:
        """The innermost arm of a branching operation around each block."""
        arms: dict[Block, Region] = {}
        for block in self._program.blocks:
            op = block.region.op
            if op and (arm := block.region if op.name in _BRANCHING else arms.get(op.block)):
                arms[block] = arm
        return arms

    @cached_property
    def _ends(self) -> dict[int, int]:
        """For each value that may hold an allocated buffer: the last use of it, or of any value that it passes to."""
        own: dict[int, int] = {}
        givers: dict[int, list[int]] = defaultdict(list)
        stack = [value for values in self._first_holders.values() for value in values]
        while stack:
            if (value := stack.pop()) not in own:
                uses = [use for use in self._program.value(value).uses if use.id not in self._detached]
                own[value] = self._needed_until(uses) if uses else 0
                for taker in (taker for use in uses for taker in self._takers(use.id)):
                    givers[taker].append(value)
                    stack.append(taker)
        # With the latest first, the first end to reach a value is its greatest, and cycles need no care.
        ends: dict[int, int] = {}
        for latest in sorted(own, key=own.__getitem__, reverse=True):
            stack = [latest]
            while stack:
                if (value := stack.pop()) not in ends:
                    ends[value] = own[latest]
                    stack += givers.get(value, ())
        return ends

    def _takers(self, use: int) -> Iterable[int]:
        if use in self._replay.out_of_place or use in self._first_holders:
            return ()
        return [self._handed_on[use]] if use in self._handed_on else self._replay.aliases.get(use, ())

    def _needed_until(self, uses: list[Use]) -> int:
        """The end of the last user, or of the outermost loop that repeats it but not the definition."""
        # An out-of-place operand is copied before its operation runs.
        end = max(use.op.id if use.id in self._replay.out_of_place else use.op.last for use in uses)
        use = max(uses, key=lambda use: use.id)
        block, defined = use.op.block, use.value.id
        while True:
            if (cycle := self._cycles.get(block)) and defined < cycle[0]:
                end = max(end, cycle[1])
            parent = block.region.op
            if parent is None or block.region.id < defined <= block.region.last:
                return end
            if parent.name not in _RUN_AT_MOST_ONCE and parent not in self._program.derived(Roles).taught_wrappers:
                end = max(end, parent.last)
            block = parent.block

    @cached_property
    def _cycles(self) -> dict[Block, tuple[int, int]]:
        """The first and last id of the cycle that each block is in."""
        members = defaultdict(list)
        for flow in self._program.control_flow.values():
            for block, head in flow.cycle_head.items():
                members[head].append(block)
        spans = {
            head: (min(block.id for block in blocks), max(block.last for block in blocks))
            for head, blocks in members.items()
        }
        return {block: spans[head] for head, blocks in members.items() for block in blocks}
