"""Lark parsers whose tables come from the cache, since building them takes ten times as long as loading them."""

from __future__ import annotations

import sys
from typing import Any

import lark
import msgspec
from lark.grammar import Rule
from lark.lexer import Lexer, TerminalDef

from whycopy.base.cache import Cache, digest


def lalr_parser(
    grammar: str, *, lexer: type[Lexer] | str = "contextual", transformer: object = None, **options: Any
) -> lark.Lark:
    """As `Lark(grammar, parser="lalr", ...)`. Lark's own cache is a pickle without a checksum, so it is not used."""

    def tables() -> dict[str, Any]:
        parser = lark.Lark(grammar, parser="lalr", lexer=lexer, **options)
        data, memo = parser.memo_serialize([TerminalDef, Rule])  # type: ignore[no-untyped-call,unused-ignore]
        for terminal in memo.values():
            # A pattern without a longest match has a width of 2**64, which MessagePack cannot hold.
            if widths := terminal.get("pattern", {}).get("_width"):
                terminal["pattern"]["_width"] = [min(width, sys.maxsize) for width in widths]
        plain: dict[str, Any] = msgspec.to_builtins({"data": data, "memo": memo}, enc_hook=str)
        return plain

    key = digest(part.encode() for part in (grammar, repr(lexer), repr(options), lark.__version__))
    saved = Cache("grammars", dict[str, Any]).get_or_derive(key, tables)
    saved["data"]["options"] |= {"lexer": lexer, "transformer": transformer}
    saved["data"]["parser"]["lexer_conf"]["lexer_type"] = lexer
    return lark.Lark.load(saved)
