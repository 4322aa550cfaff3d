"""Workflow commands, which GitHub Actions shows as annotations on a pull request, and the step's summary."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whycopy.base import wording
from whycopy.base.causes import urgency
from whycopy.base.findings import FileReport, Finding
from whycopy.frontend.source import Source
from whycopy.reports import markdown
from whycopy.reports.columns import in_characters
from whycopy.reports.explanation import cost_in_words
from whycopy.reports.repository import Repository
from whycopy.reports.terminal import printable
from whycopy.reports.text import last_line

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
# GitHub shows so many annotations of each kind for a step, and drops a summary of more than 1 MiB.
_MOST_SHOWN = 10
_SUMMARY_BYTES = 900_000


class Annotation(NamedTuple):
    urgency: tuple[int, ...]
    kind: str
    place: dict[str, object]
    title: str
    lines: list[str]
    copied_bytes: int = 0


def annotate(repository: Repository, source: Source, report: FileReport) -> list[Annotation]:
    file = repository.name(report.path)
    found = [
        Annotation((), "error", {"file": file, "line": problem.line}, report.status, [problem.message])
        for problem in report.problems
    ]
    for finding in (finding for finding in report.findings if not finding.in_baseline):
        span, lines = in_characters(source, finding.span), _story(finding)
        place: dict[str, object] = {"file": file, "line": span.line, "col": span.column, "endColumn": span.end_column}
        if origin := repository.shown_origin(report.path, finding):
            place = {"file": repository.name(origin.path), "line": origin.line, "col": origin.column}
            lines.insert(1, f"in the MLIR at {file}:{span.line}:{span.column}")
        copied = finding.cost.copied_bytes if finding.cost else 0
        found.append(Annotation(urgency([finding]), _COMMANDS[finding.severity], place, finding.code, lines, copied))
    return found


def render(remark: str, reports: Sequence[FileReport], parts: Sequence[list[Annotation]]) -> Iterator[str]:
    ordered = sorted((each for part in parts for each in part), key=lambda each: each.urgency)
    yield "".join(map(_command, ordered))
    totals = last_line(reports, remark)
    yield f"{totals}\n"
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in _step_summary(totals, ordered))


def _step_summary(totals: str, ordered: Sequence[Annotation]) -> Iterator[str]:
    yield from ("### whycopy", "", markdown.prose(totals), "")
    seen: Counter[str] = Counter()
    rows, room = [], _SUMMARY_BYTES
    for each in ordered:
        seen[each.kind] += 1
        if seen[each.kind] > _MOST_SHOWN:
            place = markdown.code(f"{each.place['file']}:{each.place['line']}")
            copied = wording.size(each.copied_bytes) if each.copied_bytes else ""
            row = [place, f"{each.kind} {markdown.code(each.title)}", copied, markdown.prose(each.lines[0])]
            if (room := room - len(" | ".join(["", *row, ""]).encode())) > 0:
                rows.append(row)
    if rest := sum(max(count - _MOST_SHOWN, 0) for count in seen.values()):
        yield from (f"The costliest of each kind are annotations. Here are the other {rest:,}.", "")
        yield from markdown.table(["Place", "Finding", "Copied", "Message"], rows, right=[2])
        if rest > len(rows):
            yield from ("", f"The last {rest - len(rows):,} do not fit here. The step's log has them all.")
        yield ""


def _story(finding: Finding) -> list[str]:
    lines = [finding.message, *[f"source: {finding.origin}"] * bool(finding.origin)]
    lines += [f"line {label.span.line}: {label.text}" for label in finding.labels if label.text]
    lines += [f"cost: {cost_in_words(finding.cost)}"] if finding.cost else []
    return lines + [f"help: {finding.help}"] * bool(finding.help)


def _command(annotation: Annotation) -> str:
    properties = annotation.place | {"title": f"whycopy: {annotation.title}"}
    listed = ",".join(f"{key}={printable(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items())
    message = "\n".join(map(printable, annotation.lines)).translate(_IN_MESSAGE)
    return f"::{annotation.kind} {listed}::{message}\n"
