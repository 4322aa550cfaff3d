"""What `explain` shows: all findings by cause, those of one line, or the peaks."""

from __future__ import annotations

from dataclasses import replace

from whycopy.analysis.analyze import Analysis, parse_into, runs_of
from whycopy.base.causes import by_cause
from whycopy.base.findings import FileReport, Finding
from whycopy.base.options import Options
from whycopy.diagnosis.implicit import identical_view_findings
from whycopy.diagnosis.in_place import in_place_findings
from whycopy.frontend.ir import Operation
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.reports.explanation import Explanation
from whycopy.reports.peak import has_peak


def explain_source(
    source: Source, line: int | None, options: Options, *, peak: bool = False, everything: bool = False
) -> Explanation:
    """With `peak`, it shows only the peaks: of all functions, or of the one that holds the line."""
    report = FileReport(path=source.path)
    explanation = Explanation(source=source, report=report, line=line, only_peaks=peak, everything=everything)
    chunks = parse_into(source, report, options)
    if line is not None and not 1 <= line <= source.line_count:
        raise ValueError(f"{source.path} has no line {line}: its lines are 1 to {source.line_count}")
    if chunks:
        analyses = [Analysis(alike, options) for alike in runs_of(chunks, options)]
        for analysis in analyses:
            analysis.add_to({source: report})
        functions = report.functions
        if line is not None and peak:
            functions = [each for each in functions if each.line <= line][-1:]
        elif not peak:
            functions = [each for each in functions if line and each.peak_line == line]
            explanation.groups = (
                by_cause(report.findings) if line is None else [[each] for each in _at(analyses, report, source, line)]
            )
        explanation.peaks = sorted(filter(has_peak, functions), key=lambda each: -each.peak_bytes)
    return explanation


def _at(analyses: list[Analysis], report: FileReport, source: Source, line: int) -> list[Finding]:
    on_line = ((each, _operations_at(each.program, source, line)) for each in analyses)
    analysis, operations = max(on_line, key=lambda pair: len(pair[1]))
    spans = {
        *map(analysis.places.span, operations),
        *(analysis.places.span(use) for op in operations for use in op.operands),
    }

    def involved(finding: Finding, roles: tuple[str, ...]) -> bool:
        return any(label.role in roles and (label.span in spans or label.span.line == line) for label in finding.labels)

    found = [each for each in report.findings if each.span in spans or involved(each, ("write", "operand"))]
    found += [
        replace(each, severity="note", notes=(*each.notes, "a `// whycopy: allow` comment accepts this"))
        for each in report.allowed
        if each.span in spans or involved(each, ("write", "operand"))
    ]
    found += in_place_findings(analysis.decisions, analysis.places, operations)
    found += identical_view_findings(analysis.tables, analysis.places, operations)
    found.sort(key=lambda each: (each.severity == "note", each.code == "fold-available"))
    # A line that writes nothing may still be why another write is out of place.
    return found or [each for each in report.findings if involved(each, ("read", "definition", "source", "loop"))]


def _operations_at(program: Program, source: Source, line: int) -> list[Operation]:
    """The operations that have some of their own text, outside their regions, on the line."""
    start, end = source.line_span(line)
    return [
        op
        for op in program.operations
        if op.start <= end
        and start < op.end
        and not any(region.start < start and end < region.end for region in op.regions)
    ]
