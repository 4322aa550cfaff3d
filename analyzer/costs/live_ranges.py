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
    sites: tuple[int, ...] = ()
    """The buffers that it stands for."""


def peak(lifetimes: Iterable[Lifetime]) -> tuple[int, int]:
    """The most bytes that are live at once, and the id at which that is first reached."""
    changes = sorted(
        change for first, last, size, _ in lifetimes for change in ((first, False, size), (last, True, -size))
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
        self._idle = {row.use for row in tables.idle_use}
        self._blank = {row.site for row in tables.blank_buffer}
        self._handed_on = {row.use: row.value for row in tables.buffer_escapes_to}
        self._first_holders: dict[int, list[int]] = defaultdict(list)
        for row in tables.first_value_in_buffer:
            self._first_holders[row.site].append(row.value)

    def of(self, site: int, op: Operation, byte_count: int) -> Lifetime | None:
        """Of the buffer that is allocated for an operand or an operation; None if nothing ever touches it."""
        last = max((self._ends[value] for value in self._first_holders.get(site, ())), default=0)
        return None if site in self._blank and not last else Lifetime(op.id, max(op.last, last), byte_count, (site,))

    def is_allocated(self, value: int) -> bool:
        """Whether the value may lie in a buffer that bufferization allocates."""
        return value in self._ends

    def owners(self, sites: Iterable[int]) -> dict[int, int]:
        """For each value that may lie in one of these buffers, the first of them that it may lie in."""
        owners: dict[int, int] = {}
        for site in sites:
            stack = list(self._first_holders.get(site, ()))
            while stack:
                if (value := stack.pop()) not in owners:
                    owners[value] = site
                    stack += (taker for use in self._program.value(value).uses for taker in self._takers(use.id))
        return owners

    def on_any_path(self, lifetimes: Iterable[tuple[Lifetime, Block]]) -> list[Lifetime]:
        """From each lifetime in one function, with the block in which it starts.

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

        for lifetime, block in lifetimes:
            place(lifetime, block)
        while waiting:
            op = self._program.operation(-heappop(waiting))
            arms = escaping[op].values()
            largest = max(arms, key=lambda arm: sum(each.bytes for each in arm))
            last, size = max(each.last for arm in arms for each in arm), sum(each.bytes for each in largest)
            place(Lifetime(op.last + 1, last, size, tuple(site for each in largest for site in each.sites)), op.block)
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
                uses = self._program.value(value).uses
                touching = [use for use in uses if use.id not in self._idle]
                own[value] = self.needed_until(touching, value) if touching else 0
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

    def needed_until(self, uses: list[Use], defined: int) -> int:
        """The end of the last user, or of the outermost loop that repeats it but not the value `defined`."""
        # An out-of-place operand is copied before its operation runs.
        end = max(use.op.id if use.id in self._replay.out_of_place else use.op.last for use in uses)
        block = max(uses, key=lambda use: use.id).op.block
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
