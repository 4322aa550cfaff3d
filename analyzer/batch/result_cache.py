"""Results by the digest of all that they depend on. Whatever is wrong with an entry, it is only a miss."""

from __future__ import annotations

import contextlib
import hashlib
import os
import time
import zlib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Generic

import msgspec

from whycopy.base.cache import cache_path
from whycopy.batch.base import Result, Task
from whycopy.datalog.vocabulary import rule_set
from whycopy.frontend.source import Source, encode, encode_in_pieces

_DAY = 24 * 60 * 60
_DAYS_KEPT = 30
_LARGEST_ENTRY = 64 << 20


@cache
def product_digest() -> str:
    """Of all code and rules, since a version number stays the same while they are edited."""
    digest = hashlib.sha256()
    top = Path(str(files("whycopy").joinpath("__init__.py"))).parent
    for path in sorted(path for path in top.rglob("*") if path.suffix in (".py", ".dl", ".lark")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _task_digest(task: Task[Result]) -> bytes:
    """Rule files count by what they and their includes say, and not by their names."""
    rules = rule_set(task.options).statements() if task.options.rules else []
    settings = replace(task, options=replace(task.options, rules=()))
    return hashlib.sha256(encode(repr((product_digest(), settings, rules)))).digest()


class ResultCache(Generic[Result]):
    """An entry is MessagePack, which unlike a pickle cannot run code, inside zlib, whose checksum shows damage."""

    def __init__(self, task: Task[Result]) -> None:
        self._folder = cache_path("results")
        self._task = _task_digest(task)
        self._decoder: msgspec.msgpack.Decoder[Result] = msgspec.msgpack.Decoder(task.result_type)
        with contextlib.suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            self._sweep()

    def key(self, source: Source) -> str:
        digest = hashlib.sha256(self._task + encode(repr(source.dump)))
        for piece in encode_in_pieces(source.text):
            digest.update(piece)
        return digest.hexdigest()

    def get(self, key: str) -> Result | None:
        with contextlib.suppress(OSError, zlib.error, ValueError, msgspec.DecodeError):
            content = zlib.decompress((self._folder / key).read_bytes())
            if content.startswith(key.encode()):
                return self._decoder.decode(content[len(key) :])
        return None

    def put(self, key: str, result: Result) -> None:
        partial = self._folder / f"{key}.{os.getpid()}"
        # MessagePack has no place for bytes that are not UTF-8, nor for sizes past 64 bits.
        with contextlib.suppress(OSError, UnicodeError, OverflowError):
            content = key.encode() + msgspec.msgpack.encode(result)
            if len(content) <= _LARGEST_ENTRY:
                try:
                    partial.write_bytes(zlib.compress(content, 1))
                    partial.replace(self._folder / key)
                finally:
                    partial.unlink(missing_ok=True)

    def _sweep(self) -> None:
        """Once a day, drop the old entries."""
        mark = self._folder / "swept"
        if mark.exists() and time.time() - mark.stat().st_mtime < _DAY:
            return
        mark.touch()
        for entry in self._folder.iterdir():
            if time.time() - entry.stat().st_mtime > _DAYS_KEPT * _DAY:
                entry.unlink()
