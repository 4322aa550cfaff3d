"""`--fail-on`, `--baseline` and `--write-baseline`: whether the findings let a run pass."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import get_args

from whycopy.base import wording
from whycopy.base.findings import CODES, FileReport, Finding, Severity
from whycopy.base.paths import quoted
from whycopy.batch.baseline import Baseline
from whycopy.cli import console
from whycopy.reports.matching import Record

# The gravest first.
_SEVERITIES: tuple[str, ...] = get_args(Severity)
_MOST_LISTED = 10


def is_same_file(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


class Gate:
    """With both baselines, findings are judged by the first as it was before the run, and accepted into the second."""

    def __init__(
        self, fail_on: Sequence[str], baseline: Path | None, to_write: Path | None, user_codes: Collection[str] = ()
    ) -> None:
        choices = list(dict.fromkeys([*CODES, *user_codes, *_SEVERITIES]))
        if unknown := [word for word in fail_on if word not in choices]:
            console.fail(f"--fail-on: there is no code or severity `{unknown[0]}`; they are {', '.join(choices)}")
        is_being_made = bool(baseline and to_write and is_same_file(baseline, to_write))
        self._baseline = Baseline(baseline, may_be_missing=is_being_made) if baseline else None
        self._to_write = Baseline(to_write, may_be_missing=True) if to_write else None
        self._fail_on = fail_on
        self._worsened: dict[str, set[int]] = {}

    @property
    def can_fail(self) -> bool:
        return bool(self._fail_on)

    @property
    def has_baseline(self) -> bool:
        return bool(self._baseline or self._to_write)

    def see(self, report: FileReport, records: Sequence[Record]) -> None:
        if self._to_write:
            self._to_write.accept(report, records)
        if self._baseline:
            self._worsened[report.path] = self._baseline.mark(report, records)

    def close(self, reports: Sequence[FileReport]) -> tuple[bool, list[str]]:
        """Writes the baseline if that was asked. Gives whether the run passes, and what to tell the user."""
        remarks = []
        if self._to_write:
            self._to_write.write()
            accepted = wording.counted(sum(len(report.findings) for report in reports), "finding")
            remarks.append(f"{quoted(self._to_write.path)}: accepted {accepted}")
        elif self._baseline and self._baseline.unweighed:
            cause = "has entries from version 1, which cannot tell when a finding becomes graver or costlier"
            remarks.append(console.note(f"{quoted(self._baseline.path)} {cause}; `--write-baseline` upgrades them"))
        failing = [
            f"  {quoted(report.path)}:{each.line}:{each.column}: {each.code}"
            + " (graver or costlier than in the baseline)" * (position in self._worsened.get(report.path, ()))
            for report in reports
            for position, each in enumerate(report.findings)
            if self._fails(each)
        ]
        if not failing:
            return True, remarks
        found = wording.counted(len(failing), "new finding" if self._baseline else "finding")
        remarks += [f"the gate fails on {found}:", *failing[:_MOST_LISTED]]
        remarks += [f"  and {len(failing) - _MOST_LISTED:,} more"] * (len(failing) > _MOST_LISTED)
        if self._baseline and not self._to_write:
            remarks.append("`--write-baseline` accepts findings that are meant.")
        return False, remarks

    def _fails(self, finding: Finding) -> bool:
        names = (finding.code, *_SEVERITIES[_SEVERITIES.index(finding.severity) :])
        return not finding.in_baseline and any(name in self._fail_on for name in names)
