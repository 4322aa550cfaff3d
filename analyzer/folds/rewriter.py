"""Applies folds in rounds, until none is left.

A round takes one fold: it makes plans, the kernel allows some, and those whose verified result is better are kept.
A chunk is finished once every fold has had a round in it since it last changed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle

from whycopy.base.findings import Finding, Footprint
from whycopy.datalog.tables import Tables
from whycopy.facts.places import holder
from whycopy.folds import verdicts
from whycopy.folds.attempts import Attempt
from whycopy.folds.base import Fold, Remark
from whycopy.folds.drafts import Draft, FoldError, Job, OriginalPlaces, Piece, SharedInput
from whycopy.folds.judge import Hearing
from whycopy.folds.leftovers import leftovers
from whycopy.folds.overwritten import newly_overwritten
from whycopy.folds.plans.plan import Plan
from whycopy.folds.trials import Outcome, weigh
from whycopy.folds.weights import COSTLIER, NO_CHEAPER
from whycopy.frontend.editor.names import scope_of
from whycopy.frontend.parser import parse
from whycopy.frontend.source import InputError, Source

__all__ = ["FoldError", "FoldResult", "run_job"]

# Each round lowers a measure, so this many can only mean a fault.
_MOST_ROUNDS = 10_000
_VERDICTS = ["legal", "refused", "proof", "allowed_plan", "moves_access", "extends_borrow", "must_stay"]


@dataclass(kw_only=True)
class FoldResult:
    source: Source
    text: str
    """The whole file after folding."""
    applied: list[Finding] = field(default_factory=list)
    """Each application, with the facts that prove it. All places are those of the input."""
    refused: list[Finding] = field(default_factory=list)
    """Each candidate that is left, with the reasons."""
    remarks: list[Finding] = field(default_factory=list)
    """What the user should know: an argument that is now overwritten, or a fusion that costs."""
    leftovers: list[Finding] = field(default_factory=list)
    """Each copy that stays, with the nearest fold or the reason that it is needed. Only on request."""
    before: list[Footprint] = field(default_factory=list)
    """What each function of the input costs. Empty if nothing changed."""
    after: list[Footprint] = field(default_factory=list)
    """The same for `text`, with its lines."""

    @property
    def changed(self) -> bool:
        return self.text != self.source.text


def run_job(job: Job) -> FoldResult:
    """Raises InputError if the job's source does not parse."""
    return _Rewriter(job).run()


