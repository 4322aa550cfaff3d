"""What the commands do with each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from whycopy import folds
from whycopy.analysis.analyze import analyze_sources, parse_into
from whycopy.analysis.explain import explain_source
from whycopy.analysis.folded import folded
from whycopy.analysis.history import History, history
from whycopy.analysis.joint_folding import can_join, fold_jointly
from whycopy.analysis.previews import previews
from whycopy.analysis.query import Answer, answer, evaluate
from whycopy.analysis.reuse import analyze_changes
from whycopy.base.findings import FileReport, Finding, Footprint, Problem
from whycopy.base.previews import Preview
from whycopy.batch.base import Failure, Task
from whycopy.batch.result_cache import task_digest
from whycopy.datalog.vocabulary import rule_set
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldError, FoldResult
from whycopy.frontend.parser import parse
from whycopy.frontend.source import InputError, Source
from whycopy.reports.explanation import Explanation
from whycopy.reports.tables import column_names, readable_rows, table_lines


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
        if self.reuses_functions:
            reports = analyze_changes(sources, self.options, task_digest(Analyze(self.options)))
        else:
            reports = analyze_sources(sources, self.options)
        makers = [previews] * self.with_previews + [folded] * self.with_folded
        return [
            Analyzed(report, [each for make in makers for each in make(source, report, self.options)])
            for source, report in zip(sources, reports, strict=True)
        ]

    def with_cache(self) -> Analyze:
        return replace(self, reuses_functions=True)


@dataclass
class Folded:
    """A `FoldResult` without the input, which the receiver has."""

    text: str | None
    applied: list[Finding]
    refused: list[Finding]
    remarks: list[Finding]
    before: list[Footprint]
    after: list[Footprint]
    failure: Failure | None = None

    def of(self, source: Source) -> FoldResult:
        fields = {name: value for name, value in vars(self).items() if name not in ("text", "failure")}
        return FoldResult(source=source, text=source.text if self.text is None else self.text, **fields)


@dataclass(frozen=True)
class Fold(Task[Folded]):
    names: tuple[str, ...]
    named: tuple[str, ...] = ()
    """Those that `--only` names."""
    with_refusals: bool = True
    result_type = Folded

    @property
    def shares_work(self) -> bool:
        return not self.with_refusals

    def run(self, sources: Sequence[Source]) -> list[Folded]:
        how = [folds.all_folds()[name] for name in self.names], self.options, self.named
        results: dict[Source, Folded] = {}
        # A file that does not parse must not fail the others with it.
        for source in sources if len(sources) > 1 else ():
            if errors := parse(source, split=self.options.split_input_file)[1]:
                results[source] = Folded(None, [], [], [], [], [], Failure.of_error(errors[0]))
        joint = [source for source in sources if self.shares_work and source not in results and can_join(source, *how)]
        try:
            if len(joint) > 1:
                results |= {done.source: self._folded(done) for done in fold_jointly(joint, *how)}
            return [results.get(source) or self._folded(fold_guarded(source, *how)) for source in sources]
        except FoldError as error:
            raise InputError(sources[0], 0, f"{error.cause}. The file is left as it was") from error

    def _folded(self, done: FoldResult) -> Folded:
        text, refused = done.text if done.changed else None, done.refused if self.with_refusals else []
        return Folded(text, done.applied, refused, done.remarks, done.before, done.after)


@dataclass(frozen=True)
class Query(Task[Answer]):
    relations: tuple[str, ...]
    result_type = Answer

    def run(self, sources: Sequence[Source]) -> list[Answer]:
        return [answer(source, self.relations, self.options) for source in sources]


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


@dataclass(frozen=True)
class Trace(Task[History]):
    """Of a compiler's log."""

    input_text: str | None
    result_type = History

    def run(self, sources: Sequence[Source]) -> list[History]:
        return [history(source, self.input_text, self.options) for source in sources]


@dataclass
class Listed:
    texts: dict[str, str]
    """By relation. There are none if no chunk parses."""
    problems: list[Problem]


@dataclass(frozen=True)
class Facts(Task[Listed]):
    relations: tuple[str, ...]
    as_fact_files: bool
    with_empty_tables: bool
    result_type = Listed

    def run(self, sources: Sequence[Source]) -> list[Listed]:
        return [self._listed(source) for source in sources]

    def _listed(self, source: Source) -> Listed:
        from whycopy.datalog.souffle import format_facts

        report = FileReport(path=source.path)
        if not (chunks := parse_into(source, report, self.options)):
            return Listed({}, report.problems)
        program, tables = evaluate(chunks, list(self.relations), self.options)
        texts = {}
        for name, rows in tables.items():
            relation = rule_set(self.options).relations[name]
            if self.as_fact_files:
                texts[name] = format_facts(rows)
            elif (rows or self.with_empty_tables) and (header := column_names(relation)):
                texts[name] = "\n".join(table_lines(header, readable_rows(relation, rows, program)))
            elif rows or self.with_empty_tables:
                texts[name] = str(bool(rows)).lower()
        return Listed(texts, report.problems)
