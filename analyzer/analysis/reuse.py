"""Analyzing only those parts of a file that have changed: each component of its call graph has a cached report.

What is found in a function depends on the functions that it is connected to by symbols, and on no others. So the
unchanged components are blanked out of the text, the rest is analyzed as usual, and the reports are put together.

An edit moves the lines below it, and a report names lines in its fields and in its sentences. The analysis therefore
numbers the lines from a base so large that each mention can be found in the report's JSON, and renumbered.
"""

from __future__ import annotations

import re
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import msgspec

from whycopy.analysis.analyze import analyze_sources, put_in_order, reports_and_chunks
from whycopy.base.cache import Cache, digest
from whycopy.base.findings import Cause, FileReport, Finding
from whycopy.base.options import Options
from whycopy.datalog.vocabulary import rule_set
from whycopy.frontend import logs
from whycopy.frontend.components import Component, Cut, Piece
from whycopy.frontend.ir import Chunk, Operation
from whycopy.frontend.source import Position, Source, encode

# A smaller file is analyzed before the engine has started, and a larger one is mostly weights, which are not copied.
FEWEST_CHARACTERS, _MOST_CHARACTERS = 16 << 10, 64 << 20
_FEWEST_COMPONENTS = 4
# Beyond this many, components share their entries.
_MOST_ENTRIES = 256
_MARK = "735192468"
_BASE = int(_MARK) * 10**9
_LINE = re.compile(_MARK.encode() + rb"\d{9}")
_SHARE_A_CAUSE = ("unknown-op", "not-bufferizable")
_BY_LINE = ("operations", "findings", "allowed", "functions")


@dataclass(eq=False)
class _Unit:
    """The components that share one entry."""

    key: str
    pieces: list[Piece]
    lines: list[int]
    """The first of each piece."""


@dataclass
class _Entry:
    lines: list[int]
    report: bytes


def analyze_changes(sources: Sequence[Source], options: Options, analysis_key: str) -> Iterator[FileReport]:
    """The reports that `analyze_sources` gives. `analysis_key` is a digest of all but the text that they depend on."""
    files = [_File(source, cut, analysis_key) if (cut := _cut(source, options)) else None for source in sources]
    rests = [file.rest if file else source for file, source in zip(files, sources, strict=True)]
    for file, (report, chunks) in zip(files, reports_and_chunks(rests, options), strict=True):
        yield (file.completed(report, chunks) or next(analyze_sources([file.source], options))) if file else report


class _File:
    def __init__(self, source: Source, cut: Cut, analysis_key: str) -> None:
        self.source, self._cut, self._cache = source, cut, Cache("functions", _Entry)
        units = list(_units(source, cut.components, f"{analysis_key} {cut.has_chunks}"))
        self._known = {unit: entry for unit in units if (entry := self._cache.get(unit.key))}
        self._fresh = [unit for unit in units if unit not in self._known]
        text = _blanked(source.text, [piece for unit in self._known for piece in unit.pieces])
        self.rest = Source("", text, first_line=_BASE + 1)

    def completed(self, report: FileReport, chunks: Sequence[Chunk]) -> FileReport | None:
        """From the report on `rest`. None if the parts do not stand alone after all."""
        operations = _operations(chunks)
        stands_alone = not report.problems and self._cut.agrees_with(chunks)
        shares = self._shares(report, operations) if stands_alone else None
        if self._known and shares is None:
            return None
        for unit, share in (shares or {}).items():
            # Such a finding has the first of its kind in the file as its cause, wherever that is.
            if all(finding.code != "not-bufferizable" for finding in (*share.findings, *share.allowed)):
                self._cache.put(unit.key, _Entry(unit.lines, msgspec.json.encode(share)))
        whole = _renumbered(msgspec.json.encode(report), lambda line: line)
        for unit, entry in self._known.items():
            share = _renumbered(entry.report, _moving(entry.lines, unit.lines))
            for name in (*_BY_LINE, "op_names"):
                getattr(whole, name).extend(getattr(share, name))
        if self._known:
            _blame_first(whole, sorted((cause for _, cause in _unknown_ops(whole)), key=lambda cause: cause.span))
        put_in_order(whole)
        return replace(whole, path=self.source.path)

    def _shares(self, report: FileReport, operations: list[Operation]) -> dict[_Unit, FileReport] | None:
        """Each unit's part of the report. None unless all of it is about one unit or another."""
        owners: dict[Piece | None, _Unit] = {piece: unit for unit in self._fresh for piece in unit.pieces}

        def owner(line: int) -> _Unit | None:
            return owners.get(self._cut.piece_at(self.rest.line_span(line)[0]))

        # Chunks may be analyzed in different runs, each of which has its own first operation of a kind.
        if self._cut.has_chunks and any(each.code in _SHARE_A_CAUSE for each in (*report.findings, *report.allowed)):
            return None
        shares = {unit: FileReport(path="") for unit in self._fresh}
        for name in _BY_LINE:
            for item in getattr(report, name):
                if (unit := owner(item.line)) is None:
                    return None
                getattr(shares[unit], name).append(item)
        for op in operations if report.op_names else ():
            if (unit := owners.get(self._cut.piece_at(op.start))) and op.name not in shares[unit].op_names:
                shares[unit].op_names.append(op.name)
        if _unknown_ops(report):
            order = {self.rest.position(op.name_start): op.id for op in operations}
            for share in shares.values():
                causes = [replace(cause, span=finding.span) for finding, cause in _unknown_ops(share)]
                _blame_first(share, sorted(causes, key=lambda cause: order[Position(*cause.span[:2])]))
        return {
            unit: share
            for unit, share in shares.items()
            if all(owner(int(line)) is unit for line in set(_LINE.findall(msgspec.json.encode(share))))
        }


