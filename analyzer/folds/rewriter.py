"""Applies legal folds in rounds, until none is left.

The folds that change a program's structure run first, and need no decisions. Those that only lower its costs follow.
The two kinds take turns on the chunks that the other has changed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle

from whycopy.base.findings import Finding, Footprint
from whycopy.base.options import Options
from whycopy.datalog.engines import Table
from whycopy.folds.base import Fold
from whycopy.folds.drafts import Draft, FoldError, Job, OriginalPlaces, Piece, verdict_relations
from whycopy.folds.edits import Rewrite, independent
from whycopy.folds.judge import judge, possible_in
from whycopy.folds.trials import Outcome, weigh
from whycopy.folds.verdicts import applied_finding, refused_finding
from whycopy.frontend.source import Source

__all__ = ["FoldError", "FoldResult", "fold_source"]

# Each fold lowers a measure, so this many rounds can only mean a fault.
_MOST_ROUNDS = 10_000


@dataclass(kw_only=True)
class FoldResult:
    source: Source
    text: str
    """The whole file after folding."""
    applied: list[Finding] = field(default_factory=list)
    """Each application, with the facts that prove it. All places are those of the input."""
    refused: list[Finding] = field(default_factory=list)
    """Each candidate that is left, with the reasons."""
    before: list[Footprint] = field(default_factory=list)
    """What each function of the input costs. Empty if nothing changed."""
    after: list[Footprint] = field(default_factory=list)
    """The same for `text`, with its lines."""

    @property
    def changed(self) -> bool:
        return self.text != self.source.text


def fold_source(source: Source, folds: Sequence[Fold], options: Options) -> FoldResult:
    """Raises InputError if `source` does not parse."""
    return _Rewriter(Job(source, folds, options)).run()


class _Rewriter:
    def __init__(self, job: Job) -> None:
        self._job = job
        spans = job.source.chunk_spans() if job.options.split_input_file else [(0, len(job.source.text))]
        self._pieces = [Piece(start, job.source.text[start:end]) for start, end in spans]
        self._input = self._latest = Draft(job, {piece: piece.text for piece in self._pieces})
        self._applied: list[Finding] = []
        self._refused: dict[tuple[Piece, bool], list[Finding]] = {}
        self._history: set[tuple[Piece, int]] = set()

    def run(self) -> FoldResult:
        self._settle(self._pieces, weighed=False)
        changed = self._settle(self._pieces, weighed=True)
        for weighed in cycle((False, True)):
            if not (changed := self._settle(changed, weighed=weighed)):
                break
        refused = [finding for findings in self._refused.values() for finding in findings]
        result = FoldResult(
            source=self._job.source,
            text="".join(piece.text for piece in self._pieces),
            applied=self._applied,
            refused=sorted(refused, key=lambda finding: (finding.fold, finding.span)),
        )
        if result.changed:
            result.before = list(self._input.footprints.values())
            result.after = list(self._draft({piece: piece.text for piece in self._pieces}).footprints.values())
        return result

    def _draft(self, texts: dict[Piece, str], trying: str = "") -> Draft:
        if texts == self._input.texts:
            return self._input
        if texts != self._latest.texts:
            made_by = [trying] if trying else (finding.fold for finding in self._applied)
            self._latest = Draft(self._job, texts, made_by)
        return self._latest

    def _settle(self, pieces: list[Piece], *, weighed: bool) -> list[Piece]:
        """Apply the folds of one kind until none is left, and give the pieces that changed."""
        folds = [fold for fold in self._job.folds if bool(fold.may_pay) == weighed]
        active = pieces if folds else []
        changed = active = self._round(active, folds, weighed=weighed) if active else []
        while active:
            active = self._round(active, folds, weighed=weighed)
        return changed

    def _round(self, pieces: list[Piece], folds: list[Fold], *, weighed: bool) -> list[Piece]:
        """In each piece, the rewrites of the first fold that has any, so that no two folds meet in one text."""
        draft = self._draft({piece: piece.text for piece in pieces})
        self._refused |= {(piece, weighed): [] for piece in pieces}
        folds = possible_in(draft.program, folds)
        folds = draft.paying_folds if folds and weighed else folds
        if not folds:
            return []
        tables = draft.tables if weighed else judge(draft.solver, folds, verdict_relations(folds))
        proofs, refusals = _by_candidate(tables["proof"]), _by_candidate(tables["refused"])
        places = OriginalPlaces(draft)
        chosen: list[Rewrite] = []
        busy: set[Piece] = set()
        for fold in folds:
            sites = [site for name, site in tables["legal"] if name == fold.name and draft.locate(site)[0] not in busy]
            outcome = self._choose(draft, fold, list(fold.rewrite(draft.program, sites, tables)) if sites else [])
            refusals |= {(fold.name, site): [(why, site)] for site, why in outcome.refused.items()}
            for site in (rewrite.site for rewrite in outcome.accepted):
                proof = [("result-is-cheaper", site)] * weighed + proofs[fold.name, site]
                self._applied.append(applied_finding(fold, site, proof, places))
                busy.add(draft.locate(site)[0])
            chosen += outcome.accepted

        by_name = {fold.name: fold for fold in folds}
        for (name, site), reasons in refusals.items():
            if (piece := draft.locate(site)[0]) not in busy:
                self._refused[piece, weighed].append(refused_finding(by_name[name], site, reasons, places))
        for piece, patch in draft.patches(chosen).items():
            self._history.add((piece, hash(piece.text)))
            if (piece, hash(patch.text)) in self._history or len(piece.patches) > _MOST_ROUNDS:
                raise FoldError(self._job.source.path, "folding does not come to an end")
            piece.patches.append(patch)
            piece.text = patch.text
        return [piece for piece in pieces if piece in busy]

    def _choose(self, draft: Draft, fold: Fold, rewrites: list[Rewrite]) -> Outcome:
        if fold.may_pay and rewrites:
            return weigh(draft, rewrites, partial(self._draft, trying=fold.name))
        return Outcome(independent(rewrites))


def _by_candidate(rows: Table) -> dict[tuple[str, int], list[tuple[str, int]]]:
    grouped = defaultdict(list)
    for name, site, why, witness in rows:
        grouped[name, site].append((why, witness))
    return grouped