class _Rewriter:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._all_pieces, self._pieces = job.pieces()
        try:
            self._input = self._latest = (job.shared or SharedInput()).draft(job, self._pieces)
        except InputError as error:
            raise next(iter(parse(job.source, split=job.options.split_input_file)[1]), error) from None
        self._result = FoldResult(source=job.source, text=job.source.text)
        self._refused: dict[tuple[Piece, str], list[Finding]] = {}
        self._history: set[tuple[Piece, int]] = set()

    def run(self) -> FoldResult:
        folds, result = self._job.folds, self._result
        untried = {piece: {fold.name for fold in folds} for piece in self._pieces}
        for fold in cycle(folds):
            if not any(untried.values()):
                break
            while active := [piece for piece in self._pieces if fold.name in untried[piece]]:
                changed = self._round(fold, active)
                # Plans that cost have their turn only in a round in which no other is kept.
                done = set() if changed and self._may_cost(fold) else {fold.name}
                for piece in active:
                    untried[piece] = {each.name for each in folds} if piece in changed else untried[piece] - done
                if fold.is_last_resort:
                    break
        result.text = "".join(piece.text for piece in self._all_pieces)
        refused = (finding for findings in self._refused.values() for finding in findings)
        result.refused = sorted(refused, key=lambda finding: (finding.fold, finding.span))
        if result.changed:
            final = self._draft(self._pieces)
            result.before, result.after = list(self._input.footprints.values()), list(final.footprints.values())
            result.remarks += newly_overwritten(self._input, final)
        if self._job.explains and self._pieces:
            result.leftovers = list(leftovers(self._draft(self._pieces), result.refused, result.applied))
        return result

    def _may_cost(self, fold: Fold) -> bool:
        return fold.may_cost_if_named and fold.name in self._job.named

    def _draft(self, pieces: list[Piece]) -> Draft:
        texts = {piece: piece.text for piece in pieces}
        if texts == self._input.texts:
            return self._input
        if texts != self._latest.texts:
            self._latest = Draft(self._job, texts)
        return self._latest

    def _round(self, fold: Fold, pieces: list[Piece]) -> Collection[Piece]:
        """Gives the pieces that have changed."""
        draft = self._draft(pieces)
        self._refused |= {(piece, fold.name): [] for piece in pieces}
        if not (fold.may_apply(draft.program) and fold.may_pay(draft.decisions)):
            return ()
        hearing = Hearing(draft.solver, [fold], {**draft.decisions.facts, "aim": [(self._job.aim.value,)]})
        if not hearing.has_candidates:
            return ()
        tables, attempts = hearing.solve(_VERDICTS), list[Attempt]()
        must_stay = {row.op for row in tables.must_stay}

        def attempt(plans: Sequence[Plan]) -> Draft:
            attempts[:] = [Attempt(draft, fold, plans, must_stay)]
            return attempts[0].result

        tolerated, allowed = [NO_CHEAPER] * fold.is_structural, _allowed_plans(draft, hearing.plans, tables)
        outcome = weigh(draft, allowed, attempt, tolerated) if allowed else Outcome()
        if allowed and not outcome.accepted and self._may_cost(fold):
            outcome = weigh(draft, outcome.cheapest_first(allowed), attempt, [*tolerated, COSTLIER])
        self._record(draft, fold, tables, outcome, {remark.site: remark for remark in hearing.remarks(fold)})
        if not outcome.accepted:
            return ()
        if set(attempts[0].plans) != set(outcome.accepted):
            attempt(outcome.accepted)
        return self._keep(attempts[0])

    def _record(
        self, draft: Draft, fold: Fold, tables: Tables, outcome: Outcome, remarks: Mapping[int, Remark]
    ) -> None:
        places = OriginalPlaces(draft)
        proofs, refusals = (defaultdict[int, list[tuple[str, int]]](list) for _ in range(2))
        for rows, reasons in ((tables.proof, proofs), (tables.refused, refusals)):
            for _, site, why, witness in rows:
                reasons[site].append((why, witness))
        for site in (site for plan in outcome.accepted for site in (*plan.sites, *plan.followers)):
            proof = [("result-is-cheaper", site)] * (not fold.is_structural) + proofs[site]
            self._result.applied.append(verdicts.applied_finding(fold, site, proof, places))
        self._result.remarks += [verdicts.costly_finding(fold, plan.sites[0], places) for plan in outcome.costly]
        for site, why in outcome.refused.items():
            refusals[site] = [(each, site) for each in (why, fold.costlier_name * (why == COSTLIER)) if each]
        for site, evidence in refusals.items():
            self._refused[draft.locate(site)[0], fold.name].append(
                verdicts.refused_finding(fold, site, evidence, places, remarks.get(site))
            )

    def _keep(self, attempt: Attempt) -> Collection[Piece]:
        for piece, patch in attempt.patches.items():
            self._history.add((piece, hash(piece.text)))
            if (piece, hash(patch.text)) in self._history or len(piece.patches) > _MOST_ROUNDS:
                raise FoldError(self._job.source.path, "folding does not come to an end")
            piece.patches.append(patch)
            piece.text = patch.text
        self._latest = attempt.result
        return attempt.patches.keys()


def _allowed_plans(draft: Draft, plans: Sequence[Plan], tables: Tables) -> list[Plan]:
    """Those whose sites are all legal, each with what the kernel reserves for it."""
    legal = {row.site for row in tables.legal}
    for moved in tables.moves_access:
        plans[moved.plan].claims.append((moved.first, moved.last))
    for borrower in tables.extends_borrow:
        op = holder(draft.program.entity(plans[borrower.plan].sites[0]))
        assert op is not None
        plans[borrower.plan].claims.append((scope_of(op).id, scope_of(op).last))
    numbers = sorted({row.plan for row in tables.allowed_plan})
    return [plans[number] for number in numbers if legal.issuperset(plans[number].sites)]
