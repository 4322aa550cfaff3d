"""One line for each finding, and a summary."""

from collections.abc import Iterator, Sequence

from whycopy import wording
from whycopy.findings import FileReport
from whycopy.reports.summary import cause_lines, function_lines, summary
from whycopy.reports.terminal import paint, printable


def text_lines(reports: Sequence[FileReport], colour: bool = False) -> Iterator[str]:
    for report in reports:
        for finding in report.findings:
            kind = paint(f"{finding.severity}[{finding.code}]", finding.severity, colour)
            yield f"{printable(report.path)}:{finding.line}:{finding.column}: {kind}: {printable(finding.message)}"
    if overview := [*cause_lines(reports), *function_lines(reports)]:
        yield from ("", *map(printable, overview))
    failed = sum(report.status != "ok" for report in reports)
    files = wording.counted(len(reports), "file") + (f" ({failed:,} could not be analyzed in full)" if failed else "")
    yield paint(f"{files}: {summary(reports)}", "strong", colour)
