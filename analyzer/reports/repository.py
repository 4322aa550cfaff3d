"""Paths as a code host knows them, and the user's own source behind a finding."""

from __future__ import annotations

import os
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from whycopy.base.findings import Finding

_PLACE = re.compile(r"(.+?):(\d{1,9})(?::(\d{1,9}))?(?: \(.*\))?", re.DOTALL)


class Origin(NamedTuple):
    path: str
    """As it is opened from the working folder."""
    line: int
    column: int


class Repository:
    """Make one for each report, as it remembers which files are tracked."""

    def __init__(self) -> None:
        self._tracked = cache(_tracked_files)
        self.root = cache(_root)
        self._holds = cache(self._is_tracked)

    def name(self, path: str) -> str:
        """From the root of the file's repository, whichever folder whycopy runs in."""
        root = self.root(path)
        return _full(path).relative_to(root).as_posix() if root else os.path.normpath(path)

    def origin(self, path: str, finding: Finding) -> Origin | None:
        """The innermost place in the finding's `loc` that is in a repository. `path` is the MLIR file."""
        for text in finding.origin.split(", called from ") if finding.origin else ():
            if place := _PLACE.fullmatch(text):
                for folder in ("", self.root(os.curdir), self.root(path), os.path.dirname(path)):
                    if folder is not None and self._holds(named := os.path.join(folder, place[1])):
                        return Origin(named, max(int(place[2]), 1), max(int(place[3] or 1), 1))
        return None

    def shown_origin(self, path: str, finding: Finding) -> Origin | None:
        """A code host can annotate only its own files, so a finding in generated MLIR is shown at its origin."""
        return self.origin(path, finding) if finding.origin and not self._holds(path) else None

    def _is_tracked(self, path: str) -> bool:
        if not os.path.isfile(path) or not (root := self.root(path)):
            return False
        tracked = self._tracked(root)
        return not tracked or self.name(path) in tracked


def _full(path: str) -> Path:
    # The file itself may be a link, and then goes by the link's name.
    return Path(os.path.realpath(Path(path).parent), Path(path).name)


def _root(path: str) -> Path | None:
    if not os.path.exists(path):
        return None
    folders = [_full(path), *_full(path).parents]
    checkouts = [folder for folder in folders if os.path.exists(folder / ".git")]
    workspace = Path(os.path.realpath(given)) if (given := os.environ.get("GITHUB_WORKSPACE")) else None
    # A submodule has a `.git` too, but the host knows its files by their path in the workspace.
    if workspace in checkouts or (not checkouts and workspace in folders):
        return workspace
    return checkouts[0] if checkouts else None


def _tracked_files(root: Path) -> set[str]:
    """Empty if git cannot tell."""
    try:
        listed = subprocess.run(["git", "-c", "core.fsmonitor=", "ls-files", "-z"], cwd=root, capture_output=True)
    except OSError:
        return set()
    return set(filter(None, os.fsdecode(listed.stdout).split("\0")))
