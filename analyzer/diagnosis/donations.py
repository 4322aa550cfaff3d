"""Findings for results that do not lie in the argument that was donated for them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from whycopy.base.findings import Finding
from whycopy.diagnosis.prices import Costs, price
from whycopy.facts.places import Places
from whycopy.folds import all_folds
from whycopy.folds.judge import judge
from whycopy.folds.verdicts import reason_labels
from whycopy.oneshot.decisions import Decisions


def misplaced_results(decisions: Decisions, places: Places, costs: Costs) -> Iterator[tuple[int, Finding]]:
    """Each with the id of the returned operand."""
    program, fold = decisions.program, all_folds()["donation"]
    if not fold.may_apply(program):
        return
    tables = judge(decisions.solver, [fold], ["misplaced_result", "refused"], **decisions.facts)
    reasons = defaultdict(list)
    for _, site, why, witness in tables.refused:
        reasons[site].append((why, witness))
    for row in tables.misplaced_result:
        use, argument = program.use(row.use), program.value(row.argument)
        cost = price(costs.of_buffer(argument, use.op, allocations=0, copies=1))
        obstacles = reason_labels(fold, reasons[use.id], places)
        because = obstacles[0].text.partition(": ")[2] if obstacles else "its write is aimed at another buffer"
        message = f"result {use.index} does not lie in the donated `{argument.name}`, which costs the caller {cost}"
        labels = (
            places.label("operand", use, "returned in another buffer"),
            places.label("source", argument, "donated for it"),
            *obstacles,
        )
        notes = (f"why: {because}",)
        yield use.id, places.finding("misplaced-result", "warning", use.op, message, labels=labels, notes=notes)
