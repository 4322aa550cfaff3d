"""The JSON report. docs/json.md and docs/report.schema.json describe its fields."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from msgspec import to_builtins

from whycopy.base.causes import by_cause
from whycopy.base.findings import Buffer, Cause, Cost, FileReport, Finding, Footprint, Step
from whycopy.reports.shares import summarize

VERSION = 1


def render_json(reports: Sequence[FileReport]) -> Iterator[str]:
    """File by file, so that the whole never has to be in memory."""
    yield f'{{"version": {VERSION}, "files": ['
    for position, report in enumerate(reports):
        yield ", " * bool(position) + json.dumps(file_json(report))
    yield f'], "summary": {json.dumps(to_builtins(summarize(reports)))}}}\n'


def file_json(report: FileReport) -> dict[str, Any]:
    data: dict[str, Any] = {"path": report.path, "status": report.status}
    if report.problems:
        data["message"] = report.message
    data["operations"] = [op._asdict() for op in report.operations]
    data["findings"] = [_finding(finding) for finding in report.findings]
    data["functions"] = [_function(function) for function in report.functions]
    data["causes"] = _causes(report.findings)
    return data


def _function(function: Footprint) -> dict[str, Any]:
    data: dict[str, Any] = to_builtins(replace(function, buffers=()))
    formulas = {name: data[name] or None for name in ("allocated_formula", "copied_formula")}
    return data | formulas | {"buffers": [_buffer(buffer) for buffer in function.buffers]}


def _buffer(buffer: Buffer) -> dict[str, Any]:
    return {
        "name": buffer.name,
        "op": buffer.op,
        "line": buffer.span.line,
        "column": buffer.span.column,
        "last_line": buffer.last_line,
        "type": buffer.type,
        "bytes": buffer.bytes,
        "formula": buffer.formula or None,
        "at_peak": buffer.at_peak,
        "help": buffer.help or None,
    }


def _causes(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    """The root causes that cost something, in the order of `explain`."""
    positions, found = {id(finding): position for position, finding in enumerate(findings)}, []
    for group in by_cause(findings):
        costs = [finding.cost for finding in group if finding.cost]
        if costs and group[0].cause:
            found.append(
                {
                    "code": group[0].code,
                    **_cause(group[0].cause),
                    "findings": [positions[id(finding)] for finding in group],
                    "allocations": sum(cost.allocations for cost in costs),
                    "copies": sum(cost.copies for cost in costs),
                    "allocated_bytes": sum(cost.allocated_bytes for cost in costs),
                    "copied_bytes": sum(cost.copied_bytes for cost in costs),
                }
            )
    return found


def _cause(cause: Cause) -> dict[str, Any]:
    return {"name": cause.name, **cause.span._asdict(), "description": cause.description}


def _finding(finding: Finding) -> dict[str, Any]:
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
        "cause": finding.cause and _cause(finding.cause),
        "work_bytes": finding.work_bytes,
        "notes": finding.notes,
        "help": finding.help or None,
        "fold": finding.fold or None,
        "origin": finding.origin or None,
        "dump": finding.dump or None,
        "in_baseline": finding.in_baseline,
    }


def _steps(steps: Sequence[Step]) -> list[dict[str, Any]]:
    return [{"name": step.name, **step.span._asdict(), "via": step.via, "backwards": step.backwards} for step in steps]


def _cost(cost: Cost) -> dict[str, Any]:
    return {
        "allocations": cost.allocations,
        "copies": cost.copies,
        "bytes": cost.bytes,
        "formula": cost.formula or None,
        "copied_formula": (cost.part_formula if cost.copies_parts else cost.copies and cost.formula) or None,
        "type": cost.type,
        "loops": [{"name": loop.name, "line": loop.line, "trips": loop.trips} for loop in cost.loops],
        "runs": cost.runs,
        "allocated_bytes": cost.allocated_bytes,
        "copied_bytes": cost.copied_bytes,
    }
