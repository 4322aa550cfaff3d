"""Source lines with labels under them, in the manner of rustc."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from whycopy.findings import Label
from whycopy.frontend.source import Source, decode, encode
from whycopy.reports.terminal import paint, printable

_WIDTH = 108
_CONTEXT = 14
_GAP = " ... "


def snippet(source: Source, labels: Sequence[Label], style: str, colour: bool) -> list[str]:
    """The first label is the primary one."""
    ordered = sorted(dict.fromkeys(labels), key=lambda label: label.span)
    margin = margin_width(labels)

    def row(number: object, text: str) -> str:
        return f"{paint(f'{number:>{margin}} |', 'margin', colour)} {text}".rstrip()

    rows, previous = [row("", "")], None
    for line, on_line in groupby(ordered, key=lambda label: label.span.line):
        if previous is not None and line > previous + 1:
            rows.append(paint("...", "margin", colour))
        marked = list(on_line)
        text, marks = _fit(source, line, marked)
        rows.append(row(line, text))
        for label, (column, width) in zip(marked, marks, strict=True):
            mark, look = ("^", style) if label == labels[0] else ("-", "margin")
            words = printable(label.text)
            # A label that would run off the screen goes before its mark.
            if column + width + len(words) > _WIDTH and len(words) < column:
                rows.append(row("", " " * (column - len(words) - 1) + paint(f"{words} {mark * width}", look, colour)))
            else:
                rows.append(row("", " " * column + paint(f"{mark * width} {words}".rstrip(), look, colour)))
        previous = line
    return rows


def margin_width(labels: Sequence[Label]) -> int:
    return len(str(max((label.span.line for label in labels), default=1)))


def _fit(source: Source, line: int, labels: Sequence[Label]) -> tuple[str, list[tuple[int, int]]]:
    """The line, shortened around the labels if it is long, and the column and width of each label in that."""
    start, end = source.line_span(line)
    reach = max(max(label.span.column, label.span.end_column) for label in labels) + 4 * _WIDTH
    text = source.text[start : min(end, start + reach)]
    spans = []
    for label in labels:
        first = _characters(text, label.span.column - 1)
        last = _characters(text, label.span.end_column - 1) if label.span.end_line == line else len(text)
        spans.append((first, max(min(last, first + _WIDTH // 2), first + 1)))
    shown = ""
    marks: dict[tuple[int, int], int] = {}
    for first, last in _windows(text, spans):
        shown += _GAP if text[:first].strip() else ""
        marks |= {span: len(shown) + span[0] - first for span in spans if first <= span[0] <= last}
        shown += text[first:last]
    shown += _GAP.rstrip() if last < end - start else ""
    return printable(shown.replace("\t", " ")), [(marks[span], span[1] - span[0]) for span in spans]


def _characters(text: str, byte_count: int) -> int:
    return min(byte_count, len(text)) if text.isascii() else len(decode(encode(text[:byte_count])[:byte_count]))


def _windows(text: str, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The parts to show: the start of the line, and the surroundings of each label."""
    indent = len(text) - len(text.lstrip())
    first = max(indent - 16, 0)
    if max(end for _, end in spans) <= first + _WIDTH:
        yield first, min(first + _WIDTH, len(text))
        return
    last = indent + 2 * _CONTEXT
    for start, end in sorted(spans):
        if start - _CONTEXT > last + len(_GAP):
            yield first, last
            first = start - _CONTEXT
        last = max(last, end + 2 * _CONTEXT)
    yield first, min(last, len(text))
