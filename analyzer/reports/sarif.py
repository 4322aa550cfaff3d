"""SARIF 2.1.0, for code scanning and editors."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from whycopy.base.findings import CODES, FileReport, Finding, Span, Step
from whycopy.base.previews import Hunk, Preview
from whycopy.frontend.source import BYTE_ORDER_MARK, Source, encode
from whycopy.reports.columns import in_characters
from whycopy.reports.explanation import cost_in_words
from whycopy.reports.identity import Identity
from whycopy.reports.terminal import printable

Json = dict[str, Any]
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SURROGATE = re.compile("[\ud800-\udfff]")


def render(reports: Sequence[FileReport], parts: Sequence[list[Json]]) -> Iterator[str]:
    rules = [{"id": code, "shortDescription": _message(text)} for code, text in CODES.items()]
    problems = [
        {
            "level": "error",
            "message": _message(problem.message),
            "locations": [{"physicalLocation": _file(report.path) | {"region": {"startLine": problem.line}}}],
        }
        for report in reports
        for problem in report.problems
    ]
    run = {
        "tool": {"driver": {"name": "whycopy", "version": version("whycopy"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n"],
        "invocations": [{"executionSuccessful": not problems, "toolExecutionNotifications": problems}],
        "results": [result for part in parts for result in part],
    }
    yield json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def results(
    source: Source, report: FileReport, previews: Sequence[Preview], identities: Sequence[Identity]
) -> list[Json]:
    # A fold's edits are proven together, so they are one fix for the file, on the first finding that offers it.
    fixes = {preview.fold: _fix(source, preview) for preview in previews if _fits_in_json(preview)}
    seen: Counter[tuple[object, ...]] = Counter()
    found = []
    for finding, identity in zip(report.findings, identities, strict=True):
        result = _result(source, finding)
        seen[identity] += 1
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:24]
        result["partialFingerprints"] = {"whycopy/v1": f"{digest}:{seen[identity]}"}
        if finding.code == "fold-available" and finding.fold in fixes:
            result["fixes"] = [fixes.pop(finding.fold)]
        found.append(result)
    return found


def _result(source: Source, finding: Finding) -> Json:
    location = _location(source, finding.span)
    if finding.function:
        location["logicalLocations"] = [{"name": printable(finding.function), "kind": "function"}]
    remarks = [f"Cost: {cost_in_words(finding.cost)}"] if finding.cost else []
    remarks += [*(f"Note: {note}" for note in finding.notes), *[f"Help: {finding.help}"] * bool(finding.help)]
    result: Json = {
        "ruleId": finding.code,
        "ruleIndex": list(CODES).index(finding.code),
        "level": finding.severity,
        "message": _message(finding.message, *remarks),
        "locations": [location],
        "relatedLocations": [
            {"id": number} | _location(source, label.span, label.text or label.role)
            for number, label in enumerate(finding.labels, 1)
        ],
    }
    paths = {"alias path": finding.alias_path, "control flow": finding.control_path}
    if flows := [_flow(source, title, steps) for title, steps in paths.items() if steps]:
        result["codeFlows"] = flows
    if finding.cost:
        names = ("allocations", "copies", "allocated_bytes", "copied_bytes")
        result["properties"] = {name: getattr(finding.cost, name) for name in names}
    if finding.in_baseline is not None:
        result["baselineState"] = "unchanged" if finding.in_baseline else "new"
    return result


def _flow(source: Source, title: str, steps: Sequence[Step]) -> Json:
    locations = [
        {"location": _location(source, step.span, f"{step.name} ({step.via})" if step.via else step.name)}
        for step in steps
    ]
    return {"message": _message(title), "threadFlows": [{"locations": locations}]}


def _fits_in_json(preview: Preview) -> bool:
    """Bytes that are not UTF-8 would not come back as they were."""
    return bool(preview.hunks) and not any(_SURROGATE.search(line) for hunk in preview.hunks for line in hunk.added)


def _fix(source: Source, preview: Preview) -> Json:
    replacements = [
        {"deletedRegion": _lines(source, hunk), "insertedContent": {"text": "".join(hunk.added)}}
        for hunk in preview.hunks
    ]
    return {
        "description": _message(f"`whycopy fold --only {preview.fold}` {preview.summary}"),
        "artifactChanges": [_file(source.path) | {"replacements": replacements}],
    }


def _lines(source: Source, hunk: Hunk) -> Json:
    def start_of(line: int) -> tuple[int, int]:
        if line <= source.line_count + source.text.endswith("\n"):
            return line, 1
        return line - 1, len(source.text.rpartition("\n")[2].removeprefix(BYTE_ORDER_MARK)) + 1

    return _region(Span(*start_of(hunk.line), *start_of(hunk.line + hunk.removed)))


def _region(span: Span) -> Json:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), span, strict=True))


def _location(source: Source, span: Span, text: str = "") -> Json:
    location: Json = {"physicalLocation": _file(source.path) | {"region": _region(in_characters(source, span))}}
    return location | ({"message": _message(text)} if text else {})


def _file(path: str) -> Json:
    file = Path(path)
    return {"artifactLocation": {"uri": file.as_uri() if file.is_absolute() else quote(encode(file.as_posix()))}}


def _message(*lines: str) -> Json:
    """In a SARIF message, `[text](target)` is a link and `{0}` a placeholder."""
    text = "\n".join(map(printable, lines))
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text
    return {"text": text.replace("{", "{{").replace("}", "}}")}
