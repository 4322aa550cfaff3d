"""Which operations are functions and loops. Reports and costs need that of taught operations too."""

from __future__ import annotations

from whycopy.datalog.tables import Tables
from whycopy.frontend.ir import Operation
from whycopy.frontend.program import Program

RELATIONS = ["taught_function", "taught_runs"]
DESCRIBED_BY = ("op_is_function", "op_runs_once", "op_repeats", "op_runs_in_parallel")


class Roles:
    """`program.derived(Roles)` is the one of a program. Its `Solver` adds what the user's rules say."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.functions = set(program.named(*(name for name in program.operation_names if name.endswith(".func"))))
        self.taught_loops: set[Operation] = set()
        self.taught_wrappers: set[Operation] = set()
        """Those that run their regions once."""

    def learn(self, tables: Tables) -> None:
        self.functions |= {self._program.operation(row.function) for row in tables.taught_function}
        for row in tables.taught_runs:
            (self.taught_wrappers if row.runs == "once" else self.taught_loops).add(self._program.operation(row.op))
