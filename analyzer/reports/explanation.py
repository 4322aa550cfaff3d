"""Findings in full: the source, the paths, the cost and the way out."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from whycopy.base import wording
from whycopy.base.causes import by_kind
from whycopy.base.findings import Cost, FileReport, Finding, Footprint, Label, Problem, Span, Step
from whycopy.base.paths import quoted
from whycopy.frontend.source import Source
from whycopy.reports.peak import render_peak
from whycopy.reports.snippet import margin_width, snippet
from whycopy.reports.summary import function_lines, group_headline, summary, totals
from whycopy.reports.terminal import paint, printable

_WIDTH = 112
_MOST_LINES = 40
_MOST_CAUSES = 8
_PEAK_NOTE = "The peak is the most that a function's own buffers hold at once, if each is freed after its last use."
_FLOOR_NOTE = (
    "The floor is what the same operations would need in the same order, with perfect reuse and no work on constants."
)


@dataclass(kw_only=True)
class Explanation:
    source: Source
    report: FileReport
    line: int | None = None
    groups: list[list[Finding]] = field(default_factory=list)
    """The findings to show, those with one cause together: errors first, then the costliest."""
    peaks: list[Footprint] = field(default_factory=list)
    """The functions whose peak to show, the highest first."""
    only_peaks: bool = False
    everything: bool = False
    """Without this, the text of a large file shows only the costliest cause of each kind in full."""

    def __str__(self) -> str:
        return render_explanation(self)


def render_explanation(explanation: Explanation, colour: bool = False) -> str:
    groups, path = explanation.groups, quoted(explanation.source.path)
    if explanation.only_peaks:
        return "\n\n".join(_peaks(explanation, colour) or [f"{path}: no function allocates a buffer"]) + "\n"
    if explanation.line is not None:
        parts = [*_causes(explanation, colour), *_peaks(explanation, colour)]
        nothing = f"{path}:{explanation.line}: no tensor is written here, and nothing here causes a copy"
        return "\n\n".join(parts or [nothing]) + "\n"
    parts = _causes(explanation, colour)
    causes = sum(any(finding.cost for finding in group) for group in groups)
    headline = f"{path}: {summary([explanation.report])}"
    if len(parts) < len(groups):
        headline += (
            f"\nThere are {len(groups):,} causes. The costliest of each kind follows, and `--all` shows them all."
        )
    elif causes > 1:
        headline += f"\n{causes:,} causes follow, the costliest first."
    if functions := list(function_lines([explanation.report])):
        parts.append("\n".join(map(printable, functions)))
    if any(function.peak_bytes for function in explanation.report.functions):
        parts.append(f"{_PEAK_NOTE}\n`--peak` shows those buffers.")
    return "\n\n".join([paint(headline, "strong", colour), *parts]) + "\n"


def _peaks(explanation: Explanation, colour: bool) -> list[str]:
    shown = explanation.peaks if explanation.everything else explanation.peaks[:_MOST_CAUSES]
    parts = [render_peak(explanation.source, function, explanation.everything, colour) for function in shown]
    if rest := len(explanation.peaks) - len(shown):
        parts.append(f"`--all` also shows the lower peaks of {wording.counted(rest, 'more function')}.")
    return [*parts, f"{_PEAK_NOTE}\n{_FLOOR_NOTE}"] if parts else []


def _causes(explanation: Explanation, colour: bool) -> list[str]:
    source, groups = explanation.source, explanation.groups
    if explanation.everything or explanation.line is not None or len(groups) <= _MOST_CAUSES:
        return [render_group(source, group, colour) for group in groups]
    kinds = by_kind(groups)
    parts = [render_group(source, first, colour, others) for first, *others in kinds[:_MOST_CAUSES]]
    rest = [
        f"{quoted(source.path)}:{first.line}:{first.column}: "
        + paint(f"{first.severity}[{first.code}]", first.severity, colour)
        + f": {printable(first.message)}"
        + f" (and {len(others):,} more of this kind)" * bool(others)
        for first, *others in (chain.from_iterable(kind) for kind in kinds[_MOST_CAUSES:])
    ]
    return [*parts, "\n".join(rest)] if rest else parts


def render_group(
    source: Source, group: Sequence[Finding], colour: bool = False, alike: Sequence[Sequence[Finding]] = ()
) -> str:
    """The costliest finding of the group in full, and where the others are. `alike` are more groups of its kind."""
    shown = max(
        group, key=lambda finding: (finding.cost.copied_bytes, finding.cost.allocated_bytes) if finding.cost else (0, 0)
    )
    headline, labels, facts = shown.message, list(shown.labels), []
    if len(group) > 1 and shown.cause:
        cause = shown.cause
        if shown.code == "unknown-op":
            headline += f" ({len(group)} times)"
        else:
            headline = group_headline(group)
            facts.append(("shown", shown.message))
            if all(label.span != cause.span for label in labels):
                labels.append(Label("source", cause.span, "all of them have this cause"))
    facts += [(name, text) for name, text in (("source", shown.origin), ("dump", shown.dump)) if text]
    if shown.alias_path:
        facts.append(("alias path", _path(shown.alias_path)))
    if shown.control_path:
        facts.append(("control flow", _path(shown.control_path)))
    if shown.cost:
        facts.append(("cost", cost_in_words(shown.cost)))
    if len(group) > 1:
        facts.append((f"all {len(group)}", _lines(group, _MOST_LINES)))
    facts += [("note", note) for note in shown.notes]
    if shown.help:
        facts.append(("help", shown.help))
    if others := list(chain.from_iterable(alike)):
        price = f", with {totals(others)}" if any(finding.cost for finding in others) else ""
        price += f", which write {wording.size(work)}" if (work := sum(each.work_bytes for each in others)) else ""
        where = _lines([each[0] for each in alike], _MOST_CAUSES)
        facts.append(("likewise", f"{wording.counted(len(alike), 'more cause')}{price}: {where}"))
    return _diagnostic(source, shown.severity, f"[{shown.code}]", headline, shown.span, labels, facts, colour)


def _lines(findings: Sequence[Finding], most: int) -> str:
    lines = list(dict.fromkeys(str(finding.line) for finding in findings))
    if len(lines) > most:
        lines[most - 1 :] = [f"{len(lines) - most + 1:,} more"]
    return f"line{'s' * (len(lines) > 1)} {wording.listed(lines)}"


def render_problem(source: Source, problem: Problem, colour: bool = False) -> str:
    """An input error: first the line that tools parse, then the place with a caret."""
    head = f"{quoted(source.path)}:{problem.line}:{problem.column}: "
    lines = [head + paint("error", "error", colour) + f": {printable(problem.message)}"]
    if source.text and "\0" not in source.text:
        span = Span(problem.line, problem.column, problem.line, problem.column + 1)
        lines += snippet(source, [Label("op", span, "")], "error", colour)[1:]
    return "\n".join(lines)


def _diagnostic(
    source: Source,
    severity: str,
    code: str,
    headline: str,
    span: Span,
    labels: Sequence[Label],
    facts: Sequence[tuple[str, str]],
    colour: bool,
) -> str:
    indent = " " * margin_width(labels)
    lines = [
        paint(severity + code, severity, colour) + paint(f": {printable(headline)}", "strong", colour),
        f"{indent}{paint('-->', 'margin', colour)} {quoted(source.path)}:{span.line}:{span.column}",
        *snippet(source, labels, severity, colour),
    ]
    if facts:
        lines.append(paint(f"{indent} |", "margin", colour))
    for name, text in facts:
        first, hanging = f"{indent} = {name}: ", " " * (len(indent) + len(name) + 5)
        lines += textwrap.wrap(
            printable(text), _WIDTH, initial_indent=first, subsequent_indent=hanging, break_on_hyphens=False
        )
    return "\n".join(lines)


def _path(steps: Sequence[Step]) -> str:
    words = []
    for position, step in enumerate(steps):
        arrow = "" if not position else "... " if step.via == "..." else "<- " if step.backwards else "-> "
        via = f"{step.via}, " if step.via not in ("", "...", "branch", "body") else ""
        words.append(f"{arrow}{step.name} ({via}line {step.span.line})")
    return " ".join(words)


def cost_in_words(cost: Cost) -> str:
    made = [wording.counted(cost.allocations, "allocation")] * bool(cost.allocations)
    made += [wording.counted(cost.copies, "copy", "copies")] * bool(cost.copies)
    each = _bytes(cost.bytes, cost.total_bytes, cost.formula) or f"a {cost.type}, whose size is not static"
    text = f"{wording.listed(made)} of {each}{'' if cost.copies else ' and no copy'}"
    if parts := _bytes(cost.part_bytes, cost.part_total_bytes, cost.part_formula):
        text = f"{made[0]} of {each}, and {made[-1]} of {parts}{' together' * (cost.copies > 1)}"
    if not cost.loops:
        return f"{text}, once per call"
    loops = [
        f"{loop.name} (line {loop.line}{'' if loop.trips is None else ', ' + wording.counted(loop.trips, 'trip')})"
        for loop in reversed(cost.loops)
    ]
    text += f", on each iteration of {' in '.join(loops)}"
    if cost.runs is None:
        return text
    moved = cost.copied_bytes if cost.copies else cost.allocated_bytes
    total = f", {wording.size(moved)} in all" if moved else ""
    return f"{text}: {wording.counted(cost.runs, 'time')} per call{total}"


def _bytes(count: int | None, total: int | None, formula: str) -> str:
    if count is None:
        return formula
    return f"{'up to ' * (total is not None)}{count:,} bytes{formula and f' (assumed for {formula})'}"
