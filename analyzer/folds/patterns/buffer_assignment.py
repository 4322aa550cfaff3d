"""Gives each write of a block a buffer, for the lowest peak and then the fewest allocations.

An elementwise write takes the input that it is the last to read. That fixes the floor: the most bytes that are in use
at once. Then, as in linear-scan register allocation, each other write takes the tensor that died last, provided that
keeping its buffer until then stays under the floor. The rest get a buffer that is allocated just in time. Under
`--aim allocations`, a dead buffer is kept whatever that does to the peak.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from whycopy.base.options import Aim
from whycopy.datalog.tables import Tables
from whycopy.folds.plans.creations import Empty
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import Redirect
from whycopy.frontend.ir import Block, Use, Value
from whycopy.frontend.program import Program
from whycopy.frontend.types import Type

RELATIONS = ["needs_buffer", "buffer_range", "out_of_place", "reads", "aim"]

# How many dead tensors of its size a write looks at, which keeps the scan linear.
_MOST_CANDIDATES = 8


def least_bytes(tensor: Value) -> int:
    """With 1 for each dynamic size."""
    return _least_bytes(tensor.type)


@lru_cache(maxsize=4096)
def _least_bytes(type: Type) -> int:
    return type.with_shape([size or 1 for size in type.shape or ()]).bytes or 1


@dataclass(eq=False)
class _Range:
    root: Value
    size_class: int
    """That of `last`, which may be a reshape of the root."""
    end: int
    last: Value
    state: str
    use: Use | None = None
    """The destination of the write that begins the range, if any buffer will do for it."""
    wanted_class: int = -1
    is_elementwise: bool = False
    reads: bool = False
    in_place: bool = False
    heir: _Range | None = None

    @property
    def begin(self) -> int:
        return self.root.owner.id

    @property
    def bytes(self) -> int:
        """An argument's buffer is there in any case."""
        return least_bytes(self.root) if self.root.producer else 0

    @property
    def tail(self) -> _Range:
        last = self
        while last.heir:
            last = last.heir
        return last

    def accepts(self, dead: _Range) -> bool:
        return dead.heir is None and (dead.state == "dead" or (dead.state == "stale" and not self.reads))


class _Profile:
    """The bytes in use at each position at which a range begins."""

    def __init__(self, points: Sequence[int], stretches: Iterable[tuple[int, int, int]]) -> None:
        self._points, self._ends, changes = points, list[int](), [0] * (len(points) + 1)
        for first, last, size in stretches:
            changes[bisect_left(points, first)] += size
            changes[bisect_right(points, last)] -= size
            self._ends += [last] * bool(size)
        self._bytes = list(accumulate(changes))
        self.peak = self.limit = max(self._bytes)

    def peak_stretches(self) -> dict[int, int]:
        """Each position at which the peak is reached, with the last one at which all those bytes are still in use."""
        ends = sorted(self._ends)
        reached = (point for point, size in zip(self._points, self._bytes, strict=False) if size == self.peak > 0)
        return {point: ends[bisect_left(ends, point)] for point in reached}

    def hold(self, after: int, before: int, size: int) -> bool:
        """Keep `size` more bytes in use between the two positions, if that stays within the limit."""
        gap = slice(bisect_right(self._points, after), bisect_left(self._points, before))
        if max(self._bytes[gap], default=0) + size > self.limit:
            return False
        self._bytes[gap] = [each + size for each in self._bytes[gap]]
        return True


def plans(program: Program, tables: Tables) -> Iterator[Plan]:
    spares_allocations = any(row.cost == Aim.ALLOCATIONS for row in tables.aim)
    for ranges in _ranges(program, tables).values():
        yield from _plan(ranges, spares_allocations) if any(each.use for each in ranges) else ()


def peaks(program: Program, tables: Tables) -> Iterator[tuple[Block, int, dict[int, int]]]:
    """The most bytes that each block would hold once its buffers are assigned, and from where to where it would."""
    for block, ranges in _ranges(program, tables).items():
        floor = _floor(ranges, _elementwise_donors(ranges))
        yield block, floor.peak, floor.peak_stretches()


