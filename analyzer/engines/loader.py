"""Rule files to a checked rule set. Whatever would not mean the same on both engines is refused, by position."""

from __future__ import annotations

from pathlib import Path

from lark import Token

from whycopy.engines.rules import Clause, Column, Relation, Rules
from whycopy.engines.syntax import Node, Statement, aggregated, bodies, needs_and_binds, read_statements, variables
from whycopy.engines.translate import to_clingo

_LARGEST_NUMBER = 2**31 - 1
_KEYWORDS = """as autoinc band bnot bor brie bshl bshr bshru btree btree_delete bxor cat contains count debug_delta
    eqrel false inline input land limitsize lnot lor lxor magic match max mean min nil no_inline no_magic ord output
    overridable printsize range strlen substr sum to_float to_number to_string to_unsigned true"""
_RESERVED = frozenset(_KEYWORDS.split())


def load(paths: list[Path]) -> Rules:
    seen: set[Path] = set()
    statements = [statement for path in paths for statement in read_statements(path, seen)]
    rules = Rules([], {}, [])
    is_symbol = {"number": False, "symbol": True}
    for statement in statements:
        _check_tokens(statement)
        if statement.node.data in ("subtype", "union"):
            name, *bases = statement.node.children
            if unknown := [base for base in bases if base not in is_symbol]:
                raise statement.error(unknown[0], f"unknown type `{unknown[0]}`")
            is_symbol[str(name)] = is_symbol[bases[0]]
            rules.types.append(statement.text)
    for statement in statements:
        if statement.node.data == "declaration":
            _declare(rules, statement, is_symbol)
    for statement in statements:
        if statement.node.data == "directive":
            kind, *names = statement.node.children
            if kind == ".input":
                raise statement.error(kind, "`.input` is not needed: whycopy supplies the facts")
            rules.outputs += [_relation(rules, statement, name).name for name in names]
    _add_clauses(rules, [statement for statement in statements if statement.node.data == "clause"])
    return rules


def _check_tokens(statement: Statement) -> None:
    for token in statement.node.scan_values(lambda child: isinstance(child, Token)):
        if token.type == "NAME" and token in _RESERVED:
            raise statement.error(token, f"`{token}` is a keyword of Soufflé")
        if token.type == "NUMBER" and (len(token) > 10 or int(token) > _LARGEST_NUMBER):
            raise statement.error(token, "a `number` has 32 bits")


def _declare(rules: Rules, statement: Statement, is_symbol: dict[str, bool]) -> None:
    doc, name, *columns = statement.node.children
    if name in rules.relations:
        raise statement.error(name, f"`{name}` is already declared in {rules.relations[name].file}")
    summary = " ".join((doc or "")[3:-2].split())
    relation = rules.relations[str(name)] = Relation(str(name), [], summary, statement.file, statement.text)
    for column_name, type in (column.children for column in columns):
        if type not in is_symbol:
            raise statement.error(type, f"unknown type `{type}`; a column is a `number`, a `symbol` or a `.type`")
        relation.columns.append(Column(str(column_name), str(type), is_symbol[type]))


def _relation(rules: Rules, statement: Statement, name: Token) -> Relation:
    if name not in rules.relations:
        raise statement.error(name, f"`{name}` is not declared")
    return rules.relations[name]


def _names(literals: list[Node]) -> list[Token]:
    return [atom.children[0] for literal in literals for atom in literal.find_data("atom")]


def _add_clauses(rules: Rules, statements: list[Statement]) -> None:
    added = []
    for statement in statements:
        head = statement.node.children[0]
        relation = _relation(rules, statement, head.children[0])
        for literals in bodies(statement.node):
            _check_types(rules, statement, [head, *literals])
            _check_grounded(statement, head, literals)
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
        text = to_clingo(statement.node.children[0], literals, rules, set(map(str, recursive)), number)
        relation.clauses[position] = relation.clauses[position]._replace(text=text)


def _check_types(rules: Rules, statement: Statement, nodes: list[Node]) -> None:
    is_symbol: dict[str, bool] = {}

    def kind(term: Node, default: bool) -> bool:
        first = term.children[0]
        if term.data == "variable":
            return default if first == "_" else is_symbol.setdefault(first, default)
        return bool(term.data == "constant" and first.type == "STRING")

    for atom in (atom for node in nodes for atom in node.find_data("atom")):
        name, *terms = atom.children
        columns = _relation(rules, statement, name).columns
        if len(terms) != len(columns):
            listed = ", ".join(column.name for column in columns)
            raise statement.error(name, f"`{name}` has {len(columns)} columns ({listed}), not {len(terms)}")
        for term, column in zip(terms, columns, strict=True):
            if kind(term, column.is_symbol) != column.is_symbol:
                wanted = "a symbol" if column.is_symbol else "a number"
                raise statement.error(term, f"the column `{column.name}` of `{name}` takes {wanted}")
    for node in (inner for outer in nodes for inner in outer.iter_subtrees()):
        numeric = node.data in ("operation", "negative", "extremum")
        if numeric or (node.data == "comparison" and node.children[1] not in ("=", "!=")):
            for term in node.children:
                if not isinstance(term, Token) and kind(term, False):
                    raise statement.error(term, "a symbol has no order and no arithmetic")
        if node.data == "aggregate" and any(inner.data in ("aggregate", "disjunction") for inner in aggregated(node)):
            raise statement.error(node, "an aggregate may hold neither another aggregate nor a disjunction")


def _check_grounded(statement: Statement, head: Node, literals: list[Node]) -> None:
    bound: set[str] = set()
    for literal in literals * len(literals):
        needs, binds = needs_and_binds(literal, [head, *literals], bound)
        bound |= binds if needs <= bound or literal.data == "atom" else set()
    for node in (head, *literals):
        if node.data in ("comparison", "atom") and (node is head or node.data == "comparison"):
            for wildcard in node.scan_values(lambda token: token == "_"):
                raise statement.error(wildcard, "`_` may stand only in an atom of the body")
        needed = set(variables(node)) if node is head else needs_and_binds(node, [head, *literals], bound)[0]
        for name in variables(node):
            if name in needed - bound:
                raise statement.error(name, f"nothing gives `{name}` a value: it must occur in a positive atom")
