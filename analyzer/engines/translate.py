"""Soufflé's language to clingo's. Whatever would not mean the same on both is refused, by position."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from whycopy.cache import cache_path
from whycopy.engines.rules import Clause, Column, Relation, RuleError, Rules, predicate

Node = Tree[Any]
_LARGEST_NUMBER = 2**31 - 1


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("datalog.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", propagate_positions=True, cache=str(cache_path("datalog.lalr")))


def _error(path: Path, where: Node | Token, cause: str) -> RuleError:
    place = where if isinstance(where, Token) else where.meta
    return RuleError(f"{path}:{place.line}:{place.column}: {cause}")


def _statements(path: Path, seen: set[Path]) -> list[tuple[Path, Node, str]]:
    if path.resolve() in seen:
        return []
    seen.add(path.resolve())
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
        tree = _parser().parse(text)
    except OSError as error:
        raise RuleError(f"{path}: {error.strerror}") from None
    except UnexpectedInput as error:
        found = (error.token or "the end of the file") if isinstance(error, UnexpectedToken) else "this character"
        cause = f"did not expect `{found}`; docs/rules.md lists the part of Soufflé's language that whycopy runs"
        raise RuleError(f"{path}:{error.line}:{error.column}: {cause}") from None
    statements = []
    for node in tree.children:
        assert isinstance(node, Tree)
        if node.data == "include":
            statements += _statements(path.parent / str(node.children[0]).strip('"'), seen)
        else:
            statements.append((path, node, text[node.meta.start_pos : node.meta.end_pos]))
    return statements


def translate(paths: list[Path]) -> Rules:
    seen: set[Path] = set()
    statements = [statement for path in paths for statement in _statements(path, seen)]
    rules = Rules([], {}, [])
    is_symbol = {"number": False, "symbol": True}
    for path, node, text in statements:
        if node.data in ("subtype", "union"):
            name, *bases = node.children
            if unknown := [base for base in bases if base not in is_symbol]:
                raise _error(path, unknown[0], f"unknown type `{unknown[0]}`")
            is_symbol[str(name)] = is_symbol[bases[0]]
            rules.types.append(text)
    for path, node, text in statements:
        if node.data == "declaration":
            _declare(rules, path, node, is_symbol).statements.append(text)
    negations = []
    for path, node, text in statements:
        if node.data == "clause":
            negations += _add_clause(rules, path, node)
            rules.relations[node.children[0].children[0]].statements.append(text)
        elif node.data == "directive":
            kind, *names = node.children
            if kind == ".input":
                raise _error(path, node, "`.input` is not needed: whycopy supplies the facts")
            rules.outputs += [_relation(rules, path, name).name for name in names]
    _check_stratified(rules, negations)
    return rules


def _declare(rules: Rules, path: Path, node: Node, is_symbol: dict[str, bool]) -> Relation:
    doc, name, *columns = node.children
    if name in rules.relations:
        raise _error(path, name, f"`{name}` is already declared in {rules.relations[name].file}")
    relation = rules.relations[str(name)] = Relation(str(name), [], " ".join((doc or "")[3:-2].split()), path.name)
    for column_name, type in (column.children for column in columns):
        if type not in is_symbol:
            raise _error(path, type, f"unknown type `{type}`; a column is a `number`, a `symbol` or a subtype")
        relation.columns.append(Column(str(column_name), str(type), is_symbol[type]))
    return relation


def _relation(rules: Rules, path: Path, name: Token) -> Relation:
    if name not in rules.relations:
        raise _error(path, name, f"`{name}` is not declared")
    return rules.relations[name]


def _alternatives(body: Node) -> list[list[Node]]:
    """A body as a disjunction of lists of literals."""
    if body.data == "disjunction":
        return [literals for child in body.children for literals in _alternatives(child)]
    if body.data == "conjunction":
        choices = product(*map(_alternatives, body.children))
        return [[literal for literals in choice for literal in literals] for choice in choices]
    return [[body]]


def _add_clause(rules: Rules, path: Path, node: Node) -> list[tuple[Path, Token, str]]:
    """Returns each relation that must be complete before the clause runs, with the clause's own relation."""
    head, *rest = node.children
    bodies = _alternatives(rest[0]) if rest and rest[0].data == "disjunction" else [[]]
    relation, negations = _relation(rules, path, head.children[0]), []
    for literals in bodies:
        writer = _ClauseWriter(rules, path)
        body = "; ".join(map(writer.literal, literals))
        text = f"{writer.atom(head)} :- {body}." if body else f"{writer.atom(head)}."
        writer.check_grounded(head, literals)
        needs = [str(literal.children[0]) for literal in literals if literal.data == "atom"]
        relation.clauses.append(Clause(text, needs, sorted({*needs, *map(str, writer.completed)})))
        negations += [(path, name, relation.name) for name in writer.completed]
    return negations


def _variables(node: Node) -> list[Token]:
    return [found.children[0] for found in node.find_data("variable")]


