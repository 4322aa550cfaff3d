"""Finding, reading and safely replacing the user's files."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from whycopy.frontend.source import InputError, Source, decode, encode

STANDARD_INPUT = "-"


def expand(paths: Iterable[str]) -> Iterator[str]:
    """Each path, with a folder replaced by the .mlir files under it. A folder without any stays, and fails to read."""
    for path in paths:
        found = (
            sorted(str(file) for file in Path(path).rglob("*.mlir") if not file.is_dir()) if os.path.isdir(path) else []
        )
        yield from found or [path]


def read_source(path: str) -> Source:
    try:
        return (
            Source("<stdin>", decode(sys.stdin.buffer.read()))
            if path == STANDARD_INPUT
            else Source(path, decode(Path(path).read_bytes()))
        )
    except IsADirectoryError:
        raise InputError(Source(path, ""), 0, "expected a .mlir file, or a folder that holds some") from None
    except OSError as error:
        raise InputError(Source(path, ""), 0, f"cannot read this file: {error.strerror}") from None


def replace_text(source: Source, text: str) -> None:
    """Replace the file in one step, through any symbolic link, unless it has changed since it was read."""
    target = Path(source.path).resolve()
    temporary = None
    try:
        descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=".whycopy-")
        with open(descriptor, "wb") as file:
            file.write(encode(text))
            file.flush()
            os.fsync(descriptor)
        shutil.copymode(target, temporary)
        if decode(target.read_bytes()) != source.text:
            raise InputError(
                Source(source.path, ""), 0, "the file changed while it was being folded, so it is left as it is"
            )
        os.replace(temporary, target)
    except OSError as error:
        raise InputError(
            Source(source.path, ""), 0, f"cannot write this file, which is left as it is: {error.strerror}"
        ) from None
    finally:
        if temporary:
            Path(temporary).unlink(missing_ok=True)
