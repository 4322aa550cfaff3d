"""What stays the same about a finding when lines move and values are renumbered."""

import hashlib
import re
from typing import NamedTuple

from whycopy.base.findings import Finding, Span
from whycopy.frontend.source import Source, encode

# Comments, locations, names that a printer numbers, and spacing.
_INCIDENTAL = re.compile(r"//.*|\bloc\(.*|[%^#][\w$.-]+|\s+")
_CONTEXT_LENGTH = 400


class Identity(NamedTuple):
    function: str
    code: str
    op: str
    type: str
    copies: bool
    context: str
    """A digest of the text at the finding's labels. It only tells apart findings that agree in all else."""


def identity(source: Source, finding: Finding) -> Identity:
    spans = sorted({finding.span, *(label.span for label in finding.labels)})
    context = hashlib.sha256(encode("\n".join(_shape_at(source, span) for span in spans))).hexdigest()[:12]
    cost = finding.cost
    type = "".join(cost.type.split()) if cost else ""
    return Identity(finding.function, finding.code, finding.op, type, bool(cost and cost.copies), context)


def _shape_at(source: Source, span: Span) -> str:
    start, end = source.line_span(span.line)
    start = max(start, source.offset(span.line, span.column) - _CONTEXT_LENGTH)
    return _INCIDENTAL.sub("", source.text[start : min(end, start + 2 * _CONTEXT_LENGTH)])
