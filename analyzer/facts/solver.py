"""Questions to the rules about one program."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from typing import Any

from whycopy.base.options import Options
from whycopy.base.timings import phase
from whycopy.datalog.engines import Table, select_engine
from whycopy.datalog.rules import Rules
from whycopy.datalog.tables import Tables
from whycopy.datalog.vocabulary import rule_set
from whycopy.facts import LOWERINGS, lower, roles
from whycopy.facts.option_facts import common_pass_options, option_facts
from whycopy.frontend.program import Program


class Solver:
    def __init__(self, program: Program, options: Options, rules: Rules | None = None) -> None:
        self.program = program
        self.options = options
        self.rules = rules or rule_set(options)
        self._engine = select_engine(options.engine)
        self.pass_options = common_pass_options(program, options)
        self._facts = option_facts(program, options, self.pass_options)
        self._overrides: dict[str, Table] = {}
        if any(self.rules.relations[name].clauses for name in roles.DESCRIBED_BY):
            program.derived(roles.Roles).learn(self.solve(roles.RELATIONS))

    def unfiltered(self) -> Solver:
        """A solver in which operations keep their models, whatever `dialect-filter` hides from the pass."""
        return self.assuming(dialect_filter=[]) if self.pass_options.dialect_filter else self

    def assuming(self, **facts: Table) -> Solver:
        """A solver that has these rows for these input relations, in every run."""
        changed = copy(self)
        changed._overrides = self._overrides | facts
        return changed

    def without(self, files: Collection[str]) -> Solver:
        """A solver over the same facts that leaves out the rules in these files."""
        narrowed = copy(self)
        narrowed.rules = self.rules.without(files)
        return narrowed

    def solve(self, outputs: Sequence[str], **given: Iterable[tuple[Any, ...]]) -> Tables:
        """The sorted rows of `outputs`, from the program's facts and those `given`. Sorting makes all engines agree."""
        for relation in self.rules.needed_for(outputs):
            if relation.name in LOWERINGS and relation.name not in self._facts:
                with phase("facts"):
                    self._facts[relation.name] = lower(self.program, relation.name)
        facts = self._facts | self._overrides | {name: list(rows) for name, rows in given.items()}
        with phase("engine"):
            solved = self._engine.solve(self.rules, facts, outputs) if outputs else {}
            return Tables(self.rules, {name: sorted(rows) for name, rows in solved.items()})

    def empty(self, outputs: Sequence[str]) -> Tables:
        """For relations that are known to have no rows, without a run of the rules."""
        return Tables(self.rules, {name: [] for name in outputs})
