"""Where the copies of many files are: the costs of their findings, summed by cause, operation, file and fold."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from whycopy.base.findings import FileReport, Finding


@dataclass
class Share:
    """Bytes are for one call of each function, and count only what is static."""

    name: str
    findings: int = 0
    copies: int = 0
    copied_bytes: int = 0
    allocations: int = 0
    allocated_bytes: int = 0


@dataclass
class CorpusSummary:
    """Each list has the most copied bytes first."""

    by_cause: list[Share]
    by_op: list[Share]
    by_file: list[Share]
    by_fold: list[Share]
    """The findings that each fold's rules say it ends."""


def summarize(reports: Sequence[FileReport]) -> CorpusSummary:
    costly = [(report.path, finding) for report in reports for finding in report.findings if finding.cost]

    def shares(name_of: Callable[[str, Finding], str]) -> list[Share]:
        found: dict[str, Share] = {}
        for path, finding in costly:
            if (name := name_of(path, finding)) and finding.cost:
                share = found.get(name) or found.setdefault(name, Share(name))
                share.findings += 1
                share.copies += finding.cost.copies
                share.copied_bytes += finding.cost.copied_bytes
                share.allocations += finding.cost.allocations
                share.allocated_bytes += finding.cost.allocated_bytes
        return sorted(found.values(), key=lambda each: (-each.copied_bytes, -each.copies, -each.allocations, each.name))

    return CorpusSummary(
        by_cause=shares(lambda _, finding: finding.code),
        by_op=shares(lambda _, finding: finding.op),
        by_file=shares(lambda path, _: path),
        by_fold=shares(lambda _, finding: finding.fold),
    )
