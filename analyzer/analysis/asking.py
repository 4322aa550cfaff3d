"""Evaluates relations that a user asks for, with every fact that they may rest on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from whycopy.base.findings import Finding
from whycopy.costs.footprint import Ledgers
from whycopy.datalog.engines import Table
from whycopy.datalog.rules import LARGEST_NUMBER
from whycopy.datalog.tables import Tables
from whycopy.facts.solver import Solver
from whycopy.folds import all_folds
from whycopy.folds.judge import judge, possible_in

REPORTED = frozenset({"finding", "live_range", "peak_bytes"})
"""The facts that only a whole analysis gives."""


def reported_facts(findings: Iterable[tuple[int, Finding]], ledgers: Ledgers) -> dict[str, Table]:
    functions = ledgers.functions
    return {
        "finding": sorted({(finding.code, subject) for subject, finding in findings}),
        "live_range": [
            (site, live.first, live.last) for ledger in functions.values() for site, live in ledger.lifetimes.items()
        ],
        "peak_bytes": [(op.id, min(ledger.peak_bytes, LARGEST_NUMBER)) for op, ledger in functions.items()],
    }


def ask(solver: Solver, relations: Sequence[str], **given: Table) -> Tables:
    about_folds = any(relation.file.startswith("folds/") for relation in solver.rules.needed_for(relations))
    folds = possible_in(solver.program, all_folds().values()) if about_folds else []
    return judge(solver, folds, relations, asked_by_user=[()], **given)
