"""Which plans can share a round. The kernel checks each against the program as it stands, so they must not meet."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from whycopy.folds.plans.plan import Ids, Plan
from whycopy.frontend.program import Program


class Claims(NamedTuple):
    changed: list[Ids]
    relied_on: list[Ids]

    @staticmethod
    def of(plan: Plan, program: Program) -> Claims:
        changed = [*plan.claims, *(ids for step in plan.steps for ids in step.changes())]
        return Claims(changed, [ids for step in plan.steps for ids in step.relies_on(program)])


def independent(plans: Iterable[Plan], program: Program) -> list[Plan]:
    """As many of `plans` as do not meet, and at most one for a site, preferring the earlier."""
    changed, relied_on, sites, chosen = _Stretches(), _Stretches(), set[int](), []
    for plan in plans:
        claims = Claims.of(plan, program)
        meets = any(map(changed.overlaps, [*claims.changed, *claims.relied_on]))
        if not (meets or any(map(relied_on.overlaps, claims.changed)) or sites.intersection(plan.sites)):
            chosen.append(plan)
            sites.update(plan.sites)
            changed.add(claims.changed)
            relied_on.add(claims.relied_on)
    return chosen


class _Stretches:
    """Disjoint stretches of ids, in order."""

    def __init__(self) -> None:
        self._sorted: list[Ids] = []

    def _overlapping(self, first: int, last: int) -> slice:
        low = high = bisect_left(self._sorted, first, key=lambda ids: ids[1])
        while high < len(self._sorted) and self._sorted[high][0] <= last:
            high += 1
        return slice(low, high)

    def overlaps(self, ids: Ids) -> bool:
        position = bisect_left(self._sorted, ids[0], key=lambda each: each[1])
        return position < len(self._sorted) and self._sorted[position][0] <= ids[1]

    def add(self, stretches: Iterable[Ids]) -> None:
        for ids in stretches:
            where = self._overlapping(*ids)
            merged = [ids, *self._sorted[where]]
            self._sorted[where] = [(min(first for first, _ in merged), max(last for _, last in merged))]
