"""The whole program after each pass of a compiler's log.

A pass that runs on functions prints each alone. Those dumps are put into the last text of the whole, so that calls keep
their callees and each pass is analyzed once, however many functions it ran on.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from whycopy.frontend import attributes, literals
from whycopy.frontend.chunks import Part, parts
from whycopy.frontend.ir import Chunk, Operation
from whycopy.frontend.source import Source

_TITLE = re.compile(r"\d+: (?:(Before|After) )?(?:.*?\(([\w.-]+)\)|[^:(]*: ([\w.-]+)|(\S*))")
_NAME = r'"(?:[^"\\\n]|\\.)*"|[\w$.-]+'
_HEADER = re.compile(rf'^"?([A-Za-z_][\w$.]*)"?(?:(?: \w+)* @({_NAME})|[^\n]*?\bsym_name = ({_NAME}))?', re.MULTILINE)
_FUNCTION = re.compile(rf'\.func(?:(?: \w+)? @|"[^\n]*?\bsym_name = )({_NAME})')
_ALIAS = re.compile(r"^(?:[#!]|\{-#)", re.MULTILINE)
_MODULE = "builtin.module"


class Dump(NamedTuple):
    text: str
    line: int
    """Where the text starts in the log."""
    title_line: int
    is_after: bool
    pass_name: str
    op: str
    symbol: str

    @property
    def is_whole(self) -> bool:
        """It may still turn out to be a module inside the program."""
        return self.op == _MODULE

    @property
    def functions(self) -> set[str]:
        return {literals.name(name) for name in _FUNCTION.findall(self.text)}


@dataclass
class Step:
    """The dumps that show the work of one pass."""

    name: str
    dumps: list[Dump] = field(default_factory=list)


def read_dumps(log: Source) -> Iterator[Dump]:
    """Raises InputError for a log that cannot be read."""
    for part in parts(log, split=False):
        text = _without_holes(log, part)
        if (title := _TITLE.match(part.dump)) and (header := _HEADER.search(text)):
            op = _MODULE if header[1] == "module" else header[1]
            symbol = literals.name(header[2] or header[3] or "")
            name = title[2] or title[3] or title[4]
            title_line, ir = log.line_of(part.start), text.lstrip()
            line = title_line + text.count("\n", 0, len(text) - len(ir))
            yield Dump(ir.rstrip(), line, title_line, title[1] != "Before", name, op, symbol)


def _without_holes(log: Source, part: Part) -> str:
    """Every line keeps its number."""
    gaps = ["\n" * log.text.count("\n", *hole) for hole in part.holes]
    return "".join(log.text[start:end] + gap for (start, end), gap in zip(part.code_spans(), [*gaps, ""], strict=True))


def steps(dumps: Sequence[Dump]) -> list[Step]:
    """A pipeline runs all its passes on one function before the next, so a pass's dumps need not be neighbours."""
    found: list[Step] = []
    latest: dict[tuple[str, str], tuple[int, Dump]] = {}
    whole: tuple[int, Dump | None] = -1, None
    for number, dump in enumerate(dumps):
        after, previous = latest.get((dump.op, dump.symbol), whole)
        if dump.is_whole:
            after, previous = len(found) - 1, dumps[number - 1] if number else None
        # A dump from before a pass shows the work of the one that was announced last.
        name = dump.pass_name if dump.is_after else previous.pass_name if previous and not previous.is_after else ""
        position = next((at for at in range(after + 1, len(found)) if found[at].name == name), len(found))
        if position == len(found):
            found.append(Step(name))
        found[position].dumps.append(dump)
        if dump.is_whole:
            whole, latest = (position, dump), {}
        else:
            latest[dump.op, dump.symbol] = position, dump
    return found


class Snapshot(NamedTuple):
    text: str = ""
    lines: Sequence[int] = (0,)
    """For each line of the text, its line in the log. One of the input file is negative."""
    is_whole: bool = False
    """No function of the program is missing."""

    def updated(self, dumps: Sequence[Dump], chunks: Sequence[Chunk]) -> Snapshot:
        """With the dumps in place of what they show. `chunks` are the parsed text."""
        named, modules = _outline(chunks)
        replaced: dict[Operation, Dump | None] = {}
        added: list[Dump] = []
        for dump in dumps:
            old = _inner_module(dump, modules) if dump.is_whole else named.get((dump.op, dump.symbol))
            if dump.is_whole and old is None:
                return Snapshot(dump.text, _lines(dump), is_whole=True)
            # Aliases can only stand at the top, where they might clash with those of the whole.
            fits = old is not None and not _ALIAS.search(dump.text)
            added += [dump] * (not fits)
            if old is not None:
                replaced[old] = dump if fits else None
        pieces, lines, done, grown = [], list(self.lines), 0, 0
        line_of = Source("", self.text).line_of
        for op in sorted(replaced, key=lambda op: op.start):
            if op.start >= done:
                new, first, last = replaced[op], line_of(op.start) + grown, line_of(op.end) + grown
                pieces += [self.text[done : op.start], new.text if new else ""]
                lines[first - 1 : last] = its_lines = _lines(new) if new else [lines[first - 1]]
                done, grown = op.end, grown + len(its_lines) - (last - first + 1)
        pieces.append(self.text[done:])
        for dump in added:
            is_apart = bool(_ALIAS.search(dump.text))
            pieces.append(f"\n// -----\n{dump.text}\n// -----" if is_apart else f"\n{dump.text}")
            lines += [dump.line, *_lines(dump), dump.line] if is_apart else _lines(dump)
        return Snapshot("".join(pieces), lines, self.is_whole)


def _lines(dump: Dump) -> range:
    return range(dump.line, dump.line + dump.text.count("\n") + 1)


def _outline(chunks: Sequence[Chunk]) -> tuple[dict[tuple[str, str], Operation], dict[str, Operation]]:
    """The operations by name and symbol, and for each function the innermost module around it that is not the top."""
    named: dict[tuple[str, str], Operation] = {}
    modules: dict[str, Operation] = {}
    stack = [op for chunk in chunks for block in chunk.body.blocks for op in block.operations]
    while stack:
        op = stack.pop()
        symbol = attributes.symbol(op, "sym_name")
        named[op.name, symbol] = op
        if not op.name.endswith(".func"):
            stack += [inner for region in op.regions for block in region.blocks for inner in block.operations]
        elif (module := op.parent) and module.name == _MODULE and module.parent:
            modules[symbol] = module
    return named, modules


def _inner_module(dump: Dump, modules: dict[str, Operation]) -> Operation | None:
    """The module inside the program that the dump shows. A dump of the whole would have that module nested in it."""
    if not modules or re.search(r'^\s+(?:(?:builtin\.)?module\b|"builtin\.module")', dump.text, re.MULTILINE):
        return None
    return next((modules[name] for name in sorted(dump.functions) if name in modules), None)
