"""What each available fold would change in a file, for reports that show it."""

from __future__ import annotations

from whycopy.base.findings import FileReport
from whycopy.base.options import Options
from whycopy.base.previews import Preview, hunks_between
from whycopy.folds import all_folds
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldError
from whycopy.frontend.source import Source


def previews(source: Source, report: FileReport, options: Options) -> list[Preview]:
    available = {finding.fold for finding in report.findings if finding.code == "fold-available"}
    return [_preview(source, report, name, options) for name in all_folds() if name in available]


def _preview(source: Source, report: FileReport, name: str, options: Options) -> Preview:
    fold = all_folds()[name]
    if report.problems:
        return Preview(name, fold.summary, [], [], [], "a file is folded only if all of it parses")
    try:
        result = fold_guarded(source, [fold], options)
    except FoldError as error:
        return Preview(name, fold.summary, [], [], [], error.cause)
    if not result.changed:
        return Preview(name, fold.summary, [], [], [], "it is legal, but by itself its result is no cheaper")
    return Preview(name, fold.summary, hunks_between(source.text, result.text), result.before, result.after)
