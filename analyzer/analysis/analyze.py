"""From sources to reports, with many files in each run of the rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from whycopy.analysis.asking import ask, reported_facts
from whycopy.base.findings import Decision, FileReport, Finding, Problem
from whycopy.base.options import Options
from whycopy.base.timings import phase
from whycopy.costs import footprint
from whycopy.datalog.engines import Table
from whycopy.datalog.tables import Tables
from whycopy.datalog.vocabulary import rule_set
from whycopy.diagnosis import (
    advice,
    broken_promises,
    buffers,
    conflicts,
    donations,
    failures,
    graph_regions,
    hidden_work,
    implicit,
    prices,
    soundness,
    undefined_reads,
    unknown,
    user_findings,
    yields,
)
from whycopy.diagnosis.allowed import AllowMarks
from whycopy.diagnosis.available_folds import FOLD_RELATIONS, solve_with_folds, with_folds
from whycopy.diagnosis.paths import AliasForest
from whycopy.facts.option_facts import pass_options_of
from whycopy.facts.places import Places
from whycopy.facts.solver import Solver
from whycopy.frontend.ir import Chunk
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import InputError, Source
from whycopy.oneshot import audit
from whycopy.oneshot.decisions import Decisions, decide

# Enough text to hide an engine's start, and little enough to keep memory flat.
_BATCH_CHARACTERS = 1 << 20
_TRIGGERS = [failures.TRIGGER, footprint.TRIGGER, audit.TRIGGER, undefined_reads.TRIGGER]
_AFTER_DECISIONS = [
    *failures.RELATIONS,
    *footprint.RELATIONS,
    *buffers.RELATIONS,
    *hidden_work.RELATIONS,
    *implicit.RELATIONS,
    *yields.RELATIONS,
]


class Analysis:
    """The decisions and findings of some chunks."""

    def __init__(self, chunks: Sequence[Chunk], options: Options) -> None:
        with phase("facts"):
            self.program = Program(chunks)
        self.places = Places(self.program)
        self.decisions = decide(
            Solver(self.program, options),
            [*conflicts.RELATIONS, *prices.RELATIONS, *unknown.RELATIONS, *graph_regions.RELATIONS, *_TRIGGERS],
        )
        wanted = _AFTER_DECISIONS if footprint.may_cost(self.decisions) or failures.may_fail(self.decisions) else []
        wanted = wanted or hidden_work.RELATIONS * hidden_work.may_occur(self.program)
        self.tables = self.decisions.solver.empty([*_AFTER_DECISIONS, *FOLD_RELATIONS])
        audited = audit.audit(self.decisions, conflicts.RELATIONS)
        self.tables.update(solve_with_folds(self.decisions, wanted))
        marks = AllowMarks(self.places)
        self.findings = marks.sift(_diagnose(self.decisions, self.tables, self.places, audited))
        self.footprints = buffers.Buffers(self.decisions, self.tables, self.places, self.findings).footprints()
        self._own_findings = list(self.findings)
        solver = self.decisions.solver
        if codes := solver.rules.user_codes:
            asked = ask(solver, user_findings.RELATIONS, **self.facts)
            self.findings += marks.sift(list(user_findings.user_findings(asked, self.places)))
        self.findings += marks.unused(codes, self.findings)
        self.allowed = marks.allowed

    @property
    def facts(self) -> dict[str, Table]:
        """What users' rules can ask about the outcome. Their own findings are no part of it."""
        ledgers = footprint.Ledgers(self.decisions, self.tables, self.places)
        return self.decisions.facts | reported_facts(self._own_findings, ledgers)

    def add_to(self, reports: dict[Source, FileReport]) -> None:
        out_of_place = self.decisions.replay.out_of_place
        for op in dict.fromkeys(use.op for use in self.program.tensor_uses):
            source = self.places.source(op)
            bits = tuple(use.id not in out_of_place if use.value.type.kind == "tensor" else None for use in op.operands)
            reports[source].operations.append(Decision(op.written_name, *source.position(op.name_start), bits))
        for entity, finding in self.findings:
            reports[self.program.chunk_of(entity).source].findings.append(finding)
        for entity, finding in self.allowed:
            reports[self.program.chunk_of(entity).source].allowed.append(finding)
        for op in self.program.operations if self.decisions.solver.options.rules else ():
            if op.name not in (names := reports[self.places.source(op)].op_names):
                names.append(op.name)
        for function, found in self.footprints.items():
            reports[self.places.source(function)].functions.append(found)
        for report in reports.values():
            put_in_order(report)


