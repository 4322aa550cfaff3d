"""Keeps users' relations apart from the undocumented built-in ones, so that a new release cannot clash with them."""

from __future__ import annotations

import re

from lark import Token

from whycopy.datalog.rules import OWN, documented_relations
from whycopy.datalog.syntax import Statement

_WORD = re.compile(r'"[^"]*"|//[^\n]*|/\*.*?\*/|\w+', re.DOTALL)


def with_own_names(statements: list[Statement]) -> list[Statement]:
    declared: dict[bool, set[str]] = {True: set(), False: set()}
    for statement in statements:
        if statement.node.data == "declaration":
            declared[statement.is_built_in].add(str(statement.node.children[1]))
    clashing = (declared[True] & declared[False]).difference(*documented_relations().values())
    return [each if each.is_built_in or not clashing else _renamed(each, clashing) for each in statements]


def _renamed(statement: Statement, names: set[str]) -> Statement:
    for node in statement.node.iter_subtrees():
        node.children = [
            child.update(value=OWN + child) if isinstance(child, Token) and str(child) in names else child
            for child in node.children
        ]
    return statement._replace(text=_WORD.sub(lambda word: OWN * (word[0] in names) + word[0], statement.text))
