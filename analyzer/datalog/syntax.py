"""The statements of rule files, as trees of datalog.lark."""

from __future__ import annotations

import json
import os
import re
from functools import cache
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from whycopy.base import paths
from whycopy.base.grammars import lalr_parser
from whycopy.base.text import plain_text, why_unreadable
from whycopy.datalog.rules import OWN, RULES_FOLDER, RuleError
from whycopy.datalog.symbols import to_symbol

Node = Any
"""A tree whose children are trees or tokens, as its rule in the grammar says."""

WORD = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|\w+', re.DOTALL)
"""In the text of a statement: a string, which is group 1, a comment or a name."""


class Statement(NamedTuple):
    path: Path
    node: Node
    text: str
    is_users: bool = False
    """It comes from a file that the user gave, and so is checked more strictly."""

    @property
    def is_built_in(self) -> bool:
        return self.path.is_relative_to(RULES_FOLDER)

    @property
    def file(self) -> str:
        """A built-in file's path under rules/, or another's as it was given."""
        return self.path.relative_to(RULES_FOLDER).as_posix() if self.is_built_in else str(self.path)

    def place(self, where: Node | Token) -> str:
        start = where if isinstance(where, Token) else where.meta
        return f"{paths.quoted(self.path)}:{start.line}:{start.column}"

    def error(self, where: Node | Token, cause: str) -> RuleError:
        return RuleError(f"{self.place(where)}: {cause.replace(OWN, '')}")

    def warning(self, where: Node | Token, cause: str) -> str:
        return f"{self.place(where)}: warning: {cause.replace(OWN, '')}"


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("datalog.lark").read_text(encoding="utf-8")
    return lalr_parser(grammar, propagate_positions=True)


def parse_statements(texts: list[str]) -> list[Statement]:
    """Statements that have been read and checked before."""
    nodes = _parser().parse("\n".join(texts)).children
    return [Statement(RULES_FOLDER, node, text) for node, text in zip(nodes, texts, strict=True)]


def read_statements(path: Path, seen: dict[Path, bytes], is_users: bool = False) -> list[Statement]:
    """Those of the file and of all that it includes, unless they are `seen` already. `seen` gets what each holds."""
    try:
        if any(map(path.samefile, seen)):
            return []
        seen[path] = path.read_bytes()
        # The engines take only UTF-8, and other bytes can stand only in a comment or a string.
        text = re.sub("[\udc80-\udcff]", "\ufffd", plain_text(seen[path]))
        tree: Node = _parser().parse(text)
    except OSError as error:
        raise RuleError(f"{paths.quoted(path)}: {error.strerror}") from None
    except UnexpectedInput as error:
        token = error.token if isinstance(error, UnexpectedToken) else text[error.pos_in_stream or 0]
        cause = (
            f"did not expect {_described(token)}; docs/rules.md lists the part of Soufflé's language that whycopy runs"
        )
        cause = why_unreadable(plain_text(seen[path]), cause)
        raise RuleError(f"{paths.quoted(path)}:{error.line}:{error.column}: {cause}") from None
    statements = []
    for node in tree.children:
        if node.data == "include":
            included = path.parent / node.children[0].strip('"')
            if not os.path.isfile(included):
                raise Statement(path, node, "").error(node.children[0], f"there is no file {included}")
            statements += read_statements(included, seen, is_users)
        elif node.data != "once":
            statement = Statement(path, node, text[node.meta.start_pos : node.meta.end_pos], is_users)
            statements.append(_with_symbols(statement) if is_users else statement)
    return statements


def _with_symbols(statement: Statement) -> Statement:
    """Spells each string as the symbol that facts have for the same text."""

    def spelled(literal: str) -> str:
        return f'"{to_symbol(json.loads(literal))}"'

    for node in statement.node.find_data("constant"):
        if node.children[0].type == "STRING":
            node.children[0] = node.children[0].update(value=spelled(node.children[0]))
    return statement._replace(text=WORD.sub(lambda word: spelled(word[0]) if word[1] else word[0], statement.text))


def _described(token: str) -> str:
    if not token:
        return "the end of the file"
    return f"`{token}`" if token.isprintable() else ascii(str(token))


def bodies(clause: Node) -> list[list[Node]]:
    """The clause's body as a disjunction of lists of literals."""
    return next((_alternatives(child) for child in clause.children if child.data == "disjunction"), [[]])


def _alternatives(body: Node) -> list[list[Node]]:
    if body.data == "disjunction":
        return [literals for child in body.children for literals in _alternatives(child)]
    if body.data == "conjunction":
        choices = product(*map(_alternatives, body.children))
        return [[literal for literals in choice for literal in literals] for choice in choices]
    return [[body]]


def variables(node: Node) -> list[Token]:
    """Without the wildcard."""
    # Checks and translation ask this of each literal dozens of times.
    kept = node.__dict__
    if "variables" not in kept:
        if node.data == "variable":
            kept["variables"] = [] if node.children[0] == "_" else node.children
        else:
            inner = (child for child in node.children if not isinstance(child, Token))
            kept["variables"] = [name for child in inner for name in variables(child)]
    names: list[Token] = kept["variables"]
    return names


def atoms(literals: list[Node]) -> list[Node]:
    """Also the negated ones, and those inside aggregates."""
    found = []
    for literal in literals:
        if literal.data == "aggregate":
            found += atoms(aggregated(literal))
        elif literal.data in ("atom", "negation"):
            found.append(literal if literal.data == "atom" else literal.children[0])
        elif literal.data in ("conjunction", "disjunction"):
            found += atoms(literal.children)
    return found


def quoted(term: Node) -> str | None:
    """The symbol, if the term is a string."""
    return str(term.children[0][1:-1]) if term.data == "constant" and term.children[0].type == "STRING" else None


def aggregated(aggregate: Node) -> list[Node]:
    body = aggregate.children[-1]
    return list(body.children) if body.data == "conjunction" else [body]


def needs_and_binds(literal: Node, others: list[Node], bound: set[str]) -> tuple[set[str], set[str]]:
    """The variables that must have a value before a literal runs, given those `bound`, and the ones it gives one."""
    mentioned: set[str] = set(variables(literal))
    if literal.data == "atom":
        binds = {term.children[0] for term in literal.children[1:] if term.data == "variable"} - {"_"}
        return mentioned - binds, binds
    if literal.data == "aggregate":
        outside = {
            name for other in others if other is not literal and other.data != "aggregate" for name in variables(other)
        }
        mentioned = set(variables(literal.children[0])) | (mentioned & outside)
    if literal.data in ("comparison", "aggregate") and literal.children[1] == "=":
        for side in literal.children[: 3 if literal.data == "comparison" else 1 : 2]:
            if (
                side.data == "variable"
                and side.children[0] not in bound
                and variables(literal).count(side.children[0]) == 1
            ):
                return mentioned - {side.children[0]}, {side.children[0]}
    return mentioned, set()
