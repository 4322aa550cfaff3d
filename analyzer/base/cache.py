"""Values that are costly to derive and safe to lose, kept between runs.

An entry is its key and then MessagePack, which unlike a pickle cannot run code, inside zlib, whose checksum shows
damage. Whatever is wrong with an entry or with the folder, it is only a miss.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
import platformdirs

from whycopy.base.writing import write_file

Value = TypeVar("Value")

_DAY = 24 * 60 * 60
_DAYS_KEPT = 30
_LARGEST_ENTRY = 64 << 20
# The folder may be one that the user also keeps other files in. Only those with this ending are whycopy's.
_SUFFIX = ".whycopy-cache"


def digest(parts: Iterable[bytes]) -> str:
    """A key, from all that a value depends on."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(len(part).to_bytes(8))
        hashed.update(part)
    return hashed.hexdigest()


class Cache(Generic[Value]):
    """The values of one kind, in the folder of that name."""

    def __init__(self, kind: str, value_type: type[Value]) -> None:
        self._folder = Path(os.environ.get("WHYCOPY_CACHE") or platformdirs.user_cache_dir("whycopy"), kind)
        self._decoder = msgspec.msgpack.Decoder(value_type)
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._drop_old_entries()

    def get(self, key: str) -> Value | None:
        with contextlib.suppress(OSError, zlib.error, ValueError, msgspec.DecodeError):
            content = zlib.decompress(self._path(key).read_bytes())
            if content.startswith(key.encode()):
                return self._decoder.decode(memoryview(content)[len(key) :])
        return None

    def put(self, key: str, value: Value) -> None:
        # MessagePack has no place for bytes that are not UTF-8, nor for sizes past 64 bits.
        with contextlib.suppress(OSError, UnicodeError, OverflowError):
            content = key.encode() + msgspec.msgpack.encode(value)
            if len(content) <= _LARGEST_ENTRY:
                # What stands in an entry's place may be read-only, or a link to a file that is not the cache's.
                self._path(key).unlink(missing_ok=True)
                write_file(self._path(key), [zlib.compress(content, 1)], durable=False)

    def get_or_derive(self, key: str, derive: Callable[[], Value]) -> Value:
        if (value := self.get(key)) is None:
            self.put(key, value := derive())
        return value

    def _path(self, key: str) -> Path:
        return self._folder / (key + _SUFFIX)

    def _drop_old_entries(self) -> None:
        """At most once a day."""
        mark = self._path("swept")
        if mark.exists() and time.time() - mark.stat().st_mtime < _DAY:
            return
        mark.unlink(missing_ok=True)
        mark.touch(exist_ok=False)
        for entry in self._folder.glob("*" + _SUFFIX):
            if time.time() - entry.lstat().st_mtime > _DAYS_KEPT * _DAY:
                entry.unlink()
