"""Columns in characters, as editors and web pages count them. A finding's own count bytes, as MLIR's do."""

from whycopy.base.findings import Span
from whycopy.frontend.source import Source


def in_characters(source: Source, span: Span) -> Span:
    def column(line: int, byte_column: int) -> int:
        return source.offset(line, byte_column) - source.line_span(line)[0] + 1

    return Span(span.line, column(span.line, span.column), span.end_line, column(span.end_line, span.end_column))
