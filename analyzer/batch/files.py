"""Reading and safely replacing the user's files."""

from __future__ import annotations

import errno
import os
import sys
from pathlib import Path
from typing import BinaryIO

from whycopy.base.writing import write_file
from whycopy.frontend import limits
from whycopy.frontend.source import InputError, Source, decode, encode_in_pieces

STANDARD_INPUT = "-"
_PIECE = 1 << 24


def shown_name(path: str) -> str:
    return "<stdin>" if path == STANDARD_INPUT else path


def read_source(path: str, dump: str | None = None) -> Source:
    """`dump` picks among the dumps of a log. Raises InputError."""
    name = shown_name(path)
    try:
        if path != STANDARD_INPUT:
            with open(path, "rb") as file:
                return Source(name, decode(_read_all(file)), dump)
        if sys.stdin is None:
            raise OSError(errno.EBADF, "standard input is closed")
        return Source(name, decode(_read_all(sys.stdin.buffer)), dump)
    except IsADirectoryError:
        raise _error(name, "expected a .mlir file, or a folder that holds some") from None
    except OSError as error:
        raise _error(name, f"cannot read this file: {error.strerror}") from None


def _read_all(file: BinaryIO) -> bytearray:
    too_large = OSError(errno.EFBIG, f"it is larger than {limits.MOST_BYTES >> 30} GiB, which is whycopy's limit")
    if file.seekable():
        start, end = file.tell(), file.seek(0, os.SEEK_END)
        if end - start > limits.MOST_BYTES:
            raise too_large
        file.seek(start)
    data = bytearray()
    while piece := file.read(_PIECE):
        data += piece
        if len(data) > limits.MOST_BYTES:
            raise too_large
        if b"\0" in piece:
            # It will be refused as binary, and a device may never end.
            break
    return data


def replace_text(source: Source, text: str) -> None:
    """Replace the file that `source` was read from, unless it has changed since. Raises InputError."""

    def check_unchanged(target: Path) -> None:
        if not _holds(target, source.text):
            raise _error(source.path, "the file changed while it was being folded, so it is left as it is")

    try:
        write_file(Path(source.path), encode_in_pieces(text), last_check=check_unchanged)
    except OSError as error:
        raise _error(source.path, f"cannot write this file, which is left as it is: {error.strerror}") from None


def _holds(path: Path, text: str) -> bool:
    with path.open("rb") as file:
        return all(file.read(len(piece)) == piece for piece in encode_in_pieces(text)) and not file.read(1)


def _error(path: str, cause: str) -> InputError:
    return InputError(Source(path, ""), 0, cause)
