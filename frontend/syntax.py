"""The first level of parsing: text to tokens nested in brackets, by the grammar in mlir.lark."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from sys import intern
from typing import Any

from lark import Lark, Transformer, UnexpectedToken
from lark.common import LexerConf
from lark.lexer import Lexer
from msgspec import Struct

from whycopy.base.grammars import lalr_parser
from whycopy.frontend.limits import DEEPEST_NESTING
from whycopy.frontend.source import InputError, Source

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_TOKENS = frozenset({"VALUE", "BLOCK", "SYMBOL", "STRING", "NUMBER", "TERM", "WORD", "MARK"})
_LIST_TOKENS = {"%": "VALUE", "#": "TERM", '"': "STRING", ",": "MARK"}
# Of a constant, only the start is kept as the token's value, so that weights are never copied.
_LONGEST_VALUE = 1 << 16
# Builtin names that MLIR lets stand apart from their parameters, as in `tensor <4xf32>`.
_PARAMETRIC = frozenset(
    {"tensor", "memref", "vector", "complex", "tuple"}
    | {"dense", "dense_resource", "sparse", "array", "affine_map", "affine_set", "strided"}
)


class Item(Struct, eq=False, gc=False):
    """A token, or a bracketed group whose `type` and `value` are its opening bracket."""

    type: str
    value: str
    start: int
    end: int
    items: Sequence[Item] = ()

    # Lark copies these from the last token. Offsets are all that we need, and much cheaper.
    start_pos = end_pos = line = column = end_line = end_column = None


class PlainList(Item):
    """A group in square brackets without nesting, comments or odd spacing. It is cut into tokens only on demand."""

    text: str = ""
    _tokens: list[Item] | None = None

    @property  # type: ignore[misc]
    def items(self) -> Sequence[Item]:  # type: ignore[override]
        if self._tokens is None:
            self._tokens = [
                Item(
                    _LIST_TOKENS.get(found[0][0], "NUMBER"),
                    found[0],
                    self.start + found.start(),
                    self.start + found.end(),
                )
                for found in re.finditer(r"[^][, ]+|,", self.text)
            ]
        return self._tokens


class _Lexer(Lexer):
    """The grammar's terminals as one regular expression, without Lark's line counting for each token."""

    def __init__(self, conf: LexerConf) -> None:
        patterns = {terminal.name: terminal for terminal in conf.terminals}
        trivia = patterns.pop("TRIVIA").pattern.to_regexp()
        ranked = sorted(patterns.values(), key=lambda terminal: -terminal.priority)
        tokens = "|".join(f"(?P<{terminal.name}>{terminal.pattern.to_regexp()})" for terminal in ranked)
        self._scan = re.compile(rf"(?:{trivia})?+(?:{tokens}|(?P<INVALID>.)|\Z)", re.ASCII).finditer

    def lex(self, span: tuple[Source, int, int]) -> Iterator[Item]:  # type: ignore[override]
        source, first, last = span
        text, outer = source.text, list[str]()
        run: list[Item] = []
        # The last bracket that was opened, with the run before it, until it is known whether others open inside it.
        opener: Item | None = None
        before: list[Item] = []
        for match in self._scan(text, first, last):
            if (kind := match.lastgroup) is None:
                break
            start, end = match.span(kind)
            value = intern(text[start : end if end - start < _LONGEST_VALUE else start + _LONGEST_VALUE])
            if kind in _TOKENS:
                run.append(Item(kind, value, start, end))
            elif kind == "PLAIN_LIST":
                run.append(PlainList("[", "[", start, end, (), value if end - start == len(value) else text[start:end]))
            elif kind == "LOOSE_VALUE":
                run.append(Item("VALUE", _tight(value), start, end))
            elif opener and value == _CLOSERS[opener.value]:
                _add_group(before, opener, run, end)
                run, opener = before, None
            elif text.startswith(">=", start) and (opener or outer[-1:] != ["<"]):
                # Directly within angle brackets it would close them, as in `memref < 4 x f32>= dense<0.0>`.
                run.append(Item("MARK", value, start, end))
            else:
                if opener:
                    yield from (_run(before), opener)
                    outer.append(opener.value)
                    opener = None
                if value not in _CLOSERS:
                    yield from (_run(run), Item(kind, value, start, end))
                    del outer[-1:]
                elif len(outer) < DEEPEST_NESTING:
                    opener, before = Item(kind, value, start, end), run
                else:
                    cause = f"brackets nest more than {DEEPEST_NESTING:,} deep here, which is whycopy's limit"
                    raise InputError(source, start, cause)
                run = []
        yield from (_run(before), opener, _run(run)) if opener else (_run(run),)


def _tight(use: str) -> str:
    """`%r#1` for `%r #01`."""
    return re.split(r"[\s/#]", use, maxsplit=1)[0] + "#" + (use.rpartition("#")[2].lstrip("0") or "0")


def _run(items: list[Item]) -> Item:
    return Item("RUN", "", 0, 0, items)


class _Nesting(Transformer[Any, list[Item]]):
    def start(self, children: list[list[Item]]) -> list[Item]:
        return children[0]

    def group(self, children: list[Any]) -> tuple[Item, list[Item], int]:
        opener, items, closer = children
        return opener, items, closer.end

    def items(self, children: list[Any]) -> list[Item]:
        if not children:
            return []
        items: list[Item] = children[0]
        if isinstance(children[1], Item):
            items += children[1].items
        else:
            _add_group(items, *children[1])
        return items


def _add_group(items: list[Item], opener: Item, inside: list[Item], end: int) -> None:
    group = Item(opener.value, opener.value, opener.start, end, inside)
    if group.type == "<" and items and _takes_parameters(items[-1], group):
        items[-1] = Item("TERM", items[-1].value, items[-1].start, end)
    else:
        items.append(group)


def _takes_parameters(name: Item, angles: Item) -> bool:
    if name.type == "TERM":
        return name.end == angles.start or ("." in name.value and "<" not in name.value)
    # A dotted word is an operation's name, and values are its operands.
    if name.type != "WORD" or "." in name.value or any(item.type == "VALUE" for item in angles.items):
        return False
    return name.end == angles.start or name.value in _PARAMETRIC


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("mlir.lark").read_text(encoding="utf-8")
    return lalr_parser(grammar, lexer=_Lexer, transformer=_Nesting())


def parse_items(source: Source, start: int, end: int) -> list[Item]:
    """The tokens and groups of `source.text[start:end]`."""
    span: Any = (source, start, end)
    try:
        items: Any = _parser().parse(span)
    except UnexpectedToken as error:
        raise _explain(source, error) from None
    return list(items)


def _explain(source: Source, error: UnexpectedToken) -> InputError:
    token: Any = error.token
    if token.type == "INVALID":
        return InputError(source, token.start, _unexpected(source.text, token.start))
    stack: list[Any] = error.state.value_stack
    openers = [item for item in stack if isinstance(item, Item) and item.type.isupper() and item.value in _CLOSERS]
    if not openers:
        return InputError(source, token.start, f"this `{token.value}` closes nothing")
    opener = openers[-1]
    closer = _CLOSERS[opener.value]
    if token.type == "$END":
        return InputError(source, opener.start, f"this `{opener.value}` is never closed: expected `{closer}`")
    line, column = source.position(opener.start)
    cause = f"expected `{closer}` to close the `{opener.value}` at {line}:{column}, found `{token.value}`"
    return InputError(source, token.start, cause)


def _unexpected(text: str, offset: int) -> str:
    character = text[offset]
    if text.startswith(('"', '@"'), offset):
        return "this string is never closed"
    if text.endswith("{-", 0, offset):
        return "this `{-#` is never closed: expected `#-}`"
    if text.startswith("```", offset):
        return "this is a Markdown fence; remove it, and keep only the MLIR inside"
    if text.startswith("\x1b[", offset):
        return "this is a terminal colour code; save the output without colour"
    if "\udc80" <= character <= "\udcff":
        return f"the byte 0x{ord(character) & 0xFF:02X} is not UTF-8, and may stand only in a comment or a string"
    if character.isascii() and character.isprintable():
        return f"unexpected character `{character}`"
    return f"unexpected character U+{ord(character):04X} {unicodedata.name(character, '').lower()}".rstrip()
