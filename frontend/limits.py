"""What whycopy refuses to read, and why. docs/input.md states the same limits."""

import re

from whycopy.base.text import looks_like
from whycopy.frontend.source import InputError, Source

MOST_BYTES = 4 << 30
"""In one file."""
MOST_CODE = 256 << 20
"""Characters in one chunk, apart from its weights. The IR takes far more memory than its text."""
DEEPEST_NESTING = 100_000
"""Brackets that are open at once."""
MOST_GROUPED_RESULTS = 4_000_000
"""In one chunk. A few characters can name any number of them."""

_WEIGHTS = (("dense<", ">"), ("{-#", "#"))
_LONE_RETURN = re.compile(r"\r[ \t\r]*+[^\n]")


def require_text(source: Source) -> None:
    """Refuse a file that is not MLIR text, and say how to get text."""
    text = source.text
    if cause := looks_like(text):
        raise InputError(source, text.find("\0") if "NUL" in cause else 0, cause)
    if "\r" not in text:
        return
    is_one_line, searched = "\n" not in text, 0
    for lone in _LONE_RETURN.finditer(text):
        # Only a line feed ends a comment, so the code after a carriage return would pass for a part of it.
        line_start = max(text.rfind("\n", searched, lone.start()), searched)
        if is_one_line or text.find("//", line_start, lone.start()) >= 0:
            cause = r"lines end in a carriage return alone; convert them: `tr '\r' '\n' < FILE`"
            raise InputError(source, lone.start(), cause)
        searched = lone.start()


def require_size(source: Source, start: int, end: int) -> None:
    code = end - start
    for opener, closer in _WEIGHTS:
        last = start
        while code > MOST_CODE and (first := source.text.find(opener, last, end)) >= 0:
            if (last := source.text.find(closer, first + len(opener), end)) < 0:
                # The parser will say what is not closed.
                last = end
            code -= last - first
    if code > MOST_CODE:
        cause = f"this chunk has more than {MOST_CODE >> 20} MiB of text besides its weights, which is whycopy's limit"
        raise InputError(source, start, f"{cause}; split it at `// -----` lines")
