"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from whycopy.base import wording
from whycopy.base.findings import FileReport, Finding
from whycopy.frontend.source import Source
from whycopy.reports.columns import in_characters
from whycopy.reports.explanation import cost_in_words
from whycopy.reports.summary import summary
from whycopy.reports.terminal import printable

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def commands(source: Source, report: FileReport) -> list[str]:
    file = _in_repository(report.path)
    lines = [
        _command("error", [problem.message], file=file, line=problem.line, title=f"whycopy: {report.status}")
        for problem in report.problems
    ]
    for finding in (finding for finding in report.findings if not finding.in_baseline):
        span = in_characters(source, finding.span)
        place = {"file": file, "line": span.line, "col": span.column, "endColumn": span.end_column}
        lines.append(_command(_COMMANDS[finding.severity], _story(finding), **place, title=f"whycopy: {finding.code}"))
    return lines


def render(reports: Sequence[FileReport], parts: Sequence[list[str]]) -> Iterator[str]:
    yield from map("".join, parts)
    yield f"{wording.counted(len(reports), 'file')}: {summary(reports)}\n"


def _in_repository(path: str) -> str:
    """GitHub counts paths from the top of the checkout, whichever folder the step runs in."""
    top = os.environ.get("GITHUB_WORKSPACE")
    return os.path.relpath(path, top) if top and os.path.exists(path) else os.path.normpath(path)


def _story(finding: Finding) -> list[str]:
    lines = [finding.message]
    lines += [f"line {label.span.line}: {label.text}" for label in finding.labels if label.text]
    lines += [f"cost: {cost_in_words(finding.cost)}"] if finding.cost else []
    return lines + [f"help: {finding.help}"] * bool(finding.help)


def _command(name: str, lines: list[str], **properties: object) -> str:
    listed = ",".join(f"{key}={printable(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items())
    message = "\n".join(map(printable, lines)).translate(_IN_MESSAGE)
    return f"::{name} {listed}::{message}\n"
