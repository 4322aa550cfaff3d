"""A set of Datalog rules: its relations, and what each depends on."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

RULES_FOLDER = Path(str(files("whycopy.rules").joinpath("documented.dl"))).parent
LARGEST_NUMBER = 2**31 - 1
VERSION = 2
"""The latest version of the vocabulary."""
OWN = "own__"
"""Goes before the name of a user's relation or type if a built-in one has it too."""


class RuleError(Exception):
    """Rules that cannot be run, with the place and cause."""


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """The end of a message about a name that is none of `choices`; empty if none is near."""
    from difflib import get_close_matches

    return "".join(f"; did you mean `{near}`?" for near in get_close_matches(name, sorted(choices), n=1))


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
    checks_range: bool = False
    """It is a user's rule with arithmetic, whose results must be checked against the range of a `number`."""


@dataclass
class Relation:
    name: str
    columns: list[Column]
    doc: str
    file: str
    declaration: str
    clauses: list[Clause] = field(default_factory=list)

    def sources(self) -> dict[str, None]:
        """The relations that its rules mention."""
        return {name: None for clause in self.clauses for name in clause.mentions}

    def with_clauses(self, clauses: list[Clause]) -> Relation:
        return Relation(self.name, self.columns, self.doc, self.file, self.declaration, clauses)


@dataclass(eq=False)
class Rules:
    """What is asked of it is remembered, so it does not change once it is loaded."""

    types: list[str]
    """The `.type` statements."""
    relations: dict[str, Relation]
    outputs: list[str]
    """The relations that `.output` names."""
    user_codes: list[str] = field(default_factory=list)
    """The codes of the findings that the user's rules can add."""
    spans_functions: bool = False
    """The user's rules can change a report by what they see anywhere in the program, so each file must run alone."""
    op_names: dict[str, str] = field(default_factory=dict)
    """What looks like the name of an operation in the user's rules, with the place where it first stands."""
    warnings: list[str] = field(default_factory=list)
    """About the user's rules, each with its place."""

    def without(self, files: Collection[str]) -> Rules:
        """The same relations, less the rules that these files give them."""
        return _without(self, frozenset(files))

    def statements(self) -> list[str]:
        """All that the rules say, whichever files hold it."""
        declared = [relation.declaration for relation in self.relations.values()]
        clauses = [clause.statement for relation in self.relations.values() for clause in relation.clauses]
        return [*self.types, *declared, *clauses]

    def named(self, name: str) -> str:
        """The key of the relation that a user means by `name`: their own, if it hides a built-in one."""
        return OWN + name if OWN + name in self.relations else name

    def needed_for(self, outputs: Iterable[str]) -> Sequence[Relation]:
        """`outputs` and all that they are derived from. Outside cycles, each comes after its sources."""
        return _needed_for(self, tuple(outputs))


@lru_cache(maxsize=64)
def _without(rules: Rules, files: frozenset[str]) -> Rules:
    relations = dict(rules.relations)
    for name in {name for name, each in relations.items() for clause in each.clauses if clause.file in files}:
        relations[name] = relations[name].with_clauses(
            [one for one in relations[name].clauses if one.file not in files]
        )
    return replace(rules, relations=relations)


@lru_cache(maxsize=256)
def _needed_for(rules: Rules, outputs: tuple[str, ...]) -> Sequence[Relation]:
    needed, seen = [], set()
    stack: list[str | Relation] = list(outputs)
    while stack:
        if not isinstance(top := stack.pop(), str):
            needed.append(top)
        elif top not in seen:
            seen.add(top)
            stack += [rules.relations[top], *rules.relations[top].sources()]
    return needed


def documented_relations(version: int = VERSION) -> dict[str, list[str]]:
    """The relations that users may rely on, by topic, as of this version of the vocabulary."""
    topics = re.findall(r"^// (.*)\n((?:\.output .*\n)+)", (RULES_FOLDER / "documented.dl").read_text("utf-8"), re.M)
    return {
        topic: [
            name
            for names, since in re.findall(r"^\.output (.*?)(?: +// since (\d+))?$", lines, re.M)
            if int(since or 1) <= version
            for name in names.split(", ")
        ]
        for topic, lines in topics
    }
