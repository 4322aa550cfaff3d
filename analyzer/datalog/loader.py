"""Rule files to a checked rule set. Whatever would not mean the same on both engines is refused, by position."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from lark import Token

from whycopy.datalog.checks import Types, check_grounded, check_plan, check_terms, check_types
from whycopy.datalog.rules import LARGEST_NUMBER, Clause, Column, Relation, Rules, did_you_mean, documented_relations
from whycopy.datalog.syntax import Node, Statement, aggregated, atoms, bodies, parse_statements, quoted, read_statements
from whycopy.datalog.translate import computes, to_clingo

_KEYWORDS = """as autoinc band bnot bor brie bshl bshr bshru btree btree_delete bxor cat contains count debug_delta
    eqrel false inline input land limitsize lnot lor lxor magic match max mean min nil no_inline no_magic ord output
    overridable printsize range strlen substr sum to_float to_number to_string to_unsigned true
    __FILE__ __INCL__ __LINE__"""
_RESERVED = frozenset(_KEYWORDS.split())


def load(paths: Iterable[Path], then: Iterable[Statement] = ()) -> Rules:
    """The rules of these files alone, and of the statements `then`."""
    seen: dict[Path, bytes] = {}
    return extended(Rules([], {}, []), [*(each for path in paths for each in read_statements(path, seen)), *then])


def extended(base: Rules, statements: list[Statement]) -> Rules:
    """`base` with more statements. Its own rules stay as they were translated, which a new cycle can make wrong."""
    rules = Rules(list(base.types), dict(base.relations), [])
    types = Types()
    for statement in parse_statements(base.types):
        types.declare(statement)
    for statement in statements:
        _check_tokens(statement)
        if statement.node.data in ("subtype", "union"):
            types.declare(statement)
            rules.types.append(statement.text)
    for statement in statements:
        if statement.node.data == "declaration":
            _declare(rules, statement, types)
    for statement in statements:
        if statement.node.data == "directive":
            kind, *names = statement.node.children
            if kind == ".input":
                raise statement.error(kind, "`.input` is not needed: whycopy supplies the facts")
            rules.outputs += [_relation(rules, statement, name).name for name in names]
    _add_clauses(rules, [statement for statement in statements if statement.node.data == "clause"], types)
    return rules


def _check_tokens(statement: Statement) -> None:
    for token in statement.node.scan_values(lambda child: isinstance(child, Token)):
        if token.type == "NAME" and token in _RESERVED:
            raise statement.error(token, f"`{token}` is a keyword of Soufflé")
        if token.type == "NAME" and token == "_" and statement.node.data != "clause":
            raise statement.error(token, "`_` is not a name")
        if token.type == "NUMBER" and (len(token) > 10 or int(token) > LARGEST_NUMBER):
            raise statement.error(token, "a `number` has 32 bits")


def _declare(rules: Rules, statement: Statement, types: Types) -> None:
    doc, name, *columns = statement.node.children
    if name in rules.relations:
        raise statement.error(name, f"`{name}` is already declared in {rules.relations[name].file}")
    summary = " ".join((doc or "")[3:-2].split())
    relation = rules.relations[str(name)] = Relation(str(name), [], summary, statement.file, statement.text)
    for column_name, type in (column.children for column in columns):
        if type not in types.members:
            raise statement.error(type, f"unknown type `{type}`; a column is a `number`, a `symbol` or a `.type`")
        if any(column.name == column_name for column in relation.columns):
            raise statement.error(column_name, f"`{name}` already has a column `{column_name}`")
        relation.columns.append(Column(str(column_name), str(type), types.is_symbol(type)))


def _relation(rules: Rules, statement: Statement, name: Token) -> Relation:
    if name not in rules.relations:
        offered = [*(each for names in documented_relations().values() for each in names)]
        offered += [each.name for each in rules.relations.values() if each.file == statement.file]
        raise statement.error(name, f"`{name}` is not declared{did_you_mean(name, offered)}")
    return rules.relations[name]


def _names(literals: list[Node]) -> list[Token]:
    return [atom.children[0] for atom in atoms(literals)]


def _add_clauses(rules: Rules, statements: list[Statement], types: Types) -> None:
    first_number = sum(len(relation.clauses) for relation in rules.relations.values())
    for name in {str(statement.node.children[0].children[0]) for statement in statements} & rules.relations.keys():
        rules.relations[name] = replace(rules.relations[name], clauses=list(rules.relations[name].clauses))
    added = []
    for statement in statements:
        head, file = statement.node.children[0], statement.file
        relation = _relation(rules, statement, head.children[0])
        for literals in bodies(statement.node):
            mentions = {_relation(rules, statement, name).name for name in _names(literals)}
            check_types(statement, head, literals, rules.relations, types)
            check_terms(statement, head, literals)
            check_grounded(statement, head, literals)
            needs = [str(literal.children[0]) for literal in literals if literal.data == "atom"]
            added.append((statement, relation, len(relation.clauses), literals))
            relation.clauses.append(Clause("", needs, sorted(mentions), statement.text, file))
    direct = {
        name: {source for clause in each.clauses for source in clause.mentions}
        for name, each in rules.relations.items()
    }

    @cache
    def sources(name: str) -> set[str]:
        found, newest = {name}, {name}
        while newest := set().union(*map(direct.__getitem__, newest)) - found:
            found |= newest
        return found

    for number, (statement, relation, position, literals) in enumerate(added, first_number):
        head, clause = statement.node.children[0], relation.clauses[position]
        recursive = {name for name in clause.mentions if relation.name in sources(name)}
        for name in _names([literal for literal in literals if literal.data != "atom"]):
            if name in recursive:
                raise statement.error(name, f"`{relation.name}` negates or aggregates `{name}`, which depends on it")
        check_plan(statement, literals, recursive)
        for aggregate in (literal for literal in literals if literal.data == "aggregate"):
            _project_wildcards(aggregate)
        relation.clauses[position] = clause._replace(
            text=to_clingo(head, literals, rules, recursive, number, statement.place if statement.is_users else None),
            symbols=_symbol_terms(head, literals, rules),
            checks_range=statement.is_users and computes(statement.node),
        )


def _symbol_terms(head: Node, literals: list[Node], rules: Rules) -> list[list[str]]:
    """`Clause.symbols` of a parsed rule."""
    equations = (each.children for each in literals if each.data == "comparison" and each.children[1] == "=")
    fixed = {
        str(one.children[0]): str(other.children[0])
        for left, _, right in equations
        for one, other in ((left, right), (right, left))
        if one.data == "variable" and quoted(other) is not None
    }
    listed = []
    for name, *terms in (atom.children for atom in (head, *literals) if atom.data == "atom"):
        symbols = (term for term, column in zip(terms, rules.relations[name].columns, strict=True) if column.is_symbol)
        spelled = (str(term.children[0]) if term.data in ("variable", "constant") else "_" for term in symbols)
        listed.append([fixed.get(term, term) for term in spelled])
    return listed


def _project_wildcards(aggregate: Node) -> None:
    """Over several atoms, Soufflé aggregates the distinct values of the named variables, and not whole rows.

    As a constant, `_` is no part of what the translation counts, and clingo reads it as its own wildcard.
    """
    joined = [literal for literal in aggregated(aggregate) if literal.data == "atom"]
    for term in (term for atom in joined for term in atom.children[1:] if len(joined) > 1):
        if term.data == "variable" and term.children[0] == "_":
            term.data = "constant"
