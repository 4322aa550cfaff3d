"""What each available fold would change in a file, for reports that show it."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from whycopy.base.findings import FileReport
from whycopy.base.options import Options
from whycopy.base.previews import Hunk, Preview
from whycopy.folds import all_folds
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldError
from whycopy.frontend.source import BYTE_ORDER_MARK, Source


def lines_of(text: str) -> list[str]:
    """With their ends. Only a line feed ends a line, as in MLIR."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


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
    old, new = (lines_of(text.removeprefix(BYTE_ORDER_MARK)) for text in (source.text, result.text))
    hunks = [
        Hunk(start + 1, end - start, new[new_start:new_end])
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
    return Preview(name, fold.summary, hunks, result.before, result.after)
