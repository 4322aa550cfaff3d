"""What folding would change in a file, for the reports that show it."""

from __future__ import annotations

from collections.abc import Sequence

from whycopy import folds
from whycopy.analysis.analyze import runs_of
from whycopy.base.findings import FileReport, Footprint
from whycopy.base.options import Options
from whycopy.base.previews import ALL_FOLDS, Preview, hunks_between
from whycopy.costs import footprint
from whycopy.diagnosis import buffers
from whycopy.facts.places import Places
from whycopy.facts.solver import Solver
from whycopy.folds.base import Fold
from whycopy.folds.drafts import Job, SharedInput
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldError, FoldResult
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.oneshot.decisions import decide

_ALL_SUMMARY = "applies every fold that pays"


class Previews:
    def __init__(self, source: Source, report: FileReport, options: Options) -> None:
        self._source, self._report, self._options, self._input = source, report, options, SharedInput()
        self._available = {finding.fold for finding in report.findings if finding.code == "fold-available"}

    def of_each_fold(self) -> list[Preview]:
        return [self._of(fold) for name, fold in folds.all_folds().items() if name in self._available]

    def _of(self, fold: Fold) -> Preview:
        if self._report.problems:
            return Preview(fold.name, fold.summary, [], [], [], "a file is folded only if all of it parses")
        try:
            result = self._fold([fold])
        except FoldError as error:
            return Preview(fold.name, fold.summary, [], [], [], error.cause)
        if not result.changed:
            remark = "it is legal, but by itself its result is no cheaper"
            return Preview(fold.name, fold.summary, [], [], [], remark)
        hunks = hunks_between(self._source.text, result.text)
        return Preview(fold.name, fold.summary, hunks, result.before, result.after)

    def of_all_folds(self) -> list[Preview]:
        """With the buffers that are left, for the page's timeline; none if the folds change nothing."""
        source, functions = self._source, self._report.functions
        may_gain = self._available or any(each.peak_bytes > each.floor_bytes for each in functions)
        if self._report.problems or not may_gain:
            return []
        try:
            result = self._fold(folds.select())
        except FoldError as error:
            return [Preview(ALL_FOLDS, _ALL_SUMMARY, [], [], [], error.cause)]
        if not result.changed:
            return []
        after = _with_buffers(Source(source.path, result.text, source.dump), self._options)
        return [Preview(ALL_FOLDS, _ALL_SUMMARY, hunks_between(source.text, result.text), functions, after)]

    def _fold(self, chosen: Sequence[Fold]) -> FoldResult:
        return fold_guarded(Job(self._source, chosen, self._options, shared=self._input))


def _with_buffers(source: Source, options: Options) -> list[Footprint]:
    """The functions as `analyze` reports them, without the time that findings and the search for folds take."""
    functions: list[Footprint] = []
    for chunks in runs_of(parse(source, split=options.split_input_file)[0], options):
        decisions = decide(Solver(Program(chunks), options))
        tables = decisions.solve([*footprint.RELATIONS, *buffers.RELATIONS])
        functions += buffers.Buffers(decisions, tables, Places(decisions.program), ()).footprints().values()
    return sorted(functions, key=lambda function: function.line)
