"""Any text as a symbol that both engines leave alone.

Soufflé's fact files have no escapes, and clingo has its own. So a character that either would trip over is replaced by
two of Unicode's private ones. Equality, `cat` and `contains` give the same answers on symbols as on their texts.
"""

import re

_MARK = "\ue000"
_PRIVATE_PLANE = 0xF0000
_UNSAFE = re.compile(r'["\\\x00-\x1f\x7f\ud800-\udfff\ue000]')
_REPLACED = re.compile(f"{_MARK}(.)")


def to_symbol(text: str) -> str:
    return _UNSAFE.sub(lambda found: _MARK + chr(_PRIVATE_PLANE + ord(found[0])), text)


def to_text(symbol: str) -> str:
    return _REPLACED.sub(lambda found: chr(ord(found[1]) - _PRIVATE_PLANE), symbol)
