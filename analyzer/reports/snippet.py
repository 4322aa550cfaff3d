"""Source lines with labels under them, in the manner of rustc."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from whycopy.base.findings import Label
from whycopy.frontend.source import Source
from whycopy.reports.terminal import paint, printable

_WIDTH = 108
_CONTEXT = 14
_LONGEST_TOKEN = 48
_REST_OF_TOKEN = re.compile(r"[^ ]{0,16}(?= |\Z)")
_RESULT_AND_NAME = re.compile(r"%\S{1,32} = [\w.\"]{1,40}")
_GAP = " ... "
_NOT_BLANK = re.compile(r"\S")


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
    spans = []
    for label in labels:
        first = source.offset(line, label.span.column)
        last = source.offset(line, label.span.end_column) if label.span.end_line == line else end
        spans.append((first, max(min(last, first + _WIDTH // 2), first + 1)))
    # The line may hold a gigabyte of weights, so only what is shown is ever copied.
    code = match.start() if (match := _NOT_BLANK.search(source.text, start, end)) else end
    head = max(code + 2 * _CONTEXT, named.end() if (named := _RESULT_AND_NAME.match(source.text, code, end)) else 0)
    shown = ""
    marks: dict[tuple[int, int], int] = {}
    for first, last in _windows(max(code - 16, start), head, spans):
        first, last = _between_tokens(source.text, first, min(last, end), code, end, spans)
        shown += _GAP if first > code else ""
        marks |= {span: len(shown) + span[0] - first for span in spans if first <= span[0] <= last}
        shown += source.text[first:last]
    shown += _GAP.rstrip() if last < end else ""
    return printable(shown.replace("\t", " ")), [(marks.get(span, 0), span[1] - span[0]) for span in spans]


def _between_tokens(
    text: str, first: int, last: int, code: int, end: int, spans: list[tuple[int, int]]
) -> tuple[int, int]:
    """The window, narrowed to the nearest blanks unless a label or a very long token is in the way."""
    inside = [span for span in spans if first <= span[0] <= last]
    if first > code:
        label = min((span[0] for span in inside), default=first)
        blank = text.find(" ", first - 1, label)
        first = blank + 1 if blank >= 0 else text.rfind(" ", max(first - _CONTEXT, code), first) + 1 or first
    keep = max([last - _LONGEST_TOKEN, code, first, *(span[1] for span in inside)])
    if last < end and (blank := text.rfind(" ", keep, last + 1)) >= 0:
        last = blank
    elif last < end and (token := _REST_OF_TOKEN.match(text, last, end)):
        last = token.end()
    return first, last


def _windows(first: int, head: int, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The parts to show: the line up to `head`, and the surroundings of each label."""
    if max(end for _, end in spans) <= first + _WIDTH:
        yield first, first + _WIDTH
        return
    last = head
    for start, end in sorted(spans):
        if start - _CONTEXT > last + len(_GAP):
            yield first, last
            first = start - _CONTEXT
        last = max(last, end + 2 * _CONTEXT)
    yield first, last
