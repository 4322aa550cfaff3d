"""Any relations, built in or the user's, for one file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from whycopy.analysis.analyze import Analysis, parse_into
from whycopy.base.findings import FileReport, Problem
from whycopy.base.options import Options
from whycopy.datalog.engines import Table
from whycopy.datalog.tables import Tables
from whycopy.datalog.vocabulary import rule_set
from whycopy.facts.solver import Solver
from whycopy.folds import all_folds
from whycopy.folds.judge import judge, possible_in
from whycopy.frontend.ir import Chunk
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.oneshot.decisions import decide
from whycopy.reports.tables import Cell, Thing, readable_rows


@dataclass
class Answer:
    rows: dict[str, list[list[Cell]]]
    """For each relation, in the order of the text."""
    problems: list[Problem]


def finding_facts(analysis: Analysis) -> Table:
    return sorted({(finding.code, subject) for subject, finding in analysis.findings})


def evaluate(chunks: Sequence[Chunk], relations: Sequence[str], options: Options) -> tuple[Program, Tables]:
    """Makes only as much of the analysis as `relations` rest on."""
    needed = rule_set(options).needed_for(relations)
    names = {relation.name for relation in needed}
    if "finding" in names:
        analysis = Analysis(chunks, options)
        solver, given = analysis.decisions.solver, analysis.decisions.facts | {"finding": finding_facts(analysis)}
    else:
        solver = Solver(Program(chunks), options)
        given = decide(solver).facts if names & {"out_of_place", "proven_exempt"} else {}
    about_folds = any(relation.file.startswith("folds/") for relation in needed)
    folds = possible_in(solver.program, all_folds().values()) if about_folds else []
    return solver.program, judge(solver, folds, relations, **given)


def answer(source: Source, relations: Sequence[str], options: Options) -> Answer:
    report = FileReport(path=source.path)
    if not (chunks := parse_into(source, report, options)) and report.problems:
        return Answer({name: [] for name in relations}, report.problems)
    program, tables = evaluate(chunks, relations, options)
    declared = rule_set(options).relations
    rows = {name: sorted(readable_rows(declared[name], table, program), key=_places) for name, table in tables.items()}
    return Answer(rows, report.problems)


def _places(row: list[Cell]) -> list[Thing]:
    return [cell for cell in row if isinstance(cell, Thing)]
