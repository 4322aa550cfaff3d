"""Folding many small files in the same runs of the rules, as the chunks of one file.

Each run has a fixed cost, a fold takes many runs, and the chunks of a file are folded independently of each other.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from whycopy.base.findings import Finding, Footprint, Span
from whycopy.base.options import Options
from whycopy.datalog.vocabulary import rule_set
from whycopy.folds.base import Fold
from whycopy.folds.drafts import Job
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldResult
from whycopy.frontend import logs
from whycopy.frontend.source import BYTE_ORDER_MARK, Source

_SEPARATOR = "// -----\n"
_MOST_CHARACTERS = 32 << 10


def can_join(source: Source, folds: Sequence[Fold], options: Options, named: Collection[str]) -> bool:
    """Whether the file means the same as a run of chunks in the middle of another."""
    # Whether a named fold is applied at a cost depends on all of its file.
    if not options.split_input_file or any(fold.may_cost_if_named and fold.name in named for fold in folds):
        return False
    text = source.text
    if len(text) > _MOST_CHARACTERS or not text.endswith("\n") or "\r" in text or BYTE_ORDER_MARK in text:
        return False
    return source.dump is None and not logs.banners(source) and not rule_set(options).spans_functions


def fold_jointly(
    sources: Sequence[Source], folds: Sequence[Fold], options: Options, named: Collection[str]
) -> list[FoldResult]:
    """What `fold_guarded` gives for each, without `refused`: which candidates are heard depends on the other files."""
    joined = Source("", "".join(_SEPARATOR + source.text for source in sources))
    whole = fold_guarded(Job(joined, folds, options, named))
    # A file starts with its separator, and the first chunk is the empty one before that.
    firsts = accumulate((len(source.chunk_spans()) for source in sources), initial=1)
    starts = [start for start, _ in Source("", whole.text).chunk_spans()] + [len(whole.text)]
    texts = [whole.text[starts[first] + len(_SEPARATOR) : starts[last]] for first, last in pairwise(firsts)]
    results = [FoldResult(source=source, text=text) for source, text in zip(sources, texts, strict=True)]
    before, after = _Lines([source.text for source in sources]), _Lines(texts)
    for name in ("applied", "remarks"):
        for finding in getattr(whole, name):
            file, above = before.file_of(finding.line)
            getattr(results[file], name).append(_moved_finding(finding, above))
    for name, lines in (("before", before), ("after", after)):
        for footprint in getattr(whole, name):
            file, above = lines.file_of(footprint.line)
            if results[file].changed:
                getattr(results[file], name).append(_moved_footprint(footprint, above))
    return results


class _Lines:
    def __init__(self, texts: Sequence[str]) -> None:
        self._separators = list(accumulate((text.count("\n") + 1 for text in texts), initial=1))

    def file_of(self, line: int) -> tuple[int, int]:
        """The position of the file that holds this line of the whole, and how many lines are above that file."""
        file = bisect_right(self._separators, line) - 1
        return file, self._separators[file]


def _moved(span: Span, above: int) -> Span:
    return span._replace(line=span.line - above, end_line=span.end_line - above)


def _moved_finding(finding: Finding, above: int) -> Finding:
    labels = tuple(replace(label, span=_moved(label.span, above)) for label in finding.labels)
    return replace(finding, span=_moved(finding.span, above), labels=labels)


def _moved_footprint(footprint: Footprint, above: int) -> Footprint:
    peak_line = footprint.peak_line and footprint.peak_line - above
    return replace(footprint, line=footprint.line - above, peak_line=peak_line)
