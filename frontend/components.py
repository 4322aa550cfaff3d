"""Cutting a module, without parsing it, into groups of top-level operations that do not name one another's symbols.

The cut goes by the layout that MLIR prints, so it is a guess. `Cut.agrees_with` holds it against the parser.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from whycopy.frontend.ir import Chunk, Operation
from whycopy.frontend.source import Source

_COMMENTS = r"(?:\n[ \t]*+(?://[^\n]*+)?\r?(?=\n))"
# One that defines a symbol. Any other goes with the one above it.
_OPERATION = r'(?:[a-z_]\w*+\.(?!call)[\w.]++ [\w" ]*+@|"\w++\.\w*(?:func|global|module)"\(|module )'
_MODULE_AROUND_ALL = re.compile(
    r'\ufeff?(?:(?:[#!]|[ \t]*+//)[^\n]*+\n|\s*\n)*+(?:(?:builtin\.)?module\b|"builtin\.module")[^\n]*\{\r?(?=\n)'
    rf"(?={_COMMENTS}*+\n(?P<indent>[ \t]++))"
)
_ALIAS = re.compile(r"[#!][\w$.-]++")
_SYMBOLS = re.compile(r'@\s*+(?:"([^"\n]*+)"|([\w$.-]++))'), re.compile(r'sym_name"?\s*+=\s*+(?:"([^"\n]*+)"|(\S))')
_PLAIN_SYMBOL = re.compile(r"[^\\#]*")


class Piece(NamedTuple):
    """Whole lines: a top-level operation, with the comments above it."""

    start: int
    end: int


@dataclass(eq=False)
class Component:
    pieces: list[Piece] = field(default_factory=list)
    context: list[str] = field(default_factory=list)
    """The definitions of the aliases that it uses, and where it stands in `frame`."""
    frame: str = ""
    """Its chunk without any piece or alias: the module's first and last line, and the resources."""


class Cut:
    def __init__(self, source: Source, spans: Iterable[tuple[int, int]]) -> None:
        """`spans` are the chunks."""
        self.components: list[Component] = []
        self._aliases: dict[int, set[str]] = {}
        for start, end in spans:
            self.components += self._cut(source.text, start, end)
        self.has_chunks = len(self._aliases) > 1
        self.pieces = sorted(piece for component in self.components for piece in component.pieces)

    def piece_at(self, offset: int) -> Piece | None:
        index = bisect_right(self.pieces, offset, key=lambda piece: piece.start) - 1
        return self.pieces[index] if index >= 0 and offset < self.pieces[index].end else None

    def agrees_with(self, chunks: Sequence[Chunk]) -> bool:
        """Whether each piece stands alone in the text that was parsed, which may lack some of the pieces."""
        for chunk in chunks:
            if set(chunk.aliases) != self._aliases.get(chunk.body.start):
                return False
            operations = [op for block in chunk.body.blocks for op in block.operations]
            # A module is the root or a nested one, as it stands alone or not. Leaving out a piece must not change that.
            if module := next((op for op in operations if op.name == "builtin.module"), None):
                if len(operations) > 1 or self.piece_at(module.start) or self.piece_at(module.end - 1):
                    return False
                operations = [op for region in module.regions for block in region.blocks for op in block.operations]
            if not all(self._holder(op) and not op.results for op in operations):
                return False
        return True

    def _holder(self, op: Operation) -> Piece | None:
        piece = self.piece_at(op.start)
        return piece if piece and op.end <= piece.end else None

    def _cut(self, text: str, start: int, end: int) -> list[Component]:
        frame: list[str] = []
        aliases, pieces = {}, {}
        for kind, first, last in _segments(text, start, end):
            if kind == "operation":
                pieces[Piece(first, last)] = len(frame)
            elif kind == "frame":
                frame.append(text[first:last])
            else:
                aliases[kind] = text[first:last]
        self._aliases[start] = set(aliases)
        whole_frame = "\0".join(frame)
        in_frame = _definitions(whole_frame, aliases)
        contexts = {piece: _definitions(text[piece.start : piece.end], aliases) for piece in pieces}
        symbols = {piece: _symbols([text[piece.start : piece.end], *contexts[piece]]) for piece in pieces}
        # A symbol that is spelt with an escape or through an alias could be any other.
        is_plain = all(_PLAIN_SYMBOL.fullmatch(name) for names in symbols.values() for name in names)
        return [
            Component(
                group,
                [*in_frame, *(line for piece in group for line in (str(pieces[piece]), *contexts[piece]))],
                whole_frame,
            )
            for group in (_connected(symbols) if is_plain else [list(pieces)])
        ]


def _segments(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """The chunk in runs of whole lines. Each is an "operation", a part of the "frame", or the alias of that name."""
    module = _MODULE_AROUND_ALL.match(text, start, end)
    # After an indented body, a brace at the margin closes the module.
    indent, closing = (module["indent"], r"|\}") if module else ("", "")
    kinds = rf"(?P<operation>{indent}{_OPERATION})|(?P<alias>{_ALIAS.pattern})(?=[ \t]*=)|(?P<frame>\{{-#{closing}"
    kinds += r'|(?:builtin\.)?module\b|"builtin\.module")' if module else ")"
    boundary = re.compile(rf"{_COMMENTS}*+\n(?={kinds})|{_COMMENTS}++")
    kind, first = _kind(re.compile(rf"\ufeff?(?:{kinds})").match(text, start, end)), start
    for found in boundary.finditer(text, start, end):
        if found.lastgroup:
            yield kind, first, found.start() + 1
            kind, first = _kind(found), found.start() + 1
    yield kind, first, end


def _kind(found: re.Match[str] | None) -> str:
    return "frame" if found is None else found["alias"] or str(found.lastgroup)


def _definitions(text: str, aliases: dict[str, str]) -> list[str]:
    """Those of the aliases that the text uses, directly or not."""
    used: dict[str, str] = {}
    texts = [text] if aliases else []
    while texts:
        for name in _ALIAS.findall(texts.pop()):
            if name in aliases and name not in used:
                used[name] = aliases[name]
                texts.append(aliases[name])
    return list(used.values())


def _symbols(texts: Iterable[str]) -> set[str]:
    return {quoted or bare for text in texts for pattern in _SYMBOLS for quoted, bare in pattern.findall(text)}


def _connected(symbols: dict[Piece, set[str]]) -> Iterator[list[Piece]]:
    users = defaultdict(list)
    for piece, names in symbols.items():
        for name in names:
            users[name].append(piece)
    seen = set()
    for piece in symbols:
        if piece not in seen:
            seen.add(piece)
            group = [piece]
            for member in group:
                fresh = {other for name in symbols[member] for other in users.pop(name, ())} - seen
                seen |= fresh
                group += fresh
            yield sorted(group)
