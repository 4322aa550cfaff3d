"""One line for each finding, and a summary."""

from collections import Counter
from collections.abc import Iterator, Sequence

from whycopy.base import wording
from whycopy.base.findings import FileReport
from whycopy.base.paths import quoted
from whycopy.reports.shares import Share, summarize
from whycopy.reports.summary import cause_lines, function_lines, summary
from whycopy.reports.tables import table_lines
from whycopy.reports.terminal import paint, printable
from whycopy.reports.unknown_ops import unknown_op_lines

_MOST_ROWS = 10


def text_lines(reports: Sequence[FileReport], colour: bool = False, remark: str = "") -> Iterator[str]:
    for report in reports:
        for finding in (finding for finding in report.findings if not finding.in_baseline):
            kind = paint(f"{finding.severity}[{finding.code}]", finding.severity, colour)
            message = finding.message + f" (from {finding.origin})" * bool(finding.origin)
            yield f"{quoted(report.path)}:{finding.line}:{finding.column}: {kind}: {printable(message)}"
    # With a baseline, the news is all that the reader is after.
    if not any(finding.in_baseline for report in reports for finding in report.findings):
        if overview := [*cause_lines(reports), *(function_lines(reports) if len(reports) == 1 else ())]:
            yield from ("", *map(printable, overview))
        yield from unknown_op_lines(reports)
        if len(reports) > 1 and (tables := list(_tables(reports))):
            yield from ("", *tables)
    yield paint(last_line(reports, remark), "strong", colour)


def summary_lines(reports: Sequence[FileReport], colour: bool = False, remark: str = "") -> Iterator[str]:
    yield from _tables(reports)
    yield from _free_findings(reports)
    yield paint(last_line(reports, remark), "strong", colour)


def last_line(reports: Sequence[FileReport], remark: str) -> str:
    failed = sum(report.status != "ok" for report in reports)
    files = wording.counted(len(reports), "file") + (f" ({failed:,} could not be analyzed in full)" if failed else "")
    known = sum(bool(finding.in_baseline) for report in reports for finding in report.findings)
    in_baseline = f"; {wording.counted(known, 'finding')} in the baseline" if known else ""
    return printable(f"{files}: {summary(reports)}{in_baseline}{remark and f'; {remark}'}")


def _tables(reports: Sequence[FileReport]) -> Iterator[str]:
    found = summarize(reports)
    titled = {"cause": found.by_cause, "op": found.by_op, "file": found.by_file, "fold that helps": found.by_fold}
    for title, shares in titled.items():
        if shares:
            rows = [
                _row(quoted(share.name) if title == "file" else share.name, [share]) for share in shares[:_MOST_ROWS]
            ]
            rows += [_row(f"and {len(rest):,} more", rest)] if (rest := shares[_MOST_ROWS:]) else []
            yield from table_lines(["copied", "copies", "allocations", f"by {title}"], rows, right=range(3))
            yield ""


def _free_findings(reports: Sequence[FileReport]) -> Iterator[str]:
    """Those that no table of costs shows, such as most errors and all of the user's own."""
    kinds = Counter((each.severity, each.code) for report in reports for each in report.findings if not each.cost)
    if kinds:
        rows = [[f"{count:,}", f"{severity}[{code}]"] for (severity, code), count in kinds.most_common()]
        yield from table_lines(["findings", "without a cost"], rows, right=[0])
        yield ""


def _row(name: str, shares: Sequence[Share]) -> list[str]:
    return [
        wording.size(sum(share.copied_bytes for share in shares)),
        f"{sum(share.copies for share in shares):,}",
        f"{sum(share.allocations for share in shares):,}",
        name,
    ]
