"""The one way in which the user's files become text, and what to say of a file that then cannot be read."""

from __future__ import annotations

import re

BYTE_ORDER_MARK = "\ufeff"

_TO_UTF_8 = "this is {0} text; save it as UTF-8: `iconv -f {0} -t UTF-8 FILE`"
_SIGNATURES = {
    b"ML\xefR": "this is MLIR bytecode; print it as text first: `mlir-opt FILE -o text.mlir`",
    b"\xff\xfe\0\0": _TO_UTF_8.format("UTF-32"),
    b"\0\0\xfe\xff": _TO_UTF_8.format("UTF-32"),
    b"\xff\xfe": _TO_UTF_8.format("UTF-16"),
    b"\xfe\xff": _TO_UTF_8.format("UTF-16"),
    b"\x1f\x8b": "this is a binary file, compressed with gzip; unpack it first: `gunzip FILE`",
    b"version https://git-lfs.github.com/spec/": "this is a Git LFS pointer; fetch the file itself: `git lfs pull`",
}
_PASTED = {
    "```": "a Markdown fence",
    "\x1b[": "a terminal colour code",
    "\xa0": "a no-break space (U+00A0)",
    "\u201c": "a curly quote (U+201C)",
}


def decode(data: bytes | bytearray) -> str:
    """Text that `encode` turns back into exactly `data`, whatever bytes a comment holds."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def plain_text(data: bytes) -> str:
    """For rules, settings and baselines, whose byte-order mark and line ends need not be kept."""
    return re.sub(r"\r\n?", "\n", decode(data).removeprefix(BYTE_ORDER_MARK))


def looks_like(text: str) -> str | None:
    """For an error message: what the file is, if it is plainly not the UTF-8 text that was expected."""
    for signature, cause in _SIGNATURES.items():
        if text.startswith(decode(signature)):
            return cause
    return "this is a binary file or UTF-16 (it has a NUL byte); whycopy reads UTF-8 text" if "\0" in text else None


def why_unreadable(text: str, complaint: str) -> str:
    """A parser's complaint, with what a look at the file adds to it."""
    if cause := looks_like(text):
        return cause
    for mark, name in _PASTED.items():
        if (offset := text.find(mark)) >= 0:
            return f"{complaint}; line {text.count(chr(10), 0, offset) + 1} has {name}"
    return complaint if text.strip() else f"{complaint}; the file is empty"