def _operations(chunks: Sequence[Chunk]) -> list[Operation]:
    operations = [op for chunk in chunks for block in chunk.body.blocks for op in block.operations]
    for op in operations:
        operations += (inner for region in op.regions for block in region.blocks for inner in block.operations)
    return operations


def _unknown_ops(report: FileReport) -> list[tuple[Finding, Cause]]:
    findings = (*report.findings, *report.allowed)
    return [(each, each.cause) for each in findings if each.code == "unknown-op" and each.cause]


def _blame_first(report: FileReport, causes: Sequence[Cause]) -> None:
    """The cause of every `unknown-op` is the first operation of its name, which is the first among `causes`."""
    first = {cause.name: cause for cause in reversed(causes)}
    for findings in (report.findings, report.allowed):
        findings[:] = [
            replace(each, cause=first[each.cause.name]) if each.code == "unknown-op" and each.cause else each
            for each in findings
        ]


def _cut(source: Source, options: Options) -> Cut | None:
    text, rules = source.text, rule_set(options)
    if not FEWEST_CHARACTERS <= len(text) <= _MOST_CHARACTERS or _MARK in text:
        return None
    # A user's check may look across functions. A log is no module, and JSON has no place for other bytes than UTF-8.
    if rules.spans_functions or rules.user_codes or source.dump is not None or logs.banners(source):
        return None
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        return None
    cut = Cut(source, source.chunk_spans() if options.split_input_file else [(0, len(text))])
    return cut if len(cut.components) >= _FEWEST_COMPONENTS else None


def _units(source: Source, components: Sequence[Component], analysis_key: str) -> Iterator[_Unit]:
    frames = {frame: digest([encode(frame)]) for frame in {component.frame for component in components}}
    groups = defaultdict(list)
    for position, component in enumerate(components):
        texts = [encode(source.text[start:end]) for start, end in component.pieces]
        key = digest(chain(texts, map(encode, [frames[component.frame], *component.context])))
        # The first line names the function, so an edit of its body leaves it in its group.
        head = texts[0].lstrip().partition(b"\n")[0] if texts else b""
        group = position if len(components) <= _MOST_ENTRIES else zlib.crc32(head) % _MOST_ENTRIES
        groups[group].append((key, component.pieces))
    for members in groups.values():
        pieces = [piece for _, own in members for piece in own]
        key = digest(part.encode() for part in (analysis_key, *(key for key, _ in members)))
        yield _Unit(key, pieces, [source.line_of(piece.start) for piece in pieces])


def _blanked(text: str, pieces: list[Piece]) -> str:
    """Everything else keeps its offset and its line."""
    parts, done = [], 0
    for start, end in sorted(pieces):
        breaks = text.count("\n", start, end)
        parts += [text[done:start], " " * (end - start - breaks), "\n" * breaks]
        done = end
    return "".join([*parts, text[done:]])


def _moving(old: list[int], new: list[int]) -> Callable[[int], int]:
    def move(line: int) -> int:
        piece = bisect_right(old, line) - 1
        return line - old[piece] + new[piece]

    return move


def _renumbered(report: bytes, move: Callable[[int], int]) -> FileReport:
    numbers = {line: b"%d" % move(int(line) - _BASE) for line in set(_LINE.findall(report))}
    return msgspec.json.decode(_LINE.sub(lambda found: numbers[found[0]], report), type=FileReport)
