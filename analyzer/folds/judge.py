"""Asks the rules about the folds that a program has candidates for."""

from collections.abc import Iterable, Sequence

from whycopy.datalog.engines import Table
from whycopy.datalog.tables import Tables
from whycopy.facts.solver import Solver
from whycopy.folds import all_folds
from whycopy.folds.base import Fold
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions


def possible_in(program: Program, folds: Iterable[Fold]) -> list[Fold]:
    return [fold for fold in folds if fold.may_apply(program)]


def promising(decisions: Decisions, folds: Iterable[Fold]) -> list[Fold]:
    """`possible_in`, less the folds that have nothing to gain under these decisions."""
    return [fold for fold in possible_in(decisions.program, folds) if not fold.may_pay or fold.may_pay(decisions)]


def judge(solver: Solver, folds: Sequence[Fold], outputs: Sequence[str], **given: Table) -> Tables:
    """`outputs`, with the rules of `folds` and of no other fold."""
    narrowed = solver.without({fold.rule_file for fold in all_folds().values()} - {fold.rule_file for fold in folds})
    for fold in folds:
        given |= fold.answers(narrowed) if fold.answers else {}
    return narrowed.solve(list(dict.fromkeys(outputs)), **given)
