"""What each available fold would change in a file, for reports that show it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from whycopy.findings import FileReport, Footprint
from whycopy.folds import all_folds
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldError
from whycopy.frontend.source import BYTE_ORDER_MARK, Source
from whycopy.options import Options


@dataclass(frozen=True)
class Hunk:
    line: int
    """The first line that goes; or if none does, the one before which `added` comes."""
    removed: int
    added: list[str]
    """Lines, with their ends."""


@dataclass(frozen=True)
class Preview:
    """The outcome of `fold --only` this fold."""

    fold: str
    hunks: list[Hunk]
    before: list[Footprint]
    after: list[Footprint]
    remark: str = ""
    """Why there are no hunks."""


def lines_of(text: str) -> list[str]:
    """With their ends. Only a line feed ends a line, as in MLIR."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def previews(source: Source, report: FileReport, options: Options) -> list[Preview]:
    available = {finding.fold for finding in report.findings if finding.code == "fold-available"}
    return [_preview(source, report, name, options) for name in all_folds() if name in available]


def _preview(source: Source, report: FileReport, name: str, options: Options) -> Preview:
    if report.problems:
        return Preview(name, [], [], [], "a file is folded only if all of it parses")
    try:
        result = fold_guarded(source, [all_folds()[name]], options)
    except FoldError as error:
        return Preview(name, [], [], [], error.cause)
    if not result.changed:
        return Preview(name, [], [], [], "it is legal, but by itself its result is no cheaper")
    old, new = (lines_of(text.removeprefix(BYTE_ORDER_MARK)) for text in (source.text, result.text))
    hunks = [
        Hunk(start + 1, end - start, new[new_start:new_end])
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
    return Preview(name, hunks, result.before, result.after)
