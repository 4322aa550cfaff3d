"""Evaluates relations that a user asks for, with every fact that they may rest on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from whycopy.base.findings import Finding, Footprint
from whycopy.datalog.engines import Table
from whycopy.datalog.rules import LARGEST_NUMBER
from whycopy.datalog.tables import Tables
from whycopy.facts.solver import Solver
from whycopy.folds import all_folds
from whycopy.folds.judge import judge, possible_in
from whycopy.frontend.ir import Operation

REPORTED = frozenset({"finding", "peak_bytes"})
"""The facts that only a whole analysis gives."""


def reported_facts(
    findings: Iterable[tuple[int, Finding]], footprints: Mapping[Operation, Footprint]
) -> dict[str, Table]:
    return {
        "finding": sorted({(finding.code, subject) for subject, finding in findings}),
        "peak_bytes": [(op.id, min(each.peak_bytes, LARGEST_NUMBER)) for op, each in footprints.items()],
    }


def ask(solver: Solver, relations: Sequence[str], **given: Table) -> Tables:
    about_folds = any(relation.file.startswith("folds/") for relation in solver.rules.needed_for(relations))
    folds = possible_in(solver.program, all_folds().values()) if about_folds else []
    return judge(solver, folds, relations, asked_by_user=[()], **given)