@dataclass
class _ClauseWriter:
    rules: Rules
    path: Path
    completed: list[Token] = field(default_factory=list)
    is_symbol: dict[str, bool] = field(default_factory=dict)
    ordered: list[Token] = field(default_factory=list)
    fresh: int = 0

    def term(self, node: Node, name_wildcards: bool = False) -> str:
        first = node.children[0]
        if node.data == "variable":
            if first == "_" and name_wildcards:
                self.fresh += 1
                return f"W{self.fresh}"
            return "_" if first == "_" else f"V_{first}"
        if node.data == "constant":
            if first.type == "NUMBER" and (len(first) > 10 or int(first) > _LARGEST_NUMBER):
                raise _error(self.path, first, "a `number` has 32 bits")
            return str(int(first)) if first.type == "NUMBER" else str(first)
        self.ordered += _variables(node)
        if node.data == "negative":
            return f"(0-{self.term(first)})"
        if node.data == "extremum":
            left, right = map(self.term, node.children[1:])
            return f"({left}+({right}-{left}{'+' if first == 'max' else '-'}|{right}-{left}|)/2)"
        left, operator, right = node.children
        return f"({self.term(left)}{operator.replace('%', chr(92))}{self.term(right)})"

    def atom(self, node: Node, name_wildcards: bool = False) -> str:
        name, *terms = node.children
        columns = _relation(self.rules, self.path, name).columns
        if len(terms) != len(columns):
            listed = ", ".join(column.name for column in columns)
            raise _error(self.path, name, f"`{name}` has {len(columns)} columns ({listed}), not {len(terms)}")
        for term, column in zip(terms, columns, strict=True):
            first = term.children[0]
            if term.data == "variable":
                is_symbol = column.is_symbol if first == "_" else self.is_symbol.setdefault(first, column.is_symbol)
            else:
                is_symbol = term.data == "constant" and first.type == "STRING"
            if is_symbol != column.is_symbol:
                wanted = "a symbol" if column.is_symbol else "a number"
                raise _error(self.path, term, f"the column `{column.name}` of `{name}` takes {wanted}")
        arguments = ",".join(self.term(term, name_wildcards) for term in terms)
        return f"{predicate(name)}({arguments})" if terms else predicate(name)

    def literal(self, node: Node) -> str:
        if node.data == "atom":
            # clingo would first build a projection for `_`, which costs a pass over the whole relation.
            return self.atom(node, name_wildcards=True)
        if node.data == "negation":
            self.completed.append(node.children[0].children[0])
            return f"not {self.atom(node.children[0])}"
        if node.data == "comparison":
            left, operator, right = node.children
            if operator not in ("=", "!="):
                self.ordered += _variables(node)
            return f"{self.term(left)} {operator} {self.term(right)}"
        if node.data == "aggregate":
            return self._aggregate(node)
        raise _error(self.path, node, "an aggregate may not hold a disjunction")

    def _aggregate(self, node: Node) -> str:
        result, operator, function, *rest = node.children
        body = rest[-1].children if rest[-1].data == "conjunction" else rest[-1:]
        if any(literal.data == "aggregate" for literal in body):
            raise _error(self.path, node, "an aggregate may not hold another")
        first_wildcard = self.fresh + 1
        condition = ", ".join(map(self.literal, body))
        self.completed += [literal.children[0] for literal in body if literal.data == "atom"]
        # Soufflé aggregates over rows, clingo over distinct tuples, so the tuple names the whole row.
        row = sorted({f"V_{name}" for name in _variables(rest[-1]) if name != "_"})
        row += [f"W{number}" for number in range(first_wildcard, self.fresh + 1)]
        weight = "1" if function == "count" else f"V_{rest[0]}"
        self.fresh += 1
        total = f"W{self.fresh}"
        aggregate = f"{total} = #{function} {{ {','.join([weight, *row])} : {condition} }}"
        # The least or greatest of nothing is no row in Soufflé.
        return f"{aggregate}; #inf < {total}; {total} < #sup; {self.term(result)} {operator} {total}"

    def check_grounded(self, head: Node, literals: list[Node]) -> None:
        atoms = [term for literal in literals if literal.data == "atom" for term in literal.children[1:]]
        bound = {term.children[0] for term in atoms if term.data == "variable"}
        equations = [literal for literal in literals if literal.data in ("comparison", "aggregate")]
        for literal in equations * len(equations):
            left, operator, right = literal.children[:3]
            sides = [(left, None)] if literal.data == "aggregate" else [(left, right), (right, left)]
            for target, source in sides:
                known = source is None or bound.issuperset(_variables(source))
                if operator == "=" and target.data == "variable" and known:
                    bound.add(target.children[0])
        used = [
            name for literal in literals if literal.data != "aggregate" for name in _variables(literal) if name != "_"
        ]
        for name in _variables(head) + used:
            if name == "_" or name not in bound:
                raise _error(self.path, name, f"nothing gives `{name}` a value: it must occur in a positive atom")
        for name in self.ordered:
            if self.is_symbol.get(name):
                raise _error(self.path, name, f"`{name}` is a symbol, which has no order and no arithmetic")


def _check_stratified(rules: Rules, negations: list[tuple[Path, Token, str]]) -> None:
    sources: dict[str, set[str]] = {}
    for path, name, head in negations:
        if name not in sources:
            sources[name] = {relation.name for relation in rules.needed_for([name])}
        if head in sources[name]:
            raise _error(path, name, f"`{head}` negates or aggregates `{name}`, which depends on `{head}` itself")
