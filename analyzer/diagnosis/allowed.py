"""The comment `// whycopy: allow CODE`, which accepts a finding at one operation."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from whycopy.base.findings import CODES, Finding, Label, Span
from whycopy.datalog.rules import did_you_mean
from whycopy.facts.places import Places, span_in
from whycopy.frontend.ir import Chunk, Operation

Found = list[tuple[int, Finding]]
"""Findings, each with the id of the thing that it is about."""

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|(//[^\r\n]*)')
_MARK = re.compile(r"//+\s*whycopy:\s*allow\b\s*((?:[\w./-]+\s*,\s*)*[\w./-]*)")
_NO_CODE = re.compile(r"(?:\s|//[^\n]*)*+")


@dataclass
class _Mark:
    chunk: Chunk
    span: Span
    code: str
    op: Operation | None
    is_used: bool = False


class AllowMarks:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._marks = [mark for chunk in places.program.chunks for mark in self._read(chunk)]
        self.allowed: Found = []

    def sift(self, found: Found) -> Found:
        """The findings that no mark accepts. The others go to `allowed`."""
        if not self._marks:
            return found
        marks, left = defaultdict(list), Found()
        for mark in (mark for mark in self._marks if mark.op):
            marks[mark.chunk, mark.op and self._places.span(mark.op), mark.code].append(mark)
        for subject, finding in found:
            covering = marks.get((self._places.program.chunk_of(subject), finding.span, finding.code), [])
            (self.allowed if covering else left).append((subject, finding))
            for mark in covering:
                mark.is_used = True
        return left

    def unused(self, user_codes: Collection[str], found: Found) -> Found:
        """A note for each mark that has accepted nothing."""
        codes_at = defaultdict(set)
        for subject, finding in found if self._marks else ():
            codes_at[self._places.program.chunk_of(subject), finding.span].add(finding.code)
        notes = []
        for mark in (mark for mark in self._marks if not mark.is_used):
            op, known = mark.op, [*CODES, *user_codes]
            others = sorted(codes_at[mark.chunk, self._places.span(op)]) if op else []
            if not mark.code:
                cause = "it names no code"
            elif mark.code not in known:
                cause = f"neither whycopy nor your rules have the code `{mark.code}`{did_you_mean(mark.code, known)}"
            else:
                cause = f"`{op.name}` has no `{mark.code}` finding" if op else "no operation comes right after it"
            finding = Finding(
                code="unused-allow",
                severity="note",
                span=mark.span,
                message=f"this `allow` accepts nothing: {cause}",
                op=op.name if op else "",
                function=self._places.surroundings(op.block)[0] if op else "",
                labels=(Label("evidence", mark.span, ""),),
                help=f"the findings at that operation are: {', '.join(others)}" if others else "remove the comment",
                dump=mark.chunk.dump,
            )
            notes.append((op.id if op else mark.chunk.body.id, finding))
        return notes

    def _read(self, chunk: Chunk) -> Iterator[_Mark]:
        text, start, end = chunk.source.text, chunk.body.start, chunk.body.end
        while (found := text.find("whycopy:", start, end)) >= 0:
            line_start, line_end = chunk.source.line_span(chunk.source.line_of(found))
            start = max(line_end, found + 1)
            comment = next((each for each in _STRING_OR_COMMENT.finditer(text, line_start, start) if each[1]), None)
            if comment and (mark := _MARK.match(text, *comment.span())):
                op = self._marked(chunk, line_start, *comment.span())
                span = span_in(chunk.source, *comment.span())
                for code in dict.fromkeys(code.strip().rstrip(".") for code in mark[1].split(",")):
                    yield _Mark(chunk, span, code, op)

    def _marked(self, chunk: Chunk, line_start: int, start: int, end: int) -> Operation | None:
        """The operation that starts on the comment's own line, or else right below the comment."""
        operations = self._operations[chunk]
        position = bisect_left(operations, line_start, key=lambda op: op.start)
        if position == len(operations):
            return None
        op = operations[position]
        return op if op.start < start or _NO_CODE.fullmatch(chunk.source.text, end, op.start) else None

    @cached_property
    def _operations(self) -> dict[Chunk, list[Operation]]:
        """In the order of the text."""
        program, operations = self._places.program, defaultdict(list)
        for op in sorted((op for op in program.operations if op.form != "implicit"), key=lambda op: op.start):
            operations[program.chunk_of(op.id)].append(op)
        return operations
