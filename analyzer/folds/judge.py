"""Has the folds make their plans, and the kernel judge them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

from whycopy.datalog.engines import Table
from whycopy.datalog.tables import Tables
from whycopy.facts.solver import Solver
from whycopy.folds import all_folds
from whycopy.folds.base import Fold, Remark
from whycopy.folds.plans import dependences
from whycopy.folds.plans.plan import Creation, Fact, Plan, Position
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions


def possible_in(program: Program, folds: Iterable[Fold]) -> list[Fold]:
    return [fold for fold in folds if fold.may_apply(program)]


def promising(decisions: Decisions, folds: Iterable[Fold]) -> list[Fold]:
    """`possible_in`, less the folds that have nothing to gain under these decisions."""
    return [fold for fold in possible_in(decisions.program, folds) if fold.may_pay(decisions)]


def judge(solver: Solver, folds: Sequence[Fold], outputs: Sequence[str], **given: Table) -> Tables:
    """`outputs`, with the rules and the plans of `folds` and of no other fold."""
    hearing = Hearing(solver, folds, given)
    if solver.unfiltered() is solver:
        return hearing.solve(outputs)
    # Safety goes by what operations really do. All else is what the pass makes of them, through its `dialect-filter`.
    of_folds = [name for name in outputs if _rests_on_safety(solver, name)]
    tables = solver.solve([name for name in outputs if name not in of_folds], **given)
    tables.update(hearing.solve(of_folds))
    return tables


def _rests_on_safety(solver: Solver, name: str) -> bool:
    return any(relation.file.startswith(("safety/", "folds/")) for relation in solver.rules.needed_for([name]))


class Hearing:
    """The plans of some folds for one program. Their positions in `plans` are their numbers in the rules."""

    def __init__(self, solver: Solver, folds: Sequence[Fold], given: dict[str, Table]) -> None:
        others = {fold.rule_file for fold in all_folds().values()} - {fold.rule_file for fold in folds}
        self._solver, self._given = solver.unfiltered().without(others), dict(given)
        self.plans: list[Plan] = []
        self.has_candidates = False
        self.remarks: Callable[[Fold], Iterable[Remark]] = lambda _: ()
        if not folds:
            return
        wanted = ["candidate", "promising", *(name for fold in folds for name in fold.relations)]
        found, proposed = self.solve(wanted), list[tuple[int, str, int]]()
        for fold in folds:
            sites = [row.site for row in found.promising if row.fold == fold.name]
            for plan in fold.plans(solver.program, sites, found):
                proposed += [(len(self.plans), fold.name, site) for site in plan.sites]
                self.plans.append(plan)
        self.remarks = lambda fold: fold.remarks(solver.program, found)
        self.has_candidates = bool(found.candidate or proposed)
        self._given |= {"proposed": list(proposed), **plan_facts(self._solver, self.plans, given)}

    def solve(self, outputs: Sequence[str]) -> Tables:
        return self._solver.solve(list(dict.fromkeys(outputs)), **self._given)


def plan_facts(solver: Solver, plans: Sequence[Plan], given: dict[str, Table]) -> dict[str, Table]:
    """All that the kernel needs to know of `plans`: their steps, and the answers to its questions of arithmetic."""
    facts = _tables(_statements(solver.program, plans))
    if "planned_merge" in facts:
        asked = solver.solve(dependences.QUESTIONS, **given, **facts)
        facts |= _tables(dependences.dependence_answers(solver.program, asked))
    return facts


def _statements(program: Program, plans: Sequence[Plan]) -> Iterator[Fact]:
    ids = count(program.size)
    for number, plan in enumerate(plans):
        yield "plan", (number,)
        for order, step in enumerate(plan.steps, 1):
            if isinstance(step, Creation):
                step.id = next(ids)
            yield from step.facts(program, Position(number, order))
    for question in dict.fromkeys(question for plan in plans for question in plan.questions):
        yield from question.answer(program)


def _tables(facts: Iterable[Fact]) -> dict[str, Table]:
    tables: dict[str, Table] = defaultdict(list)
    for relation, row in dict.fromkeys(facts):
        tables[relation].append(row)
    return dict(tables)
