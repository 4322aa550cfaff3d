"""Rule files to a checked rule set. Whatever would not mean the same on both engines is refused, by position."""

from __future__ import annotations

from pathlib import Path

from lark import Token

from whycopy.datalog.checks import Types, check_grounded, check_plan, check_terms, check_types
from whycopy.datalog.own_names import with_own_names
from whycopy.datalog.rules import Clause, Column, Relation, Rules
from whycopy.datalog.syntax import Node, Statement, aggregated, bodies, read_statements
from whycopy.datalog.translate import to_clingo

_LARGEST_NUMBER = 2**31 - 1
_KEYWORDS = """as autoinc band bnot bor brie bshl bshr bshru btree btree_delete bxor cat contains count debug_delta
    eqrel false inline input land limitsize lnot lor lxor magic match max mean min nil no_inline no_magic ord output
    overridable printsize range strlen substr sum to_float to_number to_string to_unsigned true
    __FILE__ __INCL__ __LINE__"""
_RESERVED = frozenset(_KEYWORDS.split())


def load(paths: list[Path]) -> Rules:
    seen: set[Path] = set()
    statements = with_own_names([statement for path in paths for statement in read_statements(path, seen)])
    rules = Rules([], {}, [])
    types = Types()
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
        if token.type == "NUMBER" and (len(token) > 10 or int(token) > _LARGEST_NUMBER):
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
        raise statement.error(name, f"`{name}` is not declared")
    return rules.relations[name]


def _names(literals: list[Node]) -> list[Token]:
    return [atom.children[0] for literal in literals for atom in literal.find_data("atom")]


def _add_clauses(rules: Rules, statements: list[Statement], types: Types) -> None:
    added = []
    for statement in statements:
        head = statement.node.children[0]
        relation = _relation(rules, statement, head.children[0])
        for literals in bodies(statement.node):
            for name in _names(literals):
                _relation(rules, statement, name)
            check_types(statement, head, literals, rules.relations, types)
            check_terms(statement, head, literals)
            check_grounded(statement, head, literals)
            needs = [str(literal.children[0]) for literal in literals if literal.data == "atom"]
            added.append((statement, relation, len(relation.clauses), literals))
            relation.clauses.append(
                Clause("", needs, sorted(set(map(str, _names(literals)))), statement.text, statement.file)
            )
    sources = {name: {source.name for source in rules.needed_for([name])} for name in rules.relations}
    for number, (statement, relation, position, literals) in enumerate(added):
        recursive = {name for name in _names(literals) if relation.name in sources[name]}
        for name in _names([literal for literal in literals if literal.data != "atom"]):
            if name in recursive:
                raise statement.error(name, f"`{relation.name}` negates or aggregates `{name}`, which depends on it")
        check_plan(statement, literals, recursive)
        for aggregate in (literal for literal in literals if literal.data == "aggregate"):
            _project_wildcards(aggregate)
        text = to_clingo(statement.node.children[0], literals, rules, set(map(str, recursive)), number)
        relation.clauses[position] = relation.clauses[position]._replace(
            text=text, symbols=_symbol_terms(statement.node.children[0], literals, rules)
        )


def _symbol_terms(head: Node, literals: list[Node], rules: Rules) -> list[list[str]]:
    """`Clause.symbols` of a parsed rule."""
    listed = []
    for name, *terms in (atom.children for atom in (head, *literals) if atom.data == "atom"):
        pairs = zip(terms, rules.relations[name].columns, strict=True)
        listed.append([str(term.children[0]) for term, column in pairs if column.is_symbol])
    return listed


def _project_wildcards(aggregate: Node) -> None:
    """Over several atoms, Soufflé aggregates the distinct values of the named variables, and not whole rows.

    As a constant, `_` is no part of what the translation counts, and clingo reads it as its own wildcard.
    """
    atoms = [literal for literal in aggregated(aggregate) if literal.data == "atom"]
    for term in (term for atom in atoms for term in atom.children[1:] if len(atoms) > 1):
        if term.data == "variable" and term.children[0] == "_":
            term.data = "constant"
