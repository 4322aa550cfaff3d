"""From the paths on a command line to the files that they mean."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from whycopy.base.paths import quoted
from whycopy.batch.files import STANDARD_INPUT, read_source, shown_name
from whycopy.frontend.source import InputError, Source

_SETTINGS = "whycopy.toml"
_OTHER_FORM = re.compile(r"\.mlirbc\b|\.mlir\.(?:bc|txt|gz|bz2|xz|zst|zip)$", re.IGNORECASE)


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


@dataclass
class Selection:
    files: list[Input] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """What a search found and might have been meant, with the reason why it is left out."""
    excluded: int = 0
    settings: list[str] = field(default_factory=list)
    """The files of settings that a search came across."""


def find_inputs(
    paths: Iterable[str], exclusions: Exclusions, dump: str | None = None, *, to_write: bool = False
) -> Selection:
    """A folder stands for the .mlir files under it. One without any stays, and fails to read."""
    found = Selection()
    for top in paths:
        entries = sorted(_search(top)) if top != STANDARD_INPUT and os.path.isdir(top) else []
        if all(cause for _, cause in entries):
            entries.append((top, ""))
        for path, cause in entries:
            if path != STANDARD_INPUT and exclusions.match(path, top):
                found.excluded += not cause
            elif cause == _SETTINGS:
                found.settings.append(path)
            elif cause := cause or (_why_not_to_write(path, top, exclusions) if to_write and path != top else ""):
                found.skipped.append((path, cause))
            else:
                size = os.path.getsize(path) if os.path.isfile(path) else 0
                found.files.append(Input(path, dump, size, is_named=path == top))
    return found


def _search(top: str) -> Iterator[tuple[str, str]]:
    """Each path, with the reason if it is skipped."""
    errors: list[OSError] = []
    for folder, subfolders, names in os.walk(top, onerror=errors.append):
        for path in (Path(folder, name) for name in subfolders):
            if os.path.islink(path):
                yield str(path), "a search does not follow a link to a folder; name it to have it read"
        for path in (Path(folder, name) for name in names):
            if path.name.lower().endswith(".mlir"):
                yield str(path), ""
            elif path.name == _SETTINGS:
                yield str(path), _SETTINGS
            elif _OTHER_FORM.search(path.name):
                yield str(path), "a search reads only MLIR text in files that end in .mlir"
            elif not path.suffix and os.path.islink(path) and not os.path.exists(path):
                yield str(path), "this link leads nowhere"
    # A folder that cannot be listed is kept, so that it is reported and not passed over.
    yield from ((error.filename, "") for error in errors)


def _why_not_to_write(path: str, top: str, exclusions: Exclusions) -> str:
    target, folder = Path(os.path.realpath(path)), os.path.realpath(top)
    if not target.is_relative_to(folder):
        return f"it is a link to a file outside {quoted(top)}; name it to have it written"
    return "it is a link to an excluded file" if exclusions.match(str(top / target.relative_to(folder)), top) else ""
