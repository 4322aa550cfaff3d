"""One HTML page that needs nothing else. Python gives it data, and page.js draws only what is on show.

Text from the input reaches the page as JSON, and the document only as text nodes.
"""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from importlib.resources import files
from string import Template
from typing import Any

from whycopy.base import wording
from whycopy.base.causes import by_cause
from whycopy.base.findings import CODES, Cost, FileReport, Finding, Footprint, Span, Step
from whycopy.base.options import Options
from whycopy.base.previews import ALL_FOLDS, Preview
from whycopy.frontend.source import Source
from whycopy.reports.constants import edited
from whycopy.reports.explanation import cost_in_words, render_problem
from whycopy.reports.page.listing import Listing
from whycopy.reports.summary import before_and_after, combined, function_name
from whycopy.reports.terminal import printable

Json = dict[str, Any]
_SCRIPTS = ("dom", "filters", "chart", "table", "arrows", "source", "diff", "timeline", "detail", "page")
_NO_COST = Cost(0, 0, 0, "")


def file_data(source: Source, report: FileReport, previews: Sequence[Preview]) -> str:
    """As JSON. A file without findings and buffers gives no text."""
    listing = Listing(source, [span for finding in report.findings for span in _spans(finding)])
    groups = [group for group in by_cause(report.findings) if any(finding.cost for finding in group)]
    causes = {id(finding): position for position, group in enumerate(groups) for finding in group}
    total, plans = combined(report.functions), _plans(report.functions, previews)
    data: Json = {
        "path": printable(report.path),
        "problems": [render_problem(source, problem) for problem in report.problems],
        "total": _totals(total) | {"exact": total.exact},
        "lines": listing.lines(range(1, source.line_count + 1)) if report.findings or plans else [],
        "findings": [_finding(finding, listing) | {"cause": causes.get(id(finding))} for finding in report.findings],
        "causes": [_cause(group[0]) for group in groups],
        "folds": [_fold(source, preview) for preview in previews],
        "plans": plans,
    }
    return _in_script(data)


def render(options: Options, remark: str, reports: Sequence[FileReport], parts: Sequence[str]) -> Iterator[str]:
    script, style = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS), _asset("page.css")
    subtitle = f"{wording.counted(len(reports), 'file')}, as {options.model} decides{remark and f'; {remark}'}"
    overview = {"subtitle": printable(subtitle), "codes": CODES}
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

    cost = finding.cost or _NO_COST
    is_dynamic = cost.copies and cost.bytes_per_run is None
    remarks = [
        ("cost", cost_in_words(cost) if finding.cost else ""),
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
            {"kind": label.role, "text": printable(label.text), "at": listing.place(label.span)}
            for label in finding.labels
        ],
        "alias": steps(finding.alias_path),
        "control": steps(finding.control_path),
        **_totals(cost),
        "work": finding.work_bytes,
        "exact": not is_dynamic and None not in (cost.bytes, cost.runs),
        "formula": printable(cost.part_formula or cost.formula or cost.type) if is_dynamic else "",
        "remarks": [(name, printable(text)) for name, text in remarks if text],
        "fold": finding.fold,
        "known": finding.in_baseline,
    }


def _totals(of: Cost | Footprint) -> Json:
    return {
        "copies": of.copies,
        "copied": of.copied_bytes,
        "allocations": of.allocations,
        "allocated": of.allocated_bytes,
    }


def _cause(first: Finding) -> Json:
    """A finding that shares no cause with others is its own."""
    name, span, description = (
        (first.cause.name, first.cause.span, first.cause.description)
        if first.cause
        else (first.op, first.span, first.message)
    )
    return {"name": printable(name), "line": span.line, "description": printable(description)}


def _fold(source: Source, preview: Preview) -> Json:
    after, added = edited(source, preview.hunks)
    listing = Listing(after)
    outcome = "; ".join(" ".join(line.split()) for line in before_and_after(preview.before, preview.after).splitlines())
    return {
        "name": preview.fold,
        "summary": preview.summary,
        "outcome": outcome if preview.hunks else printable(preview.remark),
        "hunks": [
            [hunk.line, hunk.removed, listing.lines(new)] for hunk, new in zip(preview.hunks, added, strict=True)
        ],
    }


def _plans(functions: Sequence[Footprint], previews: Sequence[Preview]) -> list[Json]:
    """The buffers of each function that has any. Folding keeps the functions and their order."""
    after = next((each.after for each in previews if each.fold == ALL_FOLDS and len(each.after) == len(functions)), [])
    return [
        _plan(function) | {"folded": _plan(after[position]) if after else None}
        for position, function in enumerate(functions)
        if function.buffers
    ]


def _plan(function: Footprint) -> Json:
    return {
        "name": printable(function.function),
        "title": printable(function_name(function)),
        "line": function.line,
        "peak": function.peak_bytes,
        "peak_line": function.peak_line,
        "floor": function.floor_bytes,
        "buffers": [
            {name: printable(getattr(buffer, name)) for name in ("name", "op", "type", "formula", "help")}
            | {name: getattr(buffer, name) for name in ("bytes", "last_line", "first", "last", "at_peak")}
            | {"line": buffer.span.line}
            for buffer in function.buffers
        ],
    }
