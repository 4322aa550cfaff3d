"""A file after `fold`, for the page's timeline."""

from __future__ import annotations

from whycopy import folds
from whycopy.analysis.analyze import analyze_sources
from whycopy.base.findings import FileReport
from whycopy.base.options import Options
from whycopy.base.previews import ALL_FOLDS, Preview, hunks_between
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldError
from whycopy.frontend.source import Source

_SUMMARY = "applies every fold that pays"


def folded(source: Source, report: FileReport, options: Options) -> list[Preview]:
    """The preview of all folds together, with the buffers that are left; none if they change nothing."""
    may_gain = any(each.code == "fold-available" for each in report.findings) or any(
        each.peak_bytes > each.floor_bytes for each in report.functions
    )
    if report.problems or not may_gain:
        return []
    try:
        result = fold_guarded(source, folds.select(), options)
    except FoldError as error:
        return [Preview(ALL_FOLDS, _SUMMARY, [], [], [], error.cause)]
    if not result.changed:
        return []
    after = next(analyze_sources([Source(source.path, result.text, source.dump)], options))
    return [Preview(ALL_FOLDS, _SUMMARY, hunks_between(source.text, result.text), report.functions, after.functions)]
