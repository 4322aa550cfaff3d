"""Changes to spans of the text. Every byte outside them stays as it is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from whycopy.frontend.ir import Operation

_REST_OF_LINE = re.compile(r"[ \t]*(?://[^\n]*)?\r?\n")


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    origin: int | None = None
    """Where `text` stood before, if it is moved or copied."""


@dataclass(frozen=True)
class Rewrite:
    """One application of a fold."""

    site: int
    edits: Sequence[Edit]
    relies_on: Sequence[tuple[int, int]] = ()
    """Spans that it leaves alone, but that no other rewrite of the same round may change."""


def independent(rewrites: Iterable[Rewrite]) -> list[Rewrite]:
    """As many of `rewrites` as do not touch one another, preferring the earlier. The others wait for the next round."""
    changed, relied_on, chosen = _Spans(), _Spans(), []
    for rewrite in rewrites:
        spans = [(edit.start, edit.end) for edit in rewrite.edits]
        if any(map(changed.overlaps, [*spans, *rewrite.relies_on])) or any(map(relied_on.overlaps, spans)):
            continue
        chosen.append(rewrite)
        changed.add(spans)
        relied_on.add(rewrite.relies_on)
    return chosen


class _Spans:
    """Disjoint sorted spans. An empty span, an insertion, overlaps only what lies strictly around it."""

    def __init__(self) -> None:
        self._spans: list[tuple[int, int]] = []

    def _overlapping(self, start: int, end: int) -> tuple[int, int]:
        low = high = bisect_right(self._spans, start, key=lambda span: span[1])
        while high < len(self._spans) and self._spans[high][0] < end:
            high += 1
        return low, high

    def overlaps(self, span: tuple[int, int]) -> bool:
        low, high = self._overlapping(*span)
        return low < high

    def add(self, spans: Iterable[tuple[int, int]]) -> None:
        for start, end in spans:
            low, high = self._overlapping(start, end)
            merged = [(start, end), *self._spans[low:high]]
            self._spans[low:high] = [(min(first for first, _ in merged), max(last for _, last in merged))]


class Patch:
    """Edits that do not overlap, applied to a text."""

    def __init__(self, text: str, edits: Iterable[Edit]) -> None:
        pieces, done, length = [], 0, 0
        # For each piece of the new text: where it starts, where it came from, and whether it is a run of old text.
        self._pieces: list[tuple[int, int, bool]] = []
        for edit in [*sorted(edits, key=lambda edit: (edit.start, edit.end)), Edit(len(text), len(text), "")]:
            if edit.start < done:
                raise ValueError("edits overlap")
            kept = text[done : edit.start]
            self._pieces.append((length, done, True))
            self._pieces.append(
                (length + len(kept), edit.start if edit.origin is None else edit.origin, edit.origin is not None)
            )
            pieces += [kept, edit.text]
            done, length = edit.end, length + len(kept) + len(edit.text)
        self._old_length = len(text)
        self.text = "".join(pieces)

    def old_offset(self, offset: int) -> int:
        start, origin, is_old = self._pieces[bisect_right(self._pieces, offset, key=lambda piece: piece[0]) - 1]
        return min(origin + offset - start, self._old_length) if is_old else origin


def own_lines(text: str, op: Operation) -> tuple[int, int] | None:
    """The whole lines of `op`, with a comment behind it, if no other code shares them."""
    start = text.rfind("\n", 0, op.start) + 1
    rest = _REST_OF_LINE.match(text, op.end)
    return (start, rest.end()) if rest and not text[start : op.start].strip() else None


def edited(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    """`text[start:end]` with edits that lie inside it."""
    return Patch(text[start:end], (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits)).text


def move_below(text: str, op: Operation, anchor: Operation, changes: Sequence[Edit] = ()) -> list[Edit]:
    """Move `op`, with `changes` inside it, to just after `anchor`."""
    lines, rest = own_lines(text, op), _REST_OF_LINE.match(text, anchor.end)
    if lines and rest:
        return [Edit(*lines, ""), Edit(rest.end(), rest.end(), edited(text, *lines, changes), lines[0])]
    moved = " " + edited(text, op.start, op.end, changes)
    return [Edit(op.start, op.end, ""), Edit(anchor.end, anchor.end, moved, op.start - 1)]
