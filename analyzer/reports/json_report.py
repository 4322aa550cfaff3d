"""The JSON report. docs/json.md describes its fields."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from whycopy.findings import Cost, FileReport, Finding, Step

VERSION = 1


def render_json(reports: Iterable[FileReport]) -> str:
    return json.dumps({"version": VERSION, "files": [file_json(report) for report in reports]}) + "\n"


def file_json(report: FileReport) -> dict[str, Any]:
    data: dict[str, Any] = {"path": report.path, "status": report.status}
    if report.problems:
        data["message"] = report.message
    data["operations"] = [op._asdict() for op in report.operations]
    data["findings"] = [_finding(finding) for finding in report.findings]
    return data


def _finding(finding: Finding) -> dict[str, Any]:
    cause = finding.cause
    return {
        "code": finding.code,
        **finding.span._asdict(),
        "message": finding.message,
        "severity": finding.severity,
        "op": finding.op,
        "function": finding.function,
        "labels": [{"role": label.role, **label.span._asdict(), "text": label.text} for label in finding.labels],
        "alias_path": _steps(finding.alias_path),
        "control_path": _steps(finding.control_path),
        "cost": finding.cost and _cost(finding.cost),
        "cause": cause and {"name": cause.name, **cause.span._asdict(), "description": cause.description},
        "notes": finding.notes,
        "help": finding.help or None,
        "fold": finding.fold or None,
        "origin": finding.origin or None,
        "dump": finding.dump or None,
    }


def _steps(steps: Sequence[Step]) -> list[dict[str, Any]]:
    return [{"name": step.name, **step.span._asdict(), "via": step.via, "backwards": step.backwards} for step in steps]


def _cost(cost: Cost) -> dict[str, Any]:
    return {
        "allocations": cost.allocations,
        "copies": cost.copies,
        "bytes": cost.bytes,
        "type": cost.type,
        "loops": [{"name": loop.name, "line": loop.line, "trips": loop.trips} for loop in cost.loops],
        "runs": cost.runs,
    }
