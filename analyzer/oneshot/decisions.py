"""From a program to its in-place decisions."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from whycopy.base.options import Model
from whycopy.base.timings import phase
from whycopy.datalog.engines import Table
from whycopy.datalog.tables import Tables
from whycopy.facts.solver import Solver
from whycopy.frontend.facts.calls import callees
from whycopy.frontend.program import Program
from whycopy.oneshot import buffer_types, order, overlaps, replay

FACTS = {"out_of_place", "proven_exempt", "unavoidable_conflict", "copied_for_layout", "buffer_type_failure"}
"""The relations that the decisions give to later runs of the rules."""


@dataclass
class Decisions:
    solver: Solver
    replay: replay.Replay
    tables: Tables
    apart: Table = field(default_factory=list)
    miscompiles: set[int] | None = None
    """The writes that are `unsafe-in-place`, once an audit has run."""

    @property
    def program(self) -> Program:
        return self.solver.program

    @cached_property
    def facts(self) -> dict[str, Table]:
        """The rows of `FACTS`, to which an audit adds its own."""
        decided: dict[str, Table] = {
            "out_of_place": [(use,) for use in self.replay.out_of_place],
            "proven_exempt": self.apart,
            "unavoidable_conflict": [(conflict.use,) for conflict in self.replay.unavoidable],
        }

        def copied_yields() -> set[int]:
            return {row.yield_ for row in self.solver.solve(["copied_yield"], **decided).copied_yield}

        types = buffer_types.BufferTypes(self.solver, self.tables, self.replay.out_of_place, copied_yields)
        return decided | types.facts()

    def solve(self, outputs: Sequence[str], **given: Table) -> Tables:
        """Relations that depend on the decisions."""
        return self.solver.solve(outputs, **self.facts, **given)


def decide(solver: Solver, also: Sequence[str] = ()) -> Decisions:
    """Decide all functions at once, and keep the relations `also` from the same run of the rules."""
    if solver.options.model != Model.PRECISE:
        return _decide(solver, also, [])
    # Slices are compared only where something conflicts without that.
    rough = _decide(solver, [*also, *overlaps.RELATIONS], [])
    conflicts = [*rough.replay.out_of_place.values(), *rough.replay.unavoidable]
    apart = overlaps.apart_pairs(solver.program, rough.tables, rough.replay.hazards, [each.write for each in conflicts])
    return _decide(solver, also, apart.pairs) if apart.pairs else rough


def _decide(solver: Solver, also: Sequence[str], apart: Table) -> Decisions:
    """A call's behaviour depends on the decisions in its callee. The first round assumes that all of those are in
    place, and each further round assumes the outcome of the last. Every round settles at least one more level of the
    call graph, and in practice two settle all.
    """
    program, heuristic = solver.program, solver.pass_options.heuristic
    wanted = list(
        dict.fromkeys([*replay.RELATIONS, *buffer_types.RELATIONS, *order.RELATIONS.get(heuristic, ()), *also])
    )
    called = (
        {callee for _, callee in program.derived(callees).values()}
        if solver.pass_options.function_boundaries
        else set()
    )
    assumed: set[int] = set()
    while True:
        tables = solver.solve(wanted, out_of_place=[(use,) for use in sorted(assumed)], proven_exempt=apart)
        with phase("replay"):
            outcome = replay.Replay(program, tables, order.decision_order(program, heuristic, tables))
        refused = sorted(outcome.out_of_place)
        in_callees = {
            use for op in called for use in refused[bisect_left(refused, op.id) : bisect_left(refused, op.last + 1)]
        }
        if in_callees == assumed:
            return Decisions(solver, outcome, tables, apart)
        assumed = in_callees
