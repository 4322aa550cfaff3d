"""Telling the IR in a compiler's log from the diagnostics, reports and logging around it.

In doubt a line counts as IR. The parser then either reads it or reports it, so nothing is dropped in silence.
"""

from __future__ import annotations

import re

from whycopy.base.text import BYTE_ORDER_MARK
from whycopy.frontend.source import InputError, Source

Span = tuple[int, int]

_BANNER = re.compile(r"(?:// -----// |// \*\*\* |\*\*\* )IR Dump (.*?)(?: //----- //| \*\*\*(.*))\s*")
_ANY_BANNER = r"(?:-----//|\*\*\*)[ ]IR[ ]Dump[ ]"
# How a line of IR starts, after its indentation.
_IR_START = r"""(?:
      %[\w$.-]++(?::\d++)?[ \t]*+[=,]                                           # results
    | [\#!][\w$.-]++[ \t]*+= | \{-\#                                            # an alias, or resources
    | "[\w$.]++"[ ]?\(                                                          # generic form
    | [A-Za-z_][\w$]*+\.[\w$.]++(?:[ \t][^\n]*?)?(?:[ \t(\[][%@] | [ \t(]\{)    # with a value, a symbol or a region
    | module\b(?![.:-]) | (?:func|return)[ ][\w ]*+[%@]                         # without a dialect
)"""
# A function or a banner that something was printed in front of.
_IR_BEHIND_TEXT = rf"""[^\n]*?(?:
    \w\.func(?:[ ]\w++)?[ ]@[^\s(]++\([^\n]*[{{}}][ \t\r]*+$ | \w\.func"\( | {_ANY_BANNER}
)"""
_DIAGNOSTIC = r"(?:[^\s%][^\n]*?:[ ])?(?:error|warning|remark|note):[ ]"
# What a diagnostic quotes is a copy of IR from elsewhere: a line above a caret, or the operation that it is about.
_QUOTATION = rf"""[^\n]*+\n[ \t~]*+\^[ \t\r~]*+$
    | {_DIAGNOSTIC} [^\n]*+ (?: (?:(?<=\{{)|(?<=\{{\r) | (?:(?<=:)|(?<=:[ \r])|(?<=:[ ]\r))\n[^\n]*\{{\r?)
                                (?:\n(?:[ \t^][^\n]*+|\}}[^\n]*\{{\r?$))*+ \n\}}[^\n]*+ )?"""

_FLAGS = re.VERBOSE | re.MULTILINE
# MLIR indents all that is inside an operation, so other text stands out by starting at the margin.
_OTHER_TEXT = re.compile(rf"\n(?=\S)(?!//|\}}|\#-\}}|{_IR_START})", _FLAGS)
_LINE = re.compile(rf"(?P<quotation>{_QUOTATION})|(?P<ir>[ \t]*+{_IR_START}|\}}|{_IR_BEHIND_TEXT})|[^\n]*+", _FLAGS)
_MODULE = r'(?:[#!][^\n]*+\n)*+(?:module\b|"builtin\.module")'
_OUTPUT = re.compile(rf"\n\r?\n(?={_MODULE})")
_TIME = re.compile(r"(?:[^/\n]{0,200}?)\d\d:\d\d:\d\d")
_PREFIXED_BANNER = re.compile(r"[^\s/].*?(?:// -----//|\*\*\*) IR Dump .*")
_LINES_SAMPLED = 20


def banners(source: Source) -> list[re.Match[str]]:
    """The lines that announce a dump. The groups are the title, and what an old banner has behind it."""
    return list(source.lines_like(_BANNER, "IR Dump ", 0, len(source.text)))


def ir_spans(text: str, start: int, limit: int) -> list[Span]:
    """The runs of lines that hold IR."""
    spans = []
    start += text.startswith(BYTE_ORDER_MARK, start)
    while start < limit:
        line = _LINE.match(text, start, limit)
        assert line
        if line.lastgroup == "ir":
            spans.append((start, end := _end_of_ir(text, start, limit)))
            start = end + 1
        else:
            start = line.end() + 1
    return spans


def _end_of_ir(text: str, start: int, limit: int) -> int:
    """Text in the middle of an operation does not end it, and is left for the parser to point at."""
    depth, counted = 0, start
    for other in _OTHER_TEXT.finditer(text, start, limit):
        depth += text.count("{", counted, other.start()) - text.count("}", counted, other.start())
        counted = other.start()
        if depth <= 0:
            return counted
    return limit


def start_of_output(text: str, spans: list[Span]) -> int | None:
    """Where a module follows a complete operation, after an empty line or after other text."""
    follows_operation = False
    for start, end in spans:
        if follows_operation and re.compile(_MODULE).match(text, start, end):
            return start
        if (closed := start if follows_operation else text.find("\n}", start, end)) >= 0:
            follows_operation = True
            if output := _OUTPUT.search(text, closed, end):
                return output.start()
    return None


def require_bare_lines(source: Source) -> None:
    """Refuses a log to whose lines a CI service has added something. No parse of such a file can succeed."""
    lines = [line for line in source.text[: 1 << 14].removeprefix(BYTE_ORDER_MARK).split("\n") if line.strip()]
    if not lines or re.match(rf"\s*(?://|{_IR_START}|[A-Za-z_][\w$]*\.[A-Za-z_][\w$.]*(?!\S))", lines[0], _FLAGS):
        return
    sample = lines[:_LINES_SAMPLED]
    if 2 * sum(bool(_TIME.match(line)) for line in sample) > len(sample):
        what = "a timestamp"
    elif any(source.lines_like(_PREFIXED_BANNER, "IR Dump ", 0, len(source.text))):
        what = "a prefix"
    else:
        return
    advice = "remove it, as with `cut -d' ' -f2- FILE`, or save the compiler's output with `2> FILE`"
    raise InputError(source, 0, f"this looks like a CI log with {what} on each line; {advice}")
