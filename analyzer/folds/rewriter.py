"""Applies legal folds in rounds, until none is left."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from whycopy.diagnosis.places import Places, offsets, span_in
from whycopy.engines import Table
from whycopy.findings import Finding, Span
from whycopy.folds.base import Fold
from whycopy.folds.edits import Patch, independent
from whycopy.folds.judge import judge, possible_in
from whycopy.folds.verdicts import applied_finding, refused_finding
from whycopy.frontend.ir import Entity
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.options import Options
from whycopy.solver import Solver

# Each fold lowers a measure, so this many rounds can only mean a fault.
_MOST_ROUNDS = 10_000


class FoldError(Exception):
    """A fold went wrong. The input is left as it was."""


@dataclass(kw_only=True)
class FoldResult:
    source: Source
    text: str
    """The whole file after folding."""
    applied: list[Finding] = field(default_factory=list)
    """Each application, with the facts that prove it. All places are those of the input."""
    refused: list[Finding] = field(default_factory=list)
    """Each candidate that is left, with the reasons."""

    @property
    def changed(self) -> bool:
        return self.text != self.source.text


class _OriginalPlaces(Places):
    """Places in a text that earlier rounds have changed, given as places in the input."""

    def __init__(self, program: Program, original: Source, patches: Sequence[Patch]) -> None:
        super().__init__(program)
        self._original, self._patches = original, patches

    def span(self, entity: Entity) -> Span:
        start, end = offsets(entity)
        last = max(end - 1, start)
        for patch in reversed(self._patches):
            start, last = patch.old_offset(start), patch.old_offset(last)
        return span_in(self._original, start, min(max(start, last) + 1, len(self._original.text)))


def fold_source(source: Source, folds: Sequence[Fold], options: Options) -> FoldResult:
    """Raises InputError if `source` does not parse."""
    result, current = FoldResult(source=source, text=source.text), source
    patches: list[Patch] = []
    while len(patches) < _MOST_ROUNDS:
        program = _parse(current, options, result)
        possible = possible_in(program, folds)
        if not possible:
            return result
        wanted = ["legal", "refused", "proof", *(relation for fold in possible for relation in fold.relations)]
        tables = judge(Solver(program, options), possible, wanted)
        places = _OriginalPlaces(program, source, patches)
        patch = _apply(program, possible, tables, places, result)
        if patch is None:
            by_name = {fold.name: fold for fold in possible}
            refusals = _by_candidate(tables["refused"]).items()
            result.refused = [
                refused_finding(by_name[name], site, reasons, places) for (name, site), reasons in refusals
            ]
            return result
        patches.append(patch)
        result.text, current = patch.text, Source(source.path, patch.text)
    raise FoldError(f"{source.path}: folding does not come to an end")


def _parse(source: Source, options: Options, result: FoldResult) -> Program:
    chunks, errors = parse(source, split=options.split_input_file)
    if errors and result.applied:
        names = ", ".join(dict.fromkeys(finding.fold for finding in result.applied))
        raise FoldError(f"{source.path}: the result of {names} does not parse: {errors[0].cause}")
    if errors:
        raise errors[0]
    return Program(chunks)


def _by_candidate(rows: Table) -> dict[tuple[str, int], list[tuple[str, int]]]:
    grouped = defaultdict(list)
    for name, site, why, witness in rows:
        grouped[name, site].append((why, witness))
    return grouped


def _apply(
    program: Program, folds: Sequence[Fold], tables: dict[str, Table], places: Places, result: FoldResult
) -> Patch | None:
    """One round: the independent rewrites of the first fold that has any, so that no two folds meet in one text."""
    proofs = _by_candidate(tables["proof"])
    for fold in folds:
        sites = [site for name, site in tables["legal"] if name == fold.name]
        if rewrites := independent(fold.rewrite(program, sites, tables) if sites else ()):
            result.applied += [
                applied_finding(fold, each.site, proofs[fold.name, each.site], places) for each in rewrites
            ]
            return Patch(result.text, (edit for rewrite in rewrites for edit in rewrite.edits))
    return None
