"""The findings that a team has accepted, so that a gate fails only on new ones. docs/ci.md describes the format.

An entry holds nothing that moving lines or renumbering values changes, and none of the wording of messages.
"""

from __future__ import annotations

import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec

from whycopy.base.findings import FileReport
from whycopy.base.writing import write_file
from whycopy.reports.identity import Identity

VERSION = 1
_FORMAT = "whycopy-baseline"


class BaselineError(Exception):
    """A baseline that cannot be used, with its place and cause."""


# From the closest match to the loosest. In the last, a copy has become a mere allocation, which is nothing new.
_MATCHES: list[tuple[Callable[[Identity], Hashable], Callable[[Identity], Hashable]]] = [
    (lambda known: known, lambda found: found),
    (lambda known: known[:5], lambda found: found[:5]),
    (lambda known: known[:5], lambda found: (*found[:4], True)),
]


class _Entry(msgspec.Struct):
    function: str
    code: str
    op: str
    type: str
    copies: bool
    context: str
    count: Annotated[int, msgspec.Meta(ge=1, le=1 << 24)]


class Baseline:
    """Paths count from the folder of the baseline, so it holds from any working folder and in any clone."""

    def __init__(self, path: Path, *, may_be_missing: bool = False) -> None:
        self._path = path
        self._files: dict[str, Counter[Identity]] = {}
        try:
            text = path.read_text(encoding="utf-8-sig")
            if text.strip() or not may_be_missing:
                self._load(json.loads(text))
        except FileNotFoundError:
            if not may_be_missing:
                raise BaselineError(f"{path}: there is no such baseline; `--write-baseline` makes one") from None
        except OSError as error:
            raise BaselineError(f"{path}: cannot read this baseline: {error.strerror}") from None
        except UnicodeError:
            raise BaselineError(f"{path}: a baseline is JSON in UTF-8, and this file is not") from None
        except json.JSONDecodeError as error:
            raise BaselineError(f"{path}:{error.lineno}:{error.colno}: this is not a baseline: {error.msg}") from None
        except msgspec.ValidationError as error:
            raise BaselineError(f"{path}: this baseline is damaged: {error}") from None

    def _load(self, data: object) -> None:
        if not isinstance(data, dict) or data.get("format") != _FORMAT:
            raise BaselineError(f'{self._path}: this is not a baseline: it lacks "format": "{_FORMAT}"')
        if data.get("version") != VERSION:
            cause = f"this baseline has version {data.get('version')!r}, and this whycopy reads only {VERSION}"
            raise BaselineError(f"{self._path}: {cause}; a later version needs a later whycopy")
        for name, entries in msgspec.convert(data.get("files"), dict[str, list[_Entry]]).items():
            self._files[name] = Counter()
            for entry in entries:
                self._files[name][Identity(*msgspec.structs.astuple(entry)[:-1])] += entry.count

    def _name(self, path: str) -> str:
        # The file itself may be a link, and then goes by the link's name.
        full = Path(os.path.realpath(Path(path).parent), Path(path).name)
        return path if path == "<stdin>" else Path(os.path.relpath(full, self._path.parent.resolve())).as_posix()

    def mark(self, report: FileReport, identities: Sequence[Identity]) -> None:
        """Set `in_baseline` on each finding. An entry covers as many findings as its count."""
        unclaimed = Counter(self._files.get(self._name(report.path), ()))
        covered: set[int] = set()
        for known_key, found_key in _MATCHES:
            offers = defaultdict(list)
            for known in +unclaimed:
                offers[known_key(known)].append(known)
            for position, found in enumerate(identities):
                if position not in covered and (alike := offers.get(found_key(found))):
                    covered.add(position)
                    unclaimed[alike[-1]] -= 1
                    if not unclaimed[alike[-1]]:
                        alike.pop()
        report.findings = [replace(each, in_baseline=at in covered) for at, each in enumerate(report.findings)]

    def accept(self, report: FileReport, identities: Sequence[Identity]) -> None:
        """A file that was not analyzed in full loses none of its entries."""
        name = self._name(report.path)
        kept = self._files.get(name, Counter()) if report.status != "ok" else Counter()
        self._files[name] = kept | Counter(identities)

    def write(self) -> None:
        """One line for each entry, sorted, so that a change reads well in a diff. Files that are gone are dropped."""
        files = [
            f" {json.dumps(name)}: [\n"
            + ",\n".join(f"  {json.dumps(each._asdict() | {'count': known[each]})}" for each in sorted(known))
            + "\n ]"
            for name, known in sorted(self._files.items())
            if known and (name == "<stdin>" or (self._path.parent / name).exists())
        ]
        head = f'{{"format": "{_FORMAT}", "version": {VERSION}, "files": {{\n'
        write_file(self._path, [(head + ",\n".join(files) + "\n}}\n").encode()])
