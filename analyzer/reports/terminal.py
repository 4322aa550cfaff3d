"""Text for a terminal: what came from the input stays text."""

import re

_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "margin": "1;34", "strong": "1"}


def printable(text: str) -> str:
    """One line, with control characters and bytes that are not UTF-8 replaced by one visible character each."""
    return _UNPRINTABLE.sub("\ufffd", text)


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour and text else text
