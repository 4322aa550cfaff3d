"""Any relations, built in or the user's, for one file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from whycopy.analysis.analyze import Analysis, parse_into
from whycopy.analysis.asking import REPORTED, ask
from whycopy.base.findings import FileReport, Problem
from whycopy.base.options import Options
from whycopy.datalog.rules import RuleError, Rules, did_you_mean
from whycopy.datalog.tables import Tables
from whycopy.datalog.vocabulary import rule_set
from whycopy.facts.solver import Solver
from whycopy.frontend.ir import Chunk
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.oneshot.decisions import FACTS, decide
from whycopy.reports.tables import Cell, Thing, readable_rows


@dataclass
class Answer:
    rows: dict[str, list[list[Cell]]]
    """For each relation, in the order of the text."""
    problems: list[Problem]
    op_names: list[str] = field(default_factory=list)


def wanted_relations(rules: Rules, chosen: Sequence[str], program: Path) -> tuple[str, ...]:
    """Those `chosen`, or else the outputs of the query `program`, or else the findings that it adds."""
    names = tuple(dict.fromkeys(map(rules.named, chosen) if chosen else rules.outputs))
    if not names and not rules.user_codes:
        raise RuleError(f"{program} has no `.output`; add one for the relation to print, or pass --relation")
    for name in (name for name in names if name not in rules.relations):
        raise RuleError(f"neither {program} nor whycopy declares `{name}`{did_you_mean(name, rules.relations)}")
    return names or ("user_finding",)


def evaluate(chunks: Sequence[Chunk], relations: Sequence[str], options: Options) -> tuple[Program, Tables]:
    """Makes only as much of the analysis as `relations` rest on."""
    names = {relation.name for relation in rule_set(options).needed_for(relations)}
    if names & REPORTED:
        analysis = Analysis(chunks, options)
        solver, given = analysis.decisions.solver, analysis.facts
    else:
        solver = Solver(Program(chunks), options)
        given = decide(solver).facts if names & FACTS else {}
    return solver.program, ask(solver, relations, **given)


def answer(source: Source, relations: Sequence[str], options: Options) -> Answer:
    report = FileReport(path=source.path)
    if not (chunks := parse_into(source, report, options)) and report.problems:
        return Answer({name: [] for name in relations}, report.problems)
    found = answer_chunks(chunks, relations, options)
    found.problems = report.problems
    return found


def answer_chunks(chunks: Sequence[Chunk], relations: Sequence[str], options: Options) -> Answer:
    program, tables = evaluate(chunks, relations, options)
    declared = rule_set(options).relations
    rows = {name: sorted(readable_rows(declared[name], tables[name], program), key=_places) for name in relations}
    return Answer(rows, [], program.operation_names)


def _places(row: list[Cell]) -> list[Thing]:
    return [cell for cell in row if isinstance(cell, Thing)]
