"""Keeps the plans whose result is better.

One-Shot is greedy, so a change in one place can turn decisions elsewhere, and only the analysis of the result tells
what it costs. Functions that call each other are weighed together, since a callee can push a copy into its caller.
Each analysis tries one batch of plans in every such family at once. A batch that fails is split.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from whycopy.base.options import Aim
from whycopy.folds.drafts import Draft
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.scheduling import independent
from whycopy.folds.weights import COSTLIER, ERROR, Function, Functions, Weight, total
from whycopy.frontend.program import Program

MOST_TRIALS = 8
"""How many analyses one fold may ask for in one round, however many sites it has."""


@dataclass
class Outcome:
    accepted: list[Plan] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)
    """The reason for each site."""
    costly: list[Plan] = field(default_factory=list)
    """Those of `accepted` that were taken although they cost."""
    weighed: dict[Plan, tuple[Weight, Weight]] = field(default_factory=dict)
    """What came of each plan that was tried alone and refused: in its own function, and with all related ones."""

    def cheapest_first(self, plans: Sequence[Plan]) -> list[Plan]:
        return sorted(plans, key=lambda plan: (plan not in self.weighed, self.weighed.get(plan, ())))


class _Family:
    """The search for the plans that pay in some functions."""

    def __init__(
        self, weights: dict[Function, Weight], homes: Mapping[Plan, Function], tolerated: Collection[str]
    ) -> None:
        self._weights, self._homes, self._tolerated = weights, homes, {"", *tolerated}
        self.outcome = Outcome()
        self.waiting: deque[list[Plan]] = deque([[]])
        self._batch: list[Plan] = []
        self._clashing: list[Plan] = []

    def propose(self, program: Program) -> list[Plan]:
        """What is accepted so far, and the next batch. Empty when the search is over."""
        accepted = self.outcome.accepted
        while self.waiting:
            batch = self.waiting.popleft()
            self._batch = independent([*accepted, *batch], program)[len(accepted) :]
            chosen = set(self._batch)
            self._clashing = [plan for plan in batch if plan not in chosen]
            if self._batch:
                return [*accepted, *self._batch]
        return []

    def learn(self, weights: Mapping[Function, Weight], aim: Aim) -> None:
        old, new = self._weights, {function: weights[function] for function in self._weights}
        by_function = defaultdict(list)
        for plan in self._batch:
            by_function[self._homes[plan]].append(plan)
        objections = {function: old[function].objection_to(new[function], aim) for function in by_function}
        overall = total(old.values()).objection_to(total(new.values()), aim)
        if any(old[function].objection_to(new[function], aim) == ERROR for function in old):
            overall = ERROR
        if {overall, *objections.values()} <= self._tolerated:
            self.outcome.accepted += self._batch
            self.outcome.costly += [
                plan for plan in self._batch if COSTLIER in (overall, objections[self._homes[plan]])
            ]
            self._weights = new
            return
        innocent = [plan for plan in self._batch if objections[self._homes[plan]] in self._tolerated]
        guilty = [plan for plan in self._batch if objections[self._homes[plan]] not in self._tolerated]
        if len(self._batch) == 1:
            reason = objections[self._homes[guilty[0]]] if guilty else overall
            self.outcome.refused |= dict.fromkeys(self._batch[0].sites, reason)
            self.outcome.weighed[self._batch[0]] = new[self._homes[self._batch[0]]], total(new.values())
        elif innocent and guilty:
            self.waiting += [innocent, guilty]
        else:
            self.waiting += [self._batch[: len(self._batch) // 2], self._batch[len(self._batch) // 2 :]]
        if self._clashing:
            self.waiting.append(self._clashing)


def weigh(
    draft: Draft, plans: Sequence[Plan], attempt: Callable[[Sequence[Plan]], Draft], tolerated: Collection[str]
) -> Outcome:
    """Which of `plans` to apply, where the objections in `tolerated` do not count.

    Those that are neither accepted nor refused meet an accepted one, and wait for the next round.
    """
    functions = Functions(draft)
    related, homes = functions.families(), {plan: functions.around(plan.sites[0]) for plan in plans}
    families: dict[Function, _Family] = {}
    for plan in plans:
        members = related.get(homes[plan], [homes[plan]])
        if members[0] not in families:
            families[members[0]] = _Family({each: functions.weights[each] for each in members}, homes, tolerated)
        families[members[0]].waiting[0].append(plan)
    for _ in range(MOST_TRIALS):
        proposals = {family: proposal for family in families.values() if (proposal := family.propose(draft.program))}
        if not proposals:
            break
        weights = Functions(attempt([plan for proposal in proposals.values() for plan in proposal])).weights
        for family in proposals:
            family.learn(weights, draft.job.aim)
    outcome = Outcome()
    for family in families.values():
        outcome.accepted += family.outcome.accepted
        outcome.costly += family.outcome.costly
        outcome.weighed |= family.outcome.weighed
        untried = (site for batch in family.waiting for plan in batch for site in plan.sites)
        outcome.refused |= dict.fromkeys(untried, "too-many-trials") | family.outcome.refused
    return outcome
