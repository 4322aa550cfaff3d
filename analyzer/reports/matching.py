"""Which findings of a file are those of an earlier version of it. Baselines and `compare` both rest on this."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple, get_args

from whycopy.base.findings import Finding, Severity
from whycopy.frontend.source import Source
from whycopy.reports.identity import Identity, identity

_MILDEST_FIRST: tuple[str, ...] = get_args(Severity)[::-1]


class Weight(NamedTuple):
    """How bad a finding is."""

    severity: Severity
    allocations: int = 0
    """In one run, as are the copies and the bytes."""
    copies: int = 0
    allocated_bytes: int | None = 0
    """None if that is not static, which counts as more than any number."""
    copied_bytes: int | None = 0
    runs: int = 1
    """The product of the static trip counts around it."""
    dynamic_loops: int = 0
    """How many loops around it have no static trip count."""

    @property
    def measures(self) -> tuple[float, ...]:
        return (_MILDEST_FIRST.index(self.severity), *(math.inf if each is None else each for each in self[1:]))

    def exceeds(self, other: Weight) -> bool:
        """It is graver, or costlier by any one measure."""
        return any(mine > theirs for mine, theirs in zip(self.measures, other.measures, strict=True))


class Record(NamedTuple):
    """All that is compared of a finding."""

    identity: Identity
    weight: Weight | None
    """None if it was not recorded. Nothing then counts as worse."""


class Matching(NamedTuple):
    """In positions of the two lists. Each dictionary leads from a later finding to its earlier self."""

    kept: dict[int, int]
    """The same as before, or milder, or cheaper."""
    worsened: dict[int, int]
    came: list[int]
    went: list[int]


def record(source: Source, finding: Finding) -> Record:
    return Record(identity(source, finding), weight(finding))


def weight(finding: Finding) -> Weight:
    if (cost := finding.cost) is None:
        return Weight(finding.severity)
    allocated = cost.allocations and cost.bytes and cost.allocations * cost.bytes
    trips = [loop.trips for loop in cost.loops if loop.trips is not None]
    # From the loops' own bounds, since `runs` may rest on sizes that the user assumes.
    dynamic_loops = max(len(cost.loops) - len(trips), int(cost.runs is None))
    copied = cost.copies and cost.bytes_per_run
    return Weight(finding.severity, cost.allocations, cost.copies, allocated, copied, math.prod(trips), dynamic_loops)


def match(earlier: Sequence[Record], later: Sequence[Record]) -> Matching:
    """Pairs the findings of one file, from the closest likeness to the loosest."""
    pairing = _Pairing(earlier, later)
    kept = pairing.pair(lambda each: each, _is_no_worse)
    kept |= pairing.pair(lambda each: each.identity, _is_no_worse)
    kept |= pairing.pair(_without_context, _is_no_worse)
    # A copy that has become a mere allocation is nothing new.
    kept |= pairing.pair(_kind, _is_no_worse)
    worsened = pairing.pair(lambda each: each.identity, lambda *_: True) | pairing.pair(_kind, lambda *_: True)
    return Matching(kept, worsened, sorted(pairing.later), sorted(pairing.earlier))


def _kind(record: Record) -> Hashable:
    return record.identity.function, record.identity.code, record.identity.op, record.identity.type


def _without_context(record: Record) -> Hashable:
    return _kind(record), record.identity.copies


def _is_no_worse(old: Record, new: Record) -> bool:
    if new.identity.copies and not old.identity.copies:
        return False
    return not (old.weight and new.weight and new.weight.exceeds(old.weight))


def _heaviness(record: Record) -> tuple[float, ...]:
    return record.weight.measures if record.weight else (math.inf,)


class _Pairing:
    """The findings that have no partner yet. Heavy ones choose first, and take the lightest partner that will do."""

    def __init__(self, earlier: Sequence[Record], later: Sequence[Record]) -> None:
        self.earlier = dict(sorted(enumerate(earlier), key=lambda entry: _heaviness(entry[1])))
        self.later = dict(sorted(enumerate(later), key=lambda entry: _heaviness(entry[1]), reverse=True))

    def pair(self, key: Callable[[Record], Hashable], fits: Callable[[Record, Record], bool]) -> dict[int, int]:
        # Equally heavy findings share a queue, so that thousands of alike ones are paired in linear time.
        offers: dict[Hashable, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
        for position, old in self.earlier.items():
            offers[key(old)][old.identity.copies, old.weight].append(position)
        for queues in offers.values():
            for queue in queues.values():
                queue.reverse()
        pairs = {}
        for position, new in list(self.later.items()):
            for queue in offers[key(new)].values():
                if queue and fits(self.earlier[queue[-1]], new):
                    pairs[position] = queue.pop()
                    del self.later[position], self.earlier[pairs[position]]
                    break
        return pairs
