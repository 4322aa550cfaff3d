"""SARIF 2.1.0, for code scanning and editors."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from whycopy.base.causes import urgency
from whycopy.base.findings import CODES, FileReport, Finding, Span, Step
from whycopy.base.previews import Hunk, Preview
from whycopy.frontend.source import BYTE_ORDER_MARK, Source, encode
from whycopy.reports.columns import in_characters
from whycopy.reports.constants import adds_large_constant
from whycopy.reports.explanation import cost_in_words
from whycopy.reports.identity import Identity
from whycopy.reports.line_hashes import line_hashes
from whycopy.reports.repository import Repository
from whycopy.reports.sarif_rules import descriptions
from whycopy.reports.terminal import printable

Json = dict[str, Any]
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
MOST_RESULTS = 25_000
_LINE_HASH = "primaryLocationLineHash"
_SURROGATE = re.compile("[\ud800-\udfff]")


def render(repository: Repository, reports: Sequence[FileReport], parts: Sequence[list[Json]]) -> Iterator[str]:
    found = [result for part in parts for result in part]
    notifications = [
        {
            "level": "error",
            "message": _message(problem.message),
            "locations": [
                {"physicalLocation": _file(repository.name(report.path)) | {"region": {"startLine": problem.line}}}
            ],
        }
        for report in reports
        for problem in report.problems
    ]
    invocation = {"executionSuccessful": not notifications, "toolExecutionNotifications": notifications}
    for remark in remarks(reports):
        notifications.append({"level": "warning", "message": _message(remark)})
        urgencies = [urgency([finding]) for report in reports for finding in report.findings]
        found = [found[at] for at in sorted(sorted(range(len(found)), key=urgencies.__getitem__)[:MOST_RESULTS])]
    codes = {code: at for at, code in enumerate(dict.fromkeys([*CODES, *(result["ruleId"] for result in found)]))}
    run = {
        "tool": {"driver": {"name": "whycopy", "version": version("whycopy"), "rules": list(map(_rule, codes))}},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n"],
        "invocations": [invocation],
        "results": [result | {"ruleIndex": codes[result["ruleId"]]} for result in found],
    }
    yield json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def remarks(reports: Sequence[FileReport]) -> list[str]:
    count = sum(len(report.findings) for report in reports)
    said = f"GitHub takes at most {MOST_RESULTS:,} results, so only the gravest and costliest of {count:,} are kept"
    return [said] * (count > MOST_RESULTS)


def _rule(code: str) -> Json:
    texts = zip(("shortDescription", "fullDescription", "help"), descriptions(code), strict=True)
    return {"id": code} | {name: _message(text) for name, text in texts}


def results(
    repository: Repository,
    source: Source,
    report: FileReport,
    previews: Sequence[Preview],
    identities: Sequence[Identity],
) -> list[Json]:
    """One for each finding."""
    named = Source(repository.name(source.path), source.text)
    # A fold's edits are proven together, so they are one fix for the file, on the first finding that offers it.
    folds = {preview.fold: preview for preview in previews if preview.hunks}
    hashes = line_hashes(source, {finding.line for finding in report.findings})
    seen: Counter[tuple[object, ...]] = Counter()
    found, moved = [], defaultdict(list)
    for finding, identity in zip(report.findings, identities, strict=True):
        preview = folds.pop(finding.fold, None) if finding.code == "fold-available" else None
        result = _result(named, finding, preview)
        seen[identity] += 1
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:24]
        result["partialFingerprints"] = {"whycopy/v1": f"{digest}:{seen[identity]}", _LINE_HASH: hashes[finding.line]}
        if origin := repository.origin(source.path, finding):
            region = {"startLine": origin.line, "startColumn": origin.column}
            other: Json = {"physicalLocation": _file(repository.name(origin.path)) | {"region": region}}
            title = "the source of the operation"
            if repository.shown_origin(source.path, finding):
                result["locations"], other, title = [other], result["locations"][0], "the operation in the MLIR"
                moved[origin.path].append((origin.line, result["partialFingerprints"]))
            result["relatedLocations"].append({"id": len(finding.labels) + 1, "message": _message(title)} | other)
        found.append(result)
    for path, fingerprints in moved.items():
        _hash_lines_of(path, fingerprints)
    return found


def _hash_lines_of(path: str, fingerprints: list[tuple[int, Json]]) -> None:
    """A result whose line is not in the file keeps the hash of its line in the MLIR."""
    with suppress(OSError):
        hashes = line_hashes(Source(path, Path(path).read_bytes().decode(errors="replace")), dict(fingerprints))
        for line, each in fingerprints:
            each[_LINE_HASH] = hashes.get(line, each[_LINE_HASH])


def _result(source: Source, finding: Finding, preview: Preview | None) -> Json:
    location = _location(source, finding.span)
    if finding.function:
        location["logicalLocations"] = [{"name": printable(finding.function), "kind": "function"}]
    lines = [finding.message, *[f"Source: {finding.origin}"] * bool(finding.origin)]
    lines += [f"Cost: {cost_in_words(finding.cost)}"] if finding.cost else []
    lines += [*(f"Note: {note}" for note in finding.notes), *[f"Help: {finding.help}"] * bool(finding.help)]
    if preview and (obstacle := _why_no_fix(source, preview)):
        lines.append(f"Note: no fix is attached, as it would hold {obstacle}; `whycopy fold` applies it")
        preview = None
    result: Json = {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": _message(*lines),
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
    if preview:
        result["fixes"] = [_fix(source, preview)]
    return result


def _flow(source: Source, title: str, steps: Sequence[Step]) -> Json:
    locations = [
        {"location": _location(source, step.span, f"{step.name} ({step.via})" if step.via else step.name)}
        for step in steps
    ]
    return {"message": _message(title), "threadFlows": [{"locations": locations}]}


def _why_no_fix(source: Source, preview: Preview) -> str:
    if adds_large_constant(source, preview.hunks):
        return "a large constant"
    # They would not come back from JSON as they were.
    has_raw_bytes = any(_SURROGATE.search(line) for hunk in preview.hunks for line in hunk.added)
    return "bytes that are not UTF-8" * has_raw_bytes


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
