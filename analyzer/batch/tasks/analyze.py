"""What `analyze` does with each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from whycopy.base.findings import FileReport
from whycopy.base.previews import Preview
from whycopy.batch.base import Task
from whycopy.batch.result_cache import task_digest
from whycopy.frontend.source import Source


@dataclass
class Analyzed:
    report: FileReport
    previews: list[Preview] = field(default_factory=list)


@dataclass(frozen=True)
class Analyze(Task[Analyzed]):
    with_previews: bool = False
    with_folded: bool = False
    reuses_functions: bool = False
    result_type = Analyzed

    @property
    def shares_work(self) -> bool:
        return True

    def run(self, sources: Sequence[Source]) -> list[Analyzed]:
        # A run that finds every result in the cache, or leaves the work to other processes, never imports the analysis.
        from whycopy.analysis.analyze import analyze_sources

        if self.reuses_functions:
            from whycopy.analysis.reuse import analyze_changes

            reports = analyze_changes(sources, self.options, task_digest(Analyze(self.options)))
        else:
            reports = analyze_sources(sources, self.options)
        if not (self.with_previews or self.with_folded):
            return [Analyzed(report) for report in reports]
        from whycopy.analysis.previews import Previews

        results = []
        for source, report in zip(sources, reports, strict=True):
            previews = Previews(source, report, self.options)
            each = previews.of_each_fold() if self.with_previews else []
            results.append(Analyzed(report, each + (previews.of_all_folds() if self.with_folded else [])))
        return results

    def with_cache(self) -> Analyze:
        return replace(self, reuses_functions=True)
