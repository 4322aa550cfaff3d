"""From the paths on a command line to the files that they mean."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from whycopy.batch.files import STANDARD_INPUT, read_source, shown_name
from whycopy.frontend.source import InputError, Source


@dataclass(frozen=True)
class Input:
    path: str
    dump: str | None = None
    size: int = 0
    is_named: bool = True
    """The user gave this very path, so it may be a pipe."""

    @property
    def name(self) -> str:
        return shown_name(self.path)

    def read(self, seconds: float | None = None) -> Source:
        """Raises InputError; or TimeoutError, if a pipe stays open for longer than `seconds`."""
        is_stream = os.path.exists(self.path) and not os.path.isfile(self.path) and not os.path.isdir(self.path)
        if is_stream and not (self.is_named or seconds):
            raise InputError(Source(self.name, ""), 0, "this is not a regular file; name it to have it read anyway")
        if not (is_stream and seconds):
            return read_source(self.path, self.dump)
        source: Future[Source] = Future()

        def read() -> None:
            try:
                source.set_result(read_source(self.path, self.dump))
            except InputError as error:
                source.set_exception(error)

        # Unlike a pool's thread, a daemon that still waits does not hold up the exit.
        threading.Thread(target=read, daemon=True).start()
        return source.result(seconds)


@dataclass(frozen=True)
class Exclusions:
    """Shell patterns. One matches if it matches any run of a path's parts: `build`, `*.gen.mlir`, `test/slow`."""

    patterns: Sequence[str] = ()
    root: Path = Path()
    """The folders above this one are no part of a path, or excluding `work` would exclude all of /work/project."""

    def match(self, path: str, top: str) -> bool:
        """`top` is the argument under which `path` was found."""
        if not self.patterns:
            return False
        full, root = Path(os.path.abspath(path)), Path(os.path.abspath(self.root))
        below = full.relative_to(root if full.is_relative_to(root) else Path(os.path.abspath(top)).parent)
        return any(
            fnmatchcase(f"{full}/", f"{os.path.abspath(pattern)}/*")
            if pattern.startswith(("/", "../"))
            else fnmatchcase(f"/{below}/", f"*/{pattern.removeprefix('**/').removeprefix('*/')}/*")
            for pattern in map(os.path.normpath, self.patterns)
        )


def find_inputs(paths: Iterable[str], exclusions: Exclusions, dump: str | None = None) -> list[Input]:
    """A folder stands for the .mlir files under it. One without any stays, and fails to read."""
    return [
        Input(path, dump, os.path.getsize(path) if os.path.isfile(path) else 0, is_named=path == top)
        for top in paths
        for path in (sorted(_files_under(top)) if os.path.isdir(top) else []) or [top]
        if path == STANDARD_INPUT or not exclusions.match(path, top)
    ]


def _files_under(top: str) -> Iterator[str]:
    errors: list[OSError] = []
    for folder, _, names in os.walk(top, onerror=errors.append):
        yield from (str(Path(folder, name)) for name in names if name.endswith(".mlir"))
    # A folder that cannot be listed is kept, so that it is reported and not passed over.
    yield from (error.filename for error in errors)
