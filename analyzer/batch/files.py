"""Reading and safely replacing the user's files."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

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
        write_file(Path(source.path), text, check_unchanged)
    except OSError as error:
        raise _error(source.path, f"cannot write this file, which is left as it is: {error.strerror}") from None


def write_file(path: Path, text: str, last_check: Callable[[Path], None] | None = None) -> None:
    """In one step, through any symbolic link, and keeping the mode and owner of a file that is there."""
    target = Path(os.path.realpath(path))
    # The name is known before the file exists, so that no interruption can leave it behind.
    temporary = target.with_name(f".whycopy-{os.urandom(8).hex()}")
    try:
        status = target.stat() if target.exists() else None
        if status and not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "it is not a regular file")
        if status and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "it is read-only")
        with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, 0o600 if status else 0o666)) as file:
            file.writelines(encode_in_pieces(text))
            file.flush()
            os.fsync(file.fileno())
        if status:
            with contextlib.suppress(PermissionError):
                os.chown(temporary, status.st_uid, status.st_gid)
            shutil.copymode(target, temporary)
        if last_check:
            last_check(target)
        os.replace(temporary, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def _holds(path: Path, text: str) -> bool:
    with path.open("rb") as file:
        return all(file.read(len(piece)) == piece for piece in encode_in_pieces(text)) and not file.read(1)


def _error(path: str, cause: str) -> InputError:
    return InputError(Source(path, ""), 0, cause)
