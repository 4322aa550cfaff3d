"""Soufflé as a subprocess, over fact files in a temporary folder."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from whycopy.datalog.engine import EngineError, Table
from whycopy.datalog.pruning import live_relations
from whycopy.datalog.rules import Relation, Rules

INSTALLATION_PAGE = "https://souffle-lang.github.io/install"
_PLAN = re.compile(r"\.plan\b[\s\d:(),]*\Z")


def format_facts(rows: Table) -> str:
    """The text of a Soufflé fact file."""
    return "".join("\t".join(map(str, row)) + "\n" if row else "()\n" for row in rows)


def _read_rows(text: str, relation: Relation) -> Table:
    if not relation.columns:
        return [()] * text.count("\n")
    readers = [str if column.is_symbol else int for column in relation.columns]
    lines = text.split("\n")[:-1]
    return [tuple(read(cell) for read, cell in zip(readers, line.split("\t"), strict=True)) for line in lines]


def _resting_on_arithmetic(relations: Sequence[Relation]) -> list[Relation]:
    """Those in which a user's rule computes, and all that are derived from them."""
    names: set[str] = set()
    while found := {
        relation.name
        for relation in relations
        if relation.name not in names
        and any(clause.checks_range or not names.isdisjoint(clause.mentions) for clause in relation.clauses)
    }:
        names |= found
    return [relation for relation in relations if relation.name in names]


def _statements(rules: Rules, relations: Sequence[Relation]) -> Iterator[str]:
    """The live rules. Soufflé refuses a plan for an atom that is no longer recursive, so such a plan is left out."""
    live = Rules(rules.types, {relation.name: relation for relation in relations}, [])
    sources = cache(lambda name: {source.name for source in live.needed_for([name])})
    for relation in relations:
        for clause in relation.clauses:
            if plan := _PLAN.search(clause.statement):
                versions = sum(relation.name in sources(name) for name in clause.needs)
                if any(int(version) >= versions for version in re.findall(r"(\d+)\s*:", plan[0])):
                    yield clause.statement[: plan.start()]
                    continue
            yield clause.statement


class Souffle:
    name = "souffle"

    def __init__(self, executable: str) -> None:
        self._executable = executable

    def solve(self, rules: Rules, facts: Mapping[str, Table], outputs: Sequence[str]) -> dict[str, Table]:
        relations = live_relations(rules, facts, outputs)
        if checked := _resting_on_arithmetic(relations):
            return self._solve_in_two_parts(rules, facts, outputs, checked)
        given = [relation.name for relation in relations if facts.get(relation.name)]
        # A statement with `;` may be live in one alternative and still mention the relations of another.
        statements = dict.fromkeys(_statements(rules, relations))
        words = {*outputs, *re.findall(r"\w+", " ".join(statements))}
        program = [
            *rules.types,
            *(each.declaration for name, each in rules.relations.items() if name in words),
            *statements,
        ]
        program += [f".input {name}" for name in given]
        program += [f".output {name}" for name in outputs]
        try:
            with tempfile.TemporaryDirectory(prefix="whycopy-") as name:
                folder = Path(name)
                (folder / "program.dl").write_text("\n".join(program) + "\n", encoding="utf-8")
                for relation in given:
                    (folder / f"{relation}.facts").write_text(format_facts(facts[relation]), encoding="utf-8")
                self._run(folder)
                texts = {output: (folder / f"{output}.csv").read_text(encoding="utf-8") for output in outputs}
            return {output: _read_rows(text, rules.relations[output]) for output, text in texts.items()}
        except (OSError, ValueError) as error:
            raise EngineError(f"Soufflé ({self._executable}) failed: {error}") from error

    def _solve_in_two_parts(
        self, rules: Rules, facts: Mapping[str, Table], outputs: Sequence[str], checked: list[Relation]
    ) -> dict[str, Table]:
        """Soufflé's numbers wrap around in silence, at 32 or 64 bits by its build. The embedded engine checks them."""
        from whycopy.datalog.embedded import Clingo

        later = {relation.name: relation for relation in checked}
        sources = {*outputs, *(name for each in checked for clause in each.clauses for name in clause.mentions)}
        earlier = self.solve(rules, facts, sorted(sources - later.keys())) if sources - later.keys() else {}
        given = {name: replace(rules.relations[name], clauses=[]) for name in earlier}
        return Clingo().solve(replace(rules, relations=given | later), {**facts, **earlier}, outputs)

    def _run(self, folder: Path) -> None:
        # Never `-w`: with it, a fact file that cannot be read becomes an empty relation.
        command = [
            self._executable,
            "--no-preprocessor",
            "-F",
            str(folder),
            "-D",
            str(folder),
            str(folder / "program.dl"),
        ]
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if run.returncode:
            complaints = run.stderr[max(run.stderr.find("Error"), 0) :].strip()[:2000]
            raise EngineError(f"Soufflé ({self._executable}) exited with status {run.returncode}: {complaints}")