def _ranges(program: Program, tables: Tables) -> dict[Block, list[_Range]]:
    writes, reads = {row.root: row for row in tables.needs_buffer}, {row.use for row in tables.reads}
    out_of_place = {row.use for row in tables.out_of_place}
    blocks: dict[Block, list[_Range]] = defaultdict(list)
    for root, size_class, end, last, state in tables.buffer_range:
        found = _Range(program.value(root), size_class, end, program.value(last), state)
        if write := writes.get(root):
            found.use, found.is_elementwise = program.use(write.use), write.position == found.begin
            found.wanted_class = write.class_
            found.reads, found.in_place = write.use in reads, write.use not in out_of_place
        blocks[found.root.block].append(found)
    return blocks


def _floor(ranges: list[_Range], donors: Container[_Range]) -> _Profile:
    stretches = ((each.begin, each.tail.end, each.bytes) for each in ranges if each not in donors)
    return _Profile(sorted({each.begin for each in ranges}), stretches)


def _plan(ranges: list[_Range], spares_allocations: bool) -> Iterator[Plan]:
    allocations, donors = _present_allocations(ranges), _elementwise_donors(ranges)
    profile = _floor(ranges, donors)
    if spares_allocations:
        profile.limit = sum(each.bytes for each in ranges)
    donors |= _dead_donors([(each, each.tail) for each in ranges if each not in donors], profile)
    present = _Profile(sorted({each.begin for each in ranges}), allocations).peak, len(allocations)
    planned = profile.peak, len(ranges) - len(donors)
    if planned[spares_allocations:] >= present[spares_allocations:]:
        return
    plan, kept = Plan([]), set[Value]()
    for each, use in ((each, each.use) for each in ranges if each.use):
        scratch = use.value.producer if use.value.producer and each.in_place else None
        if each in donors:
            plan.add(Redirect(use, donors[each].last))
        elif not (scratch or is_scratch(use.value)):
            continue
        elif use.value not in kept and (
            use.value.block is not use.op.block or profile.hold(use.value.id, each.begin, each.bytes)
        ):
            kept.add(use.value)
        else:
            # CSE would merge two fills of equal empty tensors, and One-Shot would then copy the one that is left.
            is_fill = sum(other.value.type.kind == "tensor" for other in use.op.operands) == 1
            lasting = is_fill or is_scratch(use.value, "bufferization.alloc_tensor")
            plan.add(Redirect(use, plan.add(Empty(use.op, use.value, lasting))))
    if redirects := [step for step in plan.steps if isinstance(step, Redirect)]:
        plan.sites = [redirects[0].use.id]
        yield plan


def is_scratch(value: Value, *names: str) -> bool:
    op = value.producer
    while op and op.name in ("tensor.collapse_shape", "tensor.expand_shape"):
        op = op.operands[0].value.producer
    return op is not None and op.name in (names or ("tensor.empty", "bufferization.alloc_tensor"))


def _present_allocations(ranges: list[_Range]) -> list[tuple[int, int, int]]:
    """The first and last position and the bytes of each buffer. Ranges in place in one scratch tensor share it."""
    found: dict[Value, tuple[int, int, int]] = {}
    for each in ranges:
        holder = each.use.value if each.use and each.in_place else each.root
        end = max(each.end, found[holder][1]) if holder in found else each.end
        found[holder] = holder.owner.id, end, each.bytes
    return list(found.values())


def _elementwise_donors(ranges: list[_Range]) -> dict[_Range, _Range]:
    ending, donors = defaultdict[tuple[int, int], list[_Range]](list), {}
    for each in ranges:
        inputs = ending[each.wanted_class, each.begin] if each.is_elementwise else []
        if donor := next(filter(each.accepts, reversed(inputs)), None):
            donors[each], donor.heir = donor, each
        ending[each.size_class, each.end].append(each)
    return donors


def _dead_donors(chains: list[tuple[_Range, _Range]], profile: _Profile) -> dict[_Range, _Range]:
    dying = sorted(chains, key=lambda chain: -chain[1].end)
    dead: dict[int, list[_Range]] = defaultdict(list)
    sizes, donors = {tail: head.bytes for head, tail in chains}, {}
    for head, tail in chains:
        while dying and dying[-1][1].end < head.begin:
            _, ended = dying.pop()
            dead[ended.size_class] += [ended] * (ended.state != "kept")
        candidates = dead[head.wanted_class][: -_MOST_CANDIDATES - 1 : -1] if head.use else []
        donor = next(filter(head.accepts, candidates), None)
        if donor and profile.hold(donor.end, head.begin, sizes[donor]):
            donors[head], donor.heir, sizes[tail] = donor, head, sizes[donor]
            dead[head.wanted_class].remove(donor)
    return donors
