"""Keeps users' relations and types apart from the built-in ones, so that a new release cannot clash with them."""

from __future__ import annotations

from lark import Token

from whycopy.datalog.rules import OWN, Rules, documented_relations
from whycopy.datalog.syntax import WORD, Statement

# These were documented from the start, so no working file declares them, and to do so stays an error.
_FIRST_TYPES = frozenset({"Id", "Op", "Use", "Value", "Block", "Region", "Name", "Reason"})


def with_own_names(files: list[list[Statement]], built_in: Rules) -> list[Statement]:
    """`files` has the statements of each file that the user gave, with those that it includes.

    A name that one of them declares is the user's own in all of them. Only a file that states a later vocabulary, and
    does not declare the name itself, goes on to see a documented relation of that name.
    """
    taken = (built_in.relations.keys() | {text.split()[1] for text in built_in.types}) - _FIRST_TYPES
    taken = taken.difference(*documented_relations(1).values())
    clashing = taken & {name for statements in files for name in _declared(statements)}
    renamed = []
    for statements in files:
        names = clashing
        if stated_version(statements) > 1:
            names = clashing.difference(*documented_relations().values()) | (clashing & _declared(statements))
        renamed += [_renamed(statement, names) for statement in statements] if names else statements
    return renamed


def stated_version(statements: list[Statement]) -> int:
    heads = (statement.node.children[0] for statement in statements if statement.node.data == "clause")
    terms = (term for head in heads if head.children[0] == "vocabulary" for term in head.children[1:])
    return max(
        (int(term.children[0]) for term in terms if getattr(term.children[0], "type", "") == "NUMBER"), default=1
    )


def _declared(statements: list[Statement]) -> set[str]:
    positions = {"declaration": 1, "subtype": 0, "union": 0}
    return {str(each.node.children[positions[each.node.data]]) for each in statements if each.node.data in positions}


def _renamed(statement: Statement, names: set[str]) -> Statement:
    for node in statement.node.iter_subtrees():
        node.children = [
            child.update(value=OWN + child) if isinstance(child, Token) and str(child) in names else child
            for child in node.children
        ]
    return statement._replace(text=WORD.sub(lambda word: OWN * (word[0] in names) + word[0], statement.text))
