"""A file's text, positions in it, and errors that point into it."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

BYTE_ORDER_MARK = "\ufeff"
_SEPARATOR = re.compile(r"// -----(?=[ \t\r]*$)", re.MULTILINE)


def decode(data: bytes) -> str:
    """Text that `encode` turns back into exactly `data`, whatever bytes a comment holds."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class Position(NamedTuple):
    """A 1-based line and column. Columns count bytes, as MLIR's do."""

    line: int
    column: int


@dataclass(eq=False)
class Source:
    path: str
    text: str

    @cached_property
    def _line_starts(self) -> list[int]:
        first = 1 if self.text.startswith(BYTE_ORDER_MARK) else 0
        return [first, *(newline.end() for newline in re.finditer("\n", self.text))]

    @property
    def line_count(self) -> int:
        return len(self._line_starts) - self.text.endswith("\n")

    def line_of(self, offset: int) -> int:
        return max(bisect_right(self._line_starts, offset), 1)

    def position(self, offset: int) -> Position:
        line = self.line_of(offset)
        start = self._line_starts[line - 1]
        width = offset - start if self.text.isascii() else len(encode(self.text[start:offset]))
        return Position(line, max(width, 0) + 1)

    def line_span(self, line: int) -> tuple[int, int]:
        """Where `line` starts and ends, without its line break."""
        start = self._line_starts[line - 1]
        end = self._line_starts[line] - 1 if line < len(self._line_starts) else len(self.text)
        return start, end - self.text.endswith("\r", start, end)

    def chunk_spans(self) -> list[tuple[int, int]]:
        """The parts between `// -----` lines."""
        cuts = [0]
        for separator in _SEPARATOR.finditer(self.text):
            line_start = self.text.rfind("\n", 0, separator.start()) + 1
            if not self.text[line_start : separator.start()].strip(" \t" + BYTE_ORDER_MARK):
                cuts.append(separator.start())
        return list(zip(cuts, [*cuts[1:], len(self.text)], strict=True))


class InputError(Exception):
    """Input that cannot be analyzed, with its place and cause."""

    def __init__(self, source: Source, offset: int, cause: str) -> None:
        self.source, self.offset, self.cause = source, offset, cause
        self.line, self.column = source.position(offset)
        super().__init__(f"{source.path}:{self.line}:{self.column}: {cause}")


def require_text(source: Source) -> None:
    """Refuse a file that is not MLIR text, and say how to get text."""
    if source.text.startswith(decode(b"ML\xefR")):
        raise InputError(source, 0, "this is MLIR bytecode; print it as text first: `mlir-opt FILE -o text.mlir`")
    if source.text.startswith((decode(b"\xff\xfe"), decode(b"\xfe\xff"))):
        raise InputError(source, 0, "this is UTF-16 text; save it as UTF-8: `iconv -f UTF-16 -t UTF-8 FILE`")
    if (offset := source.text.find("\0")) >= 0:
        raise InputError(source, offset, "this is a binary file (it has a NUL byte); whycopy reads MLIR as UTF-8 text")
