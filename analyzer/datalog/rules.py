"""A set of Datalog rules: its relations, and what each depends on."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

RULES_FOLDER = Path(str(files("whycopy.rules").joinpath("documented.dl"))).parent
OWN = "own__"
"""Goes before the name of a user's relation if an undocumented built-in one has it too."""


class RuleError(Exception):
    """Rules that cannot be run, with the place and cause."""


def predicate(relation: str) -> str:
    """A relation's name in clingo, where it may not start with a capital."""
    return f"r_{relation}"


class Column(NamedTuple):
    name: str
    type: str
    is_symbol: bool


class Clause(NamedTuple):
    """A rule without disjunction, in clingo's language."""

    text: str
    needs: list[str]
    """The relations that must have rows for it to fire."""
    mentions: list[str]
    """Every relation in its body."""
    statement: str
    """The rule that it is, or is one alternative of, exactly as its file has it."""
    file: str
    symbols: Sequence[Sequence[str]] = ()
    """For the head and then each of `needs`, what stands in its symbol columns: a variable, or a quoted constant."""


@dataclass
class Relation:
    name: str
    columns: list[Column]
    doc: str
    file: str
    declaration: str
    clauses: list[Clause] = field(default_factory=list)


@dataclass
class Rules:
    types: list[str]
    """The `.type` statements."""
    relations: dict[str, Relation]
    outputs: list[str]
    """The relations that `.output` names."""

    def without(self, files: Collection[str]) -> Rules:
        """The same relations, less the rules that these files give them."""
        relations = {
            name: replace(relation, clauses=[clause for clause in relation.clauses if clause.file not in files])
            for name, relation in self.relations.items()
        }
        return Rules(self.types, relations, self.outputs)

    def statements(self) -> list[str]:
        """All that the rules say, whichever files hold it."""
        declared = [relation.declaration for relation in self.relations.values()]
        clauses = [clause.statement for relation in self.relations.values() for clause in relation.clauses]
        return [*self.types, *declared, *clauses]

    def named(self, name: str) -> str:
        """The key of the relation that a user means by `name`: their own, if it hides a built-in one."""
        return OWN + name if OWN + name in self.relations else name

    def needed_for(self, outputs: Iterable[str]) -> list[Relation]:
        """`outputs` and all that they are derived from, in the order of declaration."""
        stack, needed = list(outputs), set()
        while stack:
            name = stack.pop()
            if name not in needed:
                needed.add(name)
                stack += (mentioned for clause in self.relations[name].clauses for mentioned in clause.mentions)
        return [relation for name, relation in self.relations.items() if name in needed]


def documented_relations() -> dict[str, list[str]]:
    """The relations that users may rely on, by topic."""
    topics = re.findall(r"^// (.*)\n((?:\.output .*\n)+)", (RULES_FOLDER / "documented.dl").read_text("utf-8"), re.M)
    return {topic: re.findall(r"(?<= )\w+", lines) for topic, lines in topics}
