"""What `explain` does with each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from whycopy.analysis.explain import explain_source
from whycopy.base.findings import FileReport
from whycopy.batch.base import Task
from whycopy.frontend.source import Source
from whycopy.reports.explanation import Explanation


@dataclass(frozen=True)
class Explain(Task[Explanation]):
    """The result lacks its source, which the receiver has. It is empty if the file has no such line."""

    line: int | None
    peak: bool = False
    everything: bool = False
    result_type = Explanation

    def run(self, sources: Sequence[Source]) -> list[Explanation]:
        nothing = Source("", "")
        return [
            replace(
                explain_source(source, self.line, self.options, peak=self.peak, everything=self.everything),
                source=nothing,
            )
            if self.line is None or 1 <= self.line <= source.line_count
            else Explanation(source=nothing, report=FileReport(path=source.path))
            for source in sources
        ]
