"""`--fail-on`, `--baseline` and `--write-baseline`: whether the findings let a run pass."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from whycopy.base import wording
from whycopy.base.findings import CODES, FileReport, Finding, Severity
from whycopy.batch.baseline import Baseline
from whycopy.cli import console
from whycopy.reports.identity import Identity
from whycopy.reports.terminal import printable

# The gravest first.
_SEVERITIES: tuple[str, ...] = get_args(Severity)
_MOST_LISTED = 10


class Gate:
    def __init__(
        self, fail_on: Sequence[str], baseline: Path | None, to_write: Path | None, user_codes: Sequence[str] = ()
    ) -> None:
        if unknown := [word for word in fail_on if word not in (*CODES, *user_codes, *_SEVERITIES)]:
            choices = ", ".join([*CODES, *user_codes, *_SEVERITIES])
            console.fail(f"--fail-on: there is no code or severity `{unknown[0]}`; they are {choices}")
        self._to_write = to_write
        path = to_write or baseline
        self._baseline = Baseline(path, may_be_missing=bool(to_write)) if path else None
        self._fail_on = fail_on

    @property
    def has_baseline(self) -> bool:
        return self._baseline is not None

    def see(self, report: FileReport, identities: Sequence[Identity]) -> None:
        if self._baseline and self._to_write:
            self._baseline.accept(report, identities)
        elif self._baseline:
            self._baseline.mark(report, identities)

    def close(self, reports: Sequence[FileReport]) -> tuple[bool, list[str]]:
        """Writes the baseline if that was asked. Gives whether the run passes, and what to tell the user."""
        if self._baseline and self._to_write:
            self._baseline.write()
            accepted = wording.counted(sum(len(report.findings) for report in reports), "finding")
            return True, [printable(f"{self._to_write}: accepted {accepted}")]
        failing = [(report.path, each) for report in reports for each in report.findings if self._fails(each)]
        if not failing:
            return True, []
        found = wording.counted(len(failing), "new finding" if self._baseline else "finding")
        lines = [f"  {path}:{each.line}:{each.column}: {each.code}" for path, each in failing[:_MOST_LISTED]]
        lines += [f"  and {len(failing) - _MOST_LISTED:,} more"] * (len(failing) > _MOST_LISTED)
        lines += ["`--write-baseline` accepts findings that are meant."] * self.has_baseline
        return False, [f"the gate fails on {found}:", *map(printable, lines)]

    def _fails(self, finding: Finding) -> bool:
        names = (finding.code, *_SEVERITIES[_SEVERITIES.index(finding.severity) :])
        return not finding.in_baseline and any(name in self._fail_on for name in names)
