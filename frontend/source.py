"""A file's text, positions in it, and errors that point into it."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

# Whoever has a `Source` needs these three with it.
from whycopy.base.text import BYTE_ORDER_MARK as BYTE_ORDER_MARK
from whycopy.base.text import decode as decode
from whycopy.base.text import encode as encode

_SEPARATOR = re.compile(r"// -----[ \t\r]*")
_PIECE = 1 << 24


def encode_in_pieces(text: str) -> Iterator[bytes]:
    """The bytes of `text`, without a second copy of all its weights."""
    return (encode(text[start : start + _PIECE]) for start in range(0, len(text), _PIECE))


class Position(NamedTuple):
    """A 1-based line and column. Columns count bytes, as MLIR's do."""

    line: int
    column: int


@dataclass(eq=False)
class Source:
    path: str
    text: str
    dump: str | None = None
    """If it is a compiler's log, the dumps to read: a number, `last`, or words of their title."""
    first_line: int = 1

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        starts, find, start = array("q", [self.text.startswith(BYTE_ORDER_MARK)]), self.text.find, 0
        while start := find("\n", start) + 1:
            starts.append(start)
        return starts

    @property
    def line_count(self) -> int:
        return len(self._line_starts) - self.text.endswith("\n")

    def line_of(self, offset: int) -> int:
        return max(bisect_right(self._line_starts, offset) - 1, 0) + self.first_line

    def position(self, offset: int) -> Position:
        line = self.line_of(offset)
        start = self._line_starts[line - self.first_line]
        width = offset - start if self.text.isascii() else len(encode(self.text[start:offset]))
        return Position(line, max(width, 0) + 1)

    def offset(self, line: int, column: int) -> int:
        """The inverse of `position`, kept within the line."""
        start, end = self.line_span(line)
        if self.text.isascii():
            return min(start + column - 1, end)
        return start + len(decode(encode(self.text[start : min(start + column - 1, end)])[: column - 1]))

    def line_span(self, line: int) -> tuple[int, int]:
        """Where `line` starts and ends, without its line break."""
        starts, index = self._line_starts, line - self.first_line
        start, end = starts[index], starts[index + 1] - 1 if index + 1 < len(starts) else len(self.text)
        return start, end - self.text.endswith("\r", start, end)

    def lines_like(self, pattern: re.Pattern[str], mark: str, start: int, end: int) -> Iterator[re.Match[str]]:
        """The lines that hold `mark` and, less their indentation, match. `find` passes over weights much faster."""
        text = self.text
        while (found := text.find(mark, start, end)) >= 0:
            first = max(text.rfind("\n", start, found) + 1, start)
            start = end if (line_end := text.find("\n", found, end)) < 0 else line_end
            while text[first] in " \t" + BYTE_ORDER_MARK:
                first += 1
            if match := pattern.fullmatch(text, first, start):
                yield match

    def chunk_spans(self, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
        """The parts between `// -----` lines."""
        end = len(self.text) if end is None else end
        cuts = [line.start() for line in self.lines_like(_SEPARATOR, "// -----", start, end)]
        return list(pairwise([start, *cuts, end]))


class InputError(Exception):
    """Input that cannot be analyzed, with its place and cause."""

    def __init__(self, source: Source, offset: int, cause: str) -> None:
        self.source, self.offset, self.cause = source, offset, cause
        self.line, self.column = source.position(offset)
        super().__init__(f"{source.path}:{self.line}:{self.column}: {cause}")
