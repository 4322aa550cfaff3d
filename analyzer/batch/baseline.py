"""The findings that a team has accepted, so that a gate fails only on new ones. docs/ci.md describes the format.

An entry holds nothing that moving lines or renumbering values changes, and none of the wording of messages.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec

from whycopy.base.findings import FileReport, Severity
from whycopy.base.paths import quoted
from whycopy.base.text import plain_text, why_unreadable
from whycopy.base.writing import remove_leftovers, write_file
from whycopy.reports.identity import Identity
from whycopy.reports.matching import Record, Weight, match

VERSION = 2
_FORMAT = "whycopy-baseline"
_Amount = Annotated[int, msgspec.Meta(ge=0)]


class BaselineError(Exception):
    """A baseline that cannot be used, with its place and cause."""


class _Cost(msgspec.Struct, forbid_unknown_fields=True):
    allocations: _Amount
    copies: _Amount
    allocated_bytes: _Amount | None
    copied_bytes: _Amount | None
    runs: _Amount
    dynamic_loops: _Amount


class _Entry(msgspec.Struct):
    function: str
    code: str
    op: str
    type: str
    copies: bool
    context: str
    count: Annotated[int, msgspec.Meta(ge=1, le=1 << 24)]
    severity: Severity | None = None
    """Version 1 recorded neither this nor the cost."""
    cost: _Cost | None = None

    def record(self) -> Record:
        cost = msgspec.structs.asdict(self.cost) if self.cost else {}
        identity = Identity(self.function, self.code, self.op, self.type, self.copies, self.context)
        return Record(identity, Weight(self.severity, **cost) if self.severity else None)


def _line(record: Record, count: int) -> str:
    fields = record.identity._asdict() | {"count": count}
    if record.weight:
        cost = record.weight._asdict()
        fields["severity"] = cost.pop("severity")
        if record.weight != Weight(record.weight.severity):
            fields["cost"] = cost
    return f"  {json.dumps(fields)}"


class Baseline:
    """Paths count from the folder of the baseline, so it holds from any working folder and in any clone."""

    def __init__(self, path: Path, *, may_be_missing: bool = False) -> None:
        self.path = path
        self.unweighed = 0
        """How many findings `mark` has let pass on an entry that knows neither severity nor cost."""
        self._files: dict[str, Counter[Record]] = {}
        try:
            text = plain_text(path.read_bytes())
            if text.strip() or not may_be_missing:
                self._load(json.loads(text))
        except FileNotFoundError:
            if not may_be_missing:
                raise self._error("there is no such baseline; `--write-baseline` makes one") from None
        except OSError as error:
            raise self._error(f"cannot read this baseline: {error.strerror}") from None
        except json.JSONDecodeError as error:
            cause = why_unreadable(text, f"this is not a baseline: {error.msg}")
            raise BaselineError(f"{quoted(path)}:{error.lineno}:{error.colno}: {cause}") from None
        except (msgspec.ValidationError, ValueError, RecursionError) as error:
            raise self._error(f"this baseline is damaged: {error}") from None

    def _error(self, cause: str) -> BaselineError:
        return BaselineError(f"{quoted(self.path)}: {cause}")

    def _load(self, data: object) -> None:
        if not isinstance(data, dict) or data.get("format") != _FORMAT:
            raise self._error(f'this is not a baseline: it lacks "format": "{_FORMAT}"')
        if isinstance(data.get("version"), str):
            raise self._error("`version` is a number; write it without quotes")
        if data.get("version") not in range(1, VERSION + 1):
            cause = f"this baseline has version {data.get('version')!r}, and this whycopy reads 1 to {VERSION}"
            raise self._error(f"{cause}; a later version needs a later whycopy")
        for name, entries in msgspec.convert(data.get("files"), dict[str, list[_Entry]]).items():
            self._files[name] = Counter()
            for entry in entries:
                self._files[name][entry.record()] += entry.count

    def _name(self, path: str) -> str:
        # The file itself may be a link, and then goes by the link's name.
        full = Path(os.path.realpath(Path(path).parent), Path(path).name)
        return path if path == "<stdin>" else Path(os.path.relpath(full, self.path.parent.resolve())).as_posix()

    def mark(self, report: FileReport, records: Sequence[Record]) -> set[int]:
        """Sets `in_baseline` on each finding. Gives the positions of those that were accepted, but have got worse."""
        entries = self._files.get(self._name(report.path), Counter())
        known = [each for each, count in entries.items() for _ in range(min(count, len(records)))]
        matching = match(known, records)
        self.unweighed += sum(known[position].weight is None for position in matching.kept.values())
        report.findings = [replace(each, in_baseline=at in matching.kept) for at, each in enumerate(report.findings)]
        return set(matching.worsened)

    def accept(self, report: FileReport, records: Sequence[Record]) -> None:
        """A file that was not analyzed in full loses none of its entries."""
        name = self._name(report.path)
        known = list(self._files.get(name, Counter()).elements()) if report.status != "ok" else []
        self._files[name] = Counter([*records, *(known[position] for position in match(known, records).went)])

    def write(self) -> None:
        """One line for each entry, sorted, so that a change reads well in a diff. Files that are gone are dropped."""
        files = [
            f" {json.dumps(name)}: [\n" + ",\n".join(sorted(_line(*entry) for entry in known.items())) + "\n ]"
            for name, known in sorted(self._files.items())
            if known and (name == "<stdin>" or (self.path.parent / name).exists())
        ]
        head = f'{{"format": "{_FORMAT}", "version": {VERSION}, "files": {{\n'
        remove_leftovers(self.path.resolve().parent)
        write_file(self.path, [(head + ",\n".join(files) + "\n}}\n").encode()])
