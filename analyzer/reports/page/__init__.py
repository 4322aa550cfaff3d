"""One HTML page that needs nothing else. Python gives it data, and page.js draws only what is on show.

Text from the input reaches the page as JSON, and the document only as text nodes.
"""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib.resources import files
from string import Template
from typing import Any

from whycopy.base import wording
from whycopy.base.findings import CODES, FileReport, Finding, Span, Step
from whycopy.base.options import Options
from whycopy.base.previews import Preview
from whycopy.frontend.source import Source
from whycopy.reports.explanation import cost_in_words
from whycopy.reports.page.listing import Listing, shortened
from whycopy.reports.shares import summarize
from whycopy.reports.summary import before_and_after, combined
from whycopy.reports.terminal import printable

Json = dict[str, Any]
_SCRIPTS = ("dom.js", "chart.js", "table.js", "arrows.js", "source.js", "detail.js", "page.js")


def file_data(source: Source, report: FileReport, previews: Sequence[Preview]) -> str:
    """As JSON. A file without findings gives no text."""
    data: Json = {
        "path": printable(report.path),
        "status": report.status,
        "problems": [printable(f"{each.line}:{each.column}: {each.message}") for each in report.problems],
    }
    listing = Listing(source, [span for finding in report.findings for span in _spans(finding)])
    data["lines"] = listing.lines() if report.findings else []
    data["findings"] = [_finding(finding, listing) for finding in report.findings]
    data["folds"] = [_fold(preview) for preview in previews]
    return _in_script(data)


def render(options: Options, reports: Sequence[FileReport], parts: Sequence[str]) -> Iterator[str]:
    script, style = "\n".join(map(_asset, _SCRIPTS)), _asset("page.css")
    total = combined([function for report in reports for function in report.functions])
    shares = asdict(summarize(reports))
    for share in (share for group in shares.values() for share in group):
        share["name"] = printable(share["name"])
    overview = {
        "subtitle": f"{wording.counted(len(reports), 'file')}, as {options.model} decides them",
        "total": asdict(total) | {"function": ""},
        "shares": shares,
        "codes": CODES,
    }
    yield Template(_asset("page.html")).substitute(
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        data=f'{{"overview":{_in_script(overview)},"files":[{",".join(parts)}]}}',
    )


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _in_script(data: Json) -> str:
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _spans(finding: Finding) -> list[Span]:
    steps = (*finding.alias_path, *finding.control_path)
    return [finding.span, *(label.span for label in finding.labels), *(step.span for step in steps)]


def _finding(finding: Finding, listing: Listing) -> Json:
    def steps(path: Sequence[Step]) -> list[Json]:
        return [
            {"name": printable(step.name), "via": step.via, "back": step.backwards, "at": listing.place(step.span)}
            for step in path
        ]

    cost = finding.cost
    remarks = [
        ("cost", cost_in_words(cost) if cost else ""),
        ("source", finding.origin),
        ("dump", finding.dump),
        *(("note", note) for note in finding.notes),
        ("help", finding.help),
    ]
    return {
        "code": finding.code,
        "severity": finding.severity,
        "message": printable(finding.message),
        "op": printable(finding.op),
        "function": printable(finding.function),
        "at": listing.place(finding.span),
        "labels": [
            {"role": label.role, "text": printable(label.text), "at": listing.place(label.span)}
            for label in finding.labels
        ],
        "alias": steps(finding.alias_path),
        "control": steps(finding.control_path),
        "copies": cost.copies if cost else 0,
        "copied": cost.copied_bytes if cost else 0,
        "allocated": cost.allocated_bytes if cost else 0,
        "remarks": [(name, printable(text)) for name, text in remarks if text],
        "fold": finding.fold,
        "known": finding.in_baseline,
    }


def _fold(preview: Preview) -> Json:
    return {
        "name": preview.fold,
        "summary": preview.summary,
        "outcome": before_and_after(preview.before, preview.after) if preview.hunks else printable(preview.remark),
        "hunks": [[hunk.line, hunk.removed, list(map(shortened, hunk.added))] for hunk in preview.hunks],
    }
