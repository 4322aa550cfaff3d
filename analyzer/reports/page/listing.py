"""A file's lines as the page shows them: without large constants, and a very long one cut down to its marked places."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from whycopy.base.findings import Span
from whycopy.frontend.source import Source
from whycopy.reports.constants import LargeConstants
from whycopy.reports.terminal import printable

_LONGEST = 800
_HEAD, _MARGIN = 240, 80
_GAP = " … "


class Listing:
    def __init__(self, source: Source, marked: Iterable[Span] = ()) -> None:
        self._source, self._constants = source, LargeConstants(source)
        self._columns: dict[int, set[int]] = defaultdict(set)
        for span in marked:
            self._columns[span.line].add(span.column)
        self._known: dict[int, list[tuple[int, int]]] = {}

    def lines(self, numbers: Iterable[int]) -> list[str]:
        text = self._source.text
        return [printable(_GAP.join(text[start:end] for start, end in self._stretches(line))) for line in numbers]

    def place(self, span: Span) -> tuple[int, int, int]:
        """The line, and a range of its characters as shown."""
        source = self._source
        first = source.offset(span.line, span.column)
        last = source.offset(span.line, span.end_column) if span.end_line == span.line else len(source.text)
        if span.line not in self._known:
            self._known[span.line] = self._stretches(span.line)
        shown = 0
        for start, end in self._known[span.line]:
            if first <= end:
                return span.line, shown + max(first - start, 0), shown + max(min(last, end) - start, 0)
            shown += end - start + len(_GAP)
        raise AssertionError("the end of a line is always shown")

    def _stretches(self, line: int) -> list[tuple[int, int]]:
        stretches: list[tuple[int, int]] = []
        for start, end in self._around_marks(line):
            cuts = [start, *(bound for constant in self._constants.within(start, end) for bound in constant), end]
            stretches += zip(cuts[::2], cuts[1::2], strict=True)
        # Where two cuts meet, one gap stands for both.
        return [each for at, each in enumerate(stretches) if each[0] < each[1] or at in (0, len(stretches) - 1)]

    def _around_marks(self, line: int) -> list[tuple[int, int]]:
        start, end = self._source.line_span(line)
        if end - start - sum(last - first for first, last in self._constants.within(start, end)) <= _LONGEST:
            return [(start, end)]
        stretches = [(start, start + _HEAD)]
        for at in (*(self._source.offset(line, column) for column in sorted(self._columns.get(line, ()))), end):
            first, last = at - _MARGIN, min(at + _MARGIN, end)
            if first <= stretches[-1][1]:
                stretches[-1] = stretches[-1][0], max(last, stretches[-1][1])
            else:
                stretches.append((first, last))
        return stretches
