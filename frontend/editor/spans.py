"""Edits to spans of a text, and the way back from the result to the original."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Extent = tuple[int, int]
"""Where a piece of text starts and ends."""


class Edit(NamedTuple):
    """Replaces a span. An edit inside the span of another shows only where some edit quotes it."""

    start: int
    end: int
    content: str | Sequence[str | Extent] = ""
    """New text; or pieces of new text and of the old, which are quoted with the edits inside them."""


class _Run(NamedTuple):
    start: int
    origin: int
    is_old: bool


class Patch:
    """Edits applied to the part `extent` of a text. Insertions at one place keep their order."""

    def __init__(self, text: str, edits: Iterable[Edit], extent: Extent | None = None) -> None:
        self._old = text
        self._edits = sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end))
        self._first, self._last = extent or (0, len(text))
        self._runs: list[_Run] = []
        pieces, length = [], 0
        for piece, origin, is_old in self._pieces(self._first, self._last, is_quoted=False):
            if piece:
                self._runs.append(_Run(length, origin, is_old))
                pieces.append(piece)
                length += len(piece)
        self.text = "".join(pieces)
        self._old, self._edits = "", []

    def _pieces(self, start: int, end: int, *, is_quoted: bool) -> Iterator[tuple[str, int, bool]]:
        done = start
        low = bisect_left(self._edits, start, key=lambda edit: edit.start)
        for edit in self._edits[low : bisect_right(self._edits, end, key=lambda edit: edit.start)]:
            at_edge = edit.end == start or edit.start == end
            if is_quoted and (at_edge or (edit.start == start and edit.end >= end)):
                continue
            if edit.start < done:
                if edit.end > done:
                    raise ValueError("edits overlap")
                continue
            yield self._old[done : edit.start], done, True
            for part in [edit.content] if isinstance(edit.content, str) else edit.content:
                yield from [(part, edit.start, False)] if isinstance(part, str) else self._pieces(*part, is_quoted=True)
            done = edit.end
        yield self._old[done:end], done, True

    def _run_at(self, offset: int) -> _Run:
        position = bisect_right(self._runs, offset, key=lambda run: run.start) - 1
        return self._runs[position] if position >= 0 else _Run(0, self._first, False)

    def origin(self, offset: int) -> int | None:
        """Where the character at `offset` of the result stood in the original; None if it is new."""
        run = self._run_at(offset)
        return run.origin + offset - run.start if run.is_old else None

    def nearest_origin(self, offset: int) -> int:
        """`origin`, or for a new character the place of its edit; counted from the start of the extent."""
        run = self._run_at(offset)
        return min(run.origin + (offset - run.start) * run.is_old, self._last) - self._first
