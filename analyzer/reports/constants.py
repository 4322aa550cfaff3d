"""Where a text holds weights, which no report may carry."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from whycopy.base.previews import Hunk
from whycopy.frontend.source import Source

# The elements of an attribute, on any number of lines, or a resource's blob.
_LARGE = re.compile(r'(?:dense|sparse|array)\s*+<([^<>]{257,}+)|"(0x[0-9A-Fa-f]{256,}+)')


class LargeConstants:
    def __init__(self, source: Source) -> None:
        self._spans = [found.span(found.lastindex or 0) for found in _LARGE.finditer(source.text)]

    def within(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The parts of this stretch of the text that lie in a large constant."""
        position = bisect_right(self._spans, start, key=lambda span: span[1])
        while position < len(self._spans) and (span := self._spans[position])[0] < end:
            yield max(span[0], start), min(span[1], end)
            position += 1


def edited(source: Source, hunks: Sequence[Hunk]) -> tuple[Source, list[range]]:
    """The text after the hunks, and the lines of it that each has added."""

    def start_of(line: int) -> int:
        return source.line_span(line)[0] if line <= source.line_count else len(source.text)

    pieces, added, done, shift = [], [], 1, 0
    for hunk in hunks:
        pieces += [source.text[start_of(done) : start_of(hunk.line)], *hunk.added]
        added.append(range(hunk.line + shift, hunk.line + shift + len(hunk.added)))
        done, shift = hunk.line + hunk.removed, shift + len(hunk.added) - hunk.removed
    return Source(source.path, "".join([*pieces, source.text[start_of(done) :]])), added


def adds_large_constant(source: Source, hunks: Sequence[Hunk]) -> bool:
    after, added = edited(source, hunks)
    constants = LargeConstants(after)
    return any(any(constants.within(*after.line_span(line))) for lines in added for line in lines)
