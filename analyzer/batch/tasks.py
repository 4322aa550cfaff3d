"""What `analyze`, `fold` and `query` do with each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from whycopy import folds
from whycopy.analysis.analyze import analyze_sources
from whycopy.analysis.previews import previews
from whycopy.analysis.query import Answer, answer
from whycopy.base.findings import FileReport, Finding, Footprint
from whycopy.base.previews import Preview
from whycopy.batch.base import Task
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldError, FoldResult
from whycopy.frontend.source import InputError, Source


@dataclass
class Analyzed:
    report: FileReport
    previews: list[Preview] = field(default_factory=list)


@dataclass(frozen=True)
class Analyze(Task[Analyzed]):
    with_previews: bool = False
    result_type = Analyzed
    shares_work = True

    def run(self, sources: Sequence[Source]) -> list[Analyzed]:
        return [
            Analyzed(report, previews(source, report, self.options) if self.with_previews else [])
            for source, report in zip(sources, analyze_sources(sources, self.options), strict=True)
        ]


@dataclass
class Folded:
    """A `FoldResult` without the input, which the receiver has."""

    text: str | None
    applied: list[Finding]
    refused: list[Finding]
    before: list[Footprint]
    after: list[Footprint]

    def of(self, source: Source) -> FoldResult:
        return FoldResult(**{**vars(self), "text": source.text if self.text is None else self.text}, source=source)


@dataclass(frozen=True)
class Fold(Task[Folded]):
    names: tuple[str, ...]
    result_type = Folded

    def run(self, sources: Sequence[Source]) -> list[Folded]:
        chosen = [folds.all_folds()[name] for name in self.names]
        results = []
        for source in sources:
            try:
                done = fold_guarded(source, chosen, self.options)
            except FoldError as error:
                raise InputError(source, 0, f"{error.cause}. The file is left as it was") from error
            text = done.text if done.changed else None
            results.append(Folded(text, done.applied, done.refused, done.before, done.after))
        return results


@dataclass(frozen=True)
class Query(Task[Answer]):
    relations: tuple[str, ...]
    result_type = Answer

    def run(self, sources: Sequence[Source]) -> list[Answer]:
        return [answer(source, self.relations, self.options) for source in sources]
