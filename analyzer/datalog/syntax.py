"""The statements of rule files, as trees of datalog.lark."""

from __future__ import annotations

import os
from functools import cache
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from whycopy.base.grammars import lalr_parser
from whycopy.datalog.rules import OWN, RULES_FOLDER, RuleError

Node = Any
"""A tree whose children are trees or tokens, as its rule in the grammar says."""


class Statement(NamedTuple):
    path: Path
    node: Node
    text: str

    @property
    def is_built_in(self) -> bool:
        return self.path.is_relative_to(RULES_FOLDER)

    @property
    def file(self) -> str:
        """A built-in file's path under rules/, or another's as it was given."""
        return self.path.relative_to(RULES_FOLDER).as_posix() if self.is_built_in else str(self.path)

    def error(self, where: Node | Token, cause: str) -> RuleError:
        place = where if isinstance(where, Token) else where.meta
        return RuleError(f"{self.path}:{place.line}:{place.column}: {cause.replace(OWN, '')}")


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("datalog.lark").read_text(encoding="utf-8")
    return lalr_parser(grammar, propagate_positions=True)


def read_statements(path: Path, seen: set[Path]) -> list[Statement]:
    """Those of the file and of all that it includes, unless they are `seen` already."""
    if path.resolve() in seen:
        return []
    seen.add(path.resolve())
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        tree: Node = _parser().parse(text)
    except OSError as error:
        raise RuleError(f"{path}: {error.strerror}") from None
    except UnexpectedInput as error:
        token = error.token if isinstance(error, UnexpectedToken) else text[error.pos_in_stream or 0]
        cause = (
            f"did not expect {_described(token)}; docs/rules.md lists the part of Soufflé's language that whycopy runs"
        )
        raise RuleError(f"{path}:{error.line}:{error.column}: {cause}") from None
    statements = []
    for node in tree.children:
        if node.data == "include":
            included = path.parent / node.children[0].strip('"')
            if not os.path.isfile(included):
                raise Statement(path, node, "").error(node.children[0], f"there is no file {included}")
            statements += read_statements(included, seen)
        elif node.data != "once":
            statements.append(Statement(path, node, text[node.meta.start_pos : node.meta.end_pos]))
    return statements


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
    names = (found.children[0] for found in node.find_data("variable"))
    return [name for name in names if name != "_"]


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
    if literal.data != "negation" and literal.children[1] == "=":
        for side in literal.children[: 3 if literal.data == "comparison" else 1 : 2]:
            if (
                side.data == "variable"
                and side.children[0] not in bound
                and variables(literal).count(side.children[0]) == 1
            ):
                return mentioned - {side.children[0]}, {side.children[0]}
    return mentioned, set()
