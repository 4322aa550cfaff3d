"""Keeps the rewrites whose result is cheaper.

One-Shot is greedy, so a change in one place can turn decisions elsewhere, and only the analysis of the result tells
what it costs. Functions that call each other are weighed together, since a callee can push a copy into its caller.
Each analysis tries one batch of rewrites in every such family at once. A batch that fails is split.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from whycopy.facts.places import holder
from whycopy.folds.drafts import Draft, Piece
from whycopy.folds.edits import Rewrite, independent
from whycopy.frontend.facts.calls import callees
from whycopy.frontend.ir import Operation

MOST_TRIALS = 8
"""How many analyses one fold may ask for in one round, however many sites it has."""

Function = tuple[Piece, int]
"""A function by its position in its piece, which no fold changes. Position 0 is the code outside all functions."""


class Weight(NamedTuple):
    copied_bytes: int = 0
    copies: int = 0
    """Counted too, because a dynamic size counts as no bytes."""
    allocations: int = 0
    errors: int = 0

    def objection_to(self, new: Weight) -> str:
        """Why `new` is no improvement; empty if it is one."""
        if new.errors > self.errors:
            return "result-has-new-error"
        if any(after > before for before, after in zip(self, new, strict=True)):
            return "result-costs-more"
        return "result-is-no-cheaper" if new._replace(errors=self.errors) == self else ""


def _total(weights: Iterable[Weight]) -> Weight:
    return Weight(*map(sum, zip(*weights, strict=True)))


class _Functions:
    """The functions of one draft, with what each costs."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._positions: dict[Operation, Function] = {}
        seen: dict[Piece, int] = defaultdict(int)
        for op in draft.program.named("func.func"):
            piece, _ = draft.locate(op.id)
            seen[piece] += 1
            self._positions[op] = piece, seen[piece]
        parts = defaultdict(list)
        for op, found in draft.footprints.items():
            parts[self.around(op.id)].append(Weight(found.copied_bytes, found.copies, found.allocations))
        errors = [conflict.use for conflict in draft.decisions.replay.unavoidable]
        if not draft.solver.pass_options.allow_return_allocs_from_loops:
            errors += [use for use, _ in draft.tables["yield_not_equivalent"]]
        for use in errors:
            parts[self.around(use)].append(Weight(errors=1))
        self.weights = defaultdict(Weight, {function: _total(each) for function, each in parts.items()})

    def around(self, id: int) -> Function:
        op = holder(self._draft.program.entity(id))
        while op is not None and op not in self._positions:
            op = op.parent
        return self._positions[op] if op else (self._draft.locate(id)[0], 0)

    def families(self) -> dict[Function, list[Function]]:
        """For each function with a caller or callee, all that calls connect it with."""
        families: dict[Function, list[Function]] = {}
        for pair in self._draft.program.derived(callees).values():
            small, large = sorted(
                (families.setdefault(each, [each]) for each in map(self._positions.__getitem__, pair)), key=len
            )
            if small is not large:
                large += small
                families.update(dict.fromkeys(small, large))
        return families


@dataclass
class Outcome:
    accepted: list[Rewrite] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)
    """The reason for each site."""


class _Family:
    """The search for the rewrites that pay in some functions."""

    def __init__(self, weights: dict[Function, Weight], homes: Mapping[int, Function]) -> None:
        self._weights, self._homes = weights, homes
        self.outcome = Outcome()
        self.waiting: deque[list[Rewrite]] = deque([[]])
        self._batch: list[Rewrite] = []
        self._clashing: list[Rewrite] = []

    def propose(self) -> list[Rewrite]:
        """What is accepted so far, and the next batch. Empty when the search is over."""
        accepted = self.outcome.accepted
        while self.waiting:
            batch = self.waiting.popleft()
            preferred: dict[int, Rewrite] = {}
            for rewrite in (*accepted, *batch):
                preferred.setdefault(rewrite.site, rewrite)
            self._batch = independent(preferred.values())[len(accepted) :]
            chosen = set(map(id, self._batch))
            self._clashing = [rewrite for rewrite in batch if id(rewrite) not in chosen]
            if self._batch:
                return [*accepted, *self._batch]
        return []

    def learn(self, weights: Mapping[Function, Weight]) -> None:
        old, new = self._weights, {function: weights[function] for function in self._weights}
        by_function = defaultdict(list)
        for rewrite in self._batch:
            by_function[self._homes[rewrite.site]].append(rewrite)
        objections = {function: old[function].objection_to(new[function]) for function in by_function}
        overall = _total(old.values()).objection_to(_total(new.values()))
        if any(new[function].errors > old[function].errors for function in old):
            overall = "result-has-new-error"
        if not overall and not any(objections.values()):
            self.outcome.accepted += self._batch
            self._weights = new
            return
        innocent = [each for function, own in by_function.items() if not objections[function] for each in own]
        guilty = [each for function, own in by_function.items() if objections[function] for each in own]
        if len(self._batch) == 1:
            self.outcome.refused[self._batch[0].site] = next(iter(objections.values())) or overall
        elif innocent and guilty:
            self.waiting += [innocent, guilty]
        else:
            self.waiting += [self._batch[: len(self._batch) // 2], self._batch[len(self._batch) // 2 :]]
        if self._clashing:
            self.waiting.append(self._clashing)


def weigh(draft: Draft, rewrites: Sequence[Rewrite], analyze: Callable[[dict[Piece, str]], Draft]) -> Outcome:
    """Which of `rewrites` to apply. Those neither accepted nor refused clash with an accepted one, and have to wait."""
    functions = _Functions(draft)
    related, homes = functions.families(), {rewrite.site: functions.around(rewrite.site) for rewrite in rewrites}
    families: dict[Function, _Family] = {}
    for rewrite in rewrites:
        members = related.get(homes[rewrite.site], [homes[rewrite.site]])
        if members[0] not in families:
            families[members[0]] = _Family({member: functions.weights[member] for member in members}, homes)
        families[members[0]].waiting[0].append(rewrite)

    for _ in range(MOST_TRIALS):
        proposals = {family: proposal for family in families.values() if (proposal := family.propose())}
        if not proposals:
            break
        patches = draft.patches(rewrite for proposal in proposals.values() for rewrite in proposal)
        weights = _Functions(analyze({piece: patches[piece].text for piece in draft.texts if piece in patches})).weights
        for family in proposals:
            family.learn(weights)

    outcome = Outcome()
    for family in families.values():
        outcome.accepted += family.outcome.accepted
        outcome.refused |= {rewrite.site: "too-many-trials" for batch in family.waiting for rewrite in batch}
        outcome.refused |= family.outcome.refused
    return outcome
