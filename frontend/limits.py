"""What whycopy refuses to read, and why. docs/input.md states the same limits."""

from whycopy.frontend.source import InputError, Source, decode

MOST_BYTES = 4 << 30
"""In one file."""
MOST_CODE = 256 << 20
"""Characters in one chunk, apart from its weights. The IR takes far more memory than its text."""
DEEPEST_NESTING = 100_000
"""Brackets that are open at once."""
MOST_GROUPED_RESULTS = 4_000_000
"""In one chunk. A few characters can name any number of them."""

_WEIGHTS = (("dense<", ">"), ("{-#", "#"))
_NOT_TEXT = {
    b"ML\xefR": "this is MLIR bytecode; print it as text first: `mlir-opt FILE -o text.mlir`",
    b"\xff\xfe\0\0": "this is UTF-32 text; save it as UTF-8: `iconv -f UTF-32 -t UTF-8 FILE`",
    b"\xff\xfe": "this is UTF-16 text; save it as UTF-8: `iconv -f UTF-16 -t UTF-8 FILE`",
    b"\xfe\xff": "this is UTF-16 text; save it as UTF-8: `iconv -f UTF-16 -t UTF-8 FILE`",
    b"\x1f\x8b": "this is a binary file, compressed with gzip; unpack it first: `gunzip FILE`",
}


def require_text(source: Source) -> None:
    """Refuse a file that is not MLIR text, and say how to get text."""
    text = source.text
    for mark, cause in _NOT_TEXT.items():
        if text.startswith(decode(mark)):
            raise InputError(source, 0, cause)
    if (offset := text.find("\0")) >= 0:
        cause = "this is a binary file or UTF-16 (it has a NUL byte); whycopy reads MLIR as UTF-8 text"
        raise InputError(source, offset, cause)
    if "\n" not in text and 0 <= (offset := text.find("\r")) < len(text) - 1:
        raise InputError(source, offset, r"lines end in a carriage return alone; convert them: `tr '\r' '\n' < FILE`")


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