def put_in_order(report: FileReport) -> None:
    report.functions.sort(key=lambda function: function.line)
    report.operations.sort(key=lambda op: (op.line, op.column))
    for findings in (report.findings, report.allowed):
        findings.sort(key=lambda finding: (finding.span, finding.code))
    report.op_names = sorted(set(report.op_names))


def _diagnose(
    decisions: Decisions, tables: Tables, places: Places, audited: audit.Audit | None
) -> list[tuple[int, Finding]]:
    """Every finding, with the id of the thing that it is about."""
    replay = decisions.replay
    costs = prices.Costs(decisions, places)
    stories = conflicts.Conflicts(decisions, places, costs, AliasForest(decisions))
    refusals = {use: stories.out_of_place(conflict) for use, conflict in sorted(replay.out_of_place.items())}
    found = [*refusals.items(), *((conflict.use, stories.unavoidable(conflict)) for conflict in replay.unavoidable)]
    found += [
        (op, replace(finding, help=advice.for_unknown_op(finding.op, finding.help)))
        for op, finding in unknown.unknown_findings(decisions, places)
    ]
    found += failures.failure_findings(tables, places)
    found += implicit.ImplicitCopies(tables, places, costs, refusals).findings()
    found += yields.yield_findings(decisions, tables, places, costs, refusals)
    found += broken_promises.broken_promises(decisions, places)
    found += undefined_reads.undefined_reads(decisions, places)
    found += graph_regions.graph_findings(decisions, places, refusals)
    found += donations.misplaced_results(decisions, places, costs)
    if audited:
        found += soundness.soundness_findings(decisions, audited, places, costs, refusals)
    return [*with_folds(found, tables, places), *hidden_work.hidden_work(tables, places, costs)]


def parse_into(source: Source, report: FileReport, options: Options) -> list[Chunk]:
    with phase("parse"):
        chunks, errors = parse(source, split=options.split_input_file)
    readable = []
    for chunk in chunks:
        try:
            pass_options_of(chunk, options)
            readable.append(chunk)
        except InputError as error:
            errors.append(error)
    report.problems += [Problem(error.line, error.column, error.cause) for error in errors]
    return readable


def runs_of(chunks: Sequence[Chunk], options: Options, *, whole: bool = True) -> list[list[Chunk]]:
    """The chunks that can share a run of the rules: the dumps of a log may differ in the options of the pass."""
    runs = defaultdict(list)
    for chunk in chunks:
        # Calls may take a second round, which the other chunks need not share unless the file must stay `whole`.
        has_calls = not whole and chunk.source.text.find("call", chunk.body.start, chunk.body.end) >= 0
        runs[pass_options_of(chunk, options), has_calls].append(chunk)
    return list(runs.values())


def analyze_sources(sources: Iterable[Source], options: Options) -> Iterator[FileReport]:
    """One report for each source, in order."""
    return (report for report, _ in reports_and_chunks(sources, options))


def reports_and_chunks(sources: Iterable[Source], options: Options) -> Iterator[tuple[FileReport, list[Chunk]]]:
    # A user's rule may count or compare whatever it is shown, so it is shown one whole file at a time.
    is_alone = rule_set(options).spans_functions
    for batch in ([source] for source in sources) if is_alone else _batches(sources):
        reports = {source: FileReport(path=source.path) for source in batch}
        parsed = [parse_into(source, report, options) for source, report in reports.items()]
        for alike in runs_of([chunk for chunks in parsed for chunk in chunks], options, whole=is_alone):
            Analysis(alike, options).add_to(reports)
        yield from zip(reports.values(), parsed, strict=True)


def _batches(sources: Iterable[Source]) -> Iterator[list[Source]]:
    batch, size = [], 0
    for source in sources:
        batch.append(source)
        size += len(source.text)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
