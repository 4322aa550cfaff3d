"""The first level of parsing: text to tokens nested in brackets, by the grammar in mlir.lark."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Transformer, UnexpectedToken
from lark.common import LexerConf
from lark.lexer import Lexer

from whycopy.cache import cache_path
from whycopy.frontend.source import InputError, Source

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
# Builtin names that MLIR lets stand apart from their parameters, as in `tensor <4xf32>`.
_PARAMETRIC = frozenset(
    {"tensor", "memref", "vector", "complex", "tuple", "dense", "affine_map", "affine_set", "array"}
)


class Item:
    """A token, or a bracketed group whose `type` and `value` are its opening bracket."""

    __slots__ = ("end", "items", "start", "type", "value")
    # Lark copies these from the last token. Offsets are all that we need, and much cheaper.
    start_pos = end_pos = line = column = end_line = end_column = None

    def __init__(self, type: str, value: str, start: int, end: int, items: Sequence[Item] = ()) -> None:
        self.type = type
        self.value = value
        self.start = start
        self.end = end
        self.items = items


class _Lexer(Lexer):
    """The grammar's terminals as one regular expression, without Lark's line counting for each token."""

    def __init__(self, conf: LexerConf) -> None:
        patterns = {terminal.name: terminal for terminal in conf.terminals}
        trivia = patterns.pop("TRIVIA").pattern.to_regexp()
        ranked = sorted(patterns.values(), key=lambda terminal: -terminal.priority)
        tokens = "|".join(f"(?P<{terminal.name}>{terminal.pattern.to_regexp()})" for terminal in ranked)
        self._scan = re.compile(rf"(?:{trivia})?+(?:{tokens}|(?P<INVALID>.)|\Z)", re.ASCII).finditer

    def lex(self, span: tuple[str, int, int]) -> Iterator[Item]:  # type: ignore[override]
        for match in self._scan(*span):
            if kind := match.lastgroup:
                start, end = match.span(kind)
                yield Item(kind, match[kind], start, end)


class _Nesting(Transformer[Any, list[Item]]):
    def start(self, children: list[list[Item]]) -> list[Item]:
        return children[0]

    def group(self, children: list[Any]) -> Item:
        opener, items, closer = children
        return Item(opener.value, opener.value, opener.start, closer.end, items)

    def items(self, children: list[Any]) -> list[Item]:
        if not children:
            return []
        items: list[Item] = children[0]
        item: Item = children[1]
        if item.type == "<" and items and _takes_parameters(items[-1], item):
            items[-1] = Item("TERM", items[-1].value, items[-1].start, item.end)
        else:
            items.append(item)
        return items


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
    return Lark(grammar, parser="lalr", lexer=_Lexer, transformer=_Nesting(), cache=str(cache_path("mlir.lalr")))


def parse_items(source: Source, start: int, end: int) -> list[Item]:
    """The tokens and groups of `source.text[start:end]`."""
    span: Any = (source.text, start, end)
    try:
        items: Any = _parser().parse(span)
    except UnexpectedToken as error:
        raise _explain(source, error) from None
    return list(items)


def _explain(source: Source, error: UnexpectedToken) -> InputError:
    token: Any = error.token
    if token.type == "INVALID":
        cause = "this string is never closed" if token.value == '"' else f"unexpected character {token.value!a}"
        return InputError(source, token.start, cause)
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
