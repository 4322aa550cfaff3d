"""What Soufflé demands of types and rules. clingo demands less, so these checks keep the two from disagreeing."""

from __future__ import annotations

from lark import Token

from whycopy.datalog.rules import Relation
from whycopy.datalog.syntax import Node, Statement, aggregated, atoms, needs_and_binds, quoted, variables


class Types:
    """Each type as the set of the primitive types and subtypes whose values it holds."""

    def __init__(self) -> None:
        self.members = {"number": {"number"}, "symbol": {"symbol"}}
        # What each type other than a union is an alias of, which may be itself.
        self._canonical = {"number": "number", "symbol": "symbol"}

    def declare(self, statement: Statement) -> None:
        name, *bases = statement.node.children
        if name in self.members or name in ("float", "unsigned"):
            raise statement.error(name, f"there is already a type `{name}`")
        for base in bases:
            if base not in self.members:
                raise statement.error(base, f"unknown type `{base}`")
            if self.is_symbol(base) != self.is_symbol(bases[0]):
                raise statement.error(base, "a union may not mix numbers and symbols")
        parent = self._canonical.get(bases[0]) if len(bases) == 1 else None
        if statement.node.data == "union":
            self.members[name] = {member for base in bases for member in self.members[base]}
            self._canonical |= {name: parent} if parent else {}
        elif parent is None:
            raise statement.error(bases[0], f"the union `{bases[0]}` cannot have a subtype")
        else:
            for members in self.members.values():
                members |= {name} if parent in members else set()
            self.members[name], self._canonical[name] = {name}, name

    def is_symbol(self, type: str) -> bool:
        return self.members[type] <= self.members["symbol"]


def check_types(
    statement: Statement, head: Node, literals: list[Node], relations: dict[str, Relation], types: Types
) -> None:
    numbers, symbols = types.members["number"], types.members["symbol"]
    inferred: dict[str, set[str]] = {}

    def type_of(term: Node) -> set[str]:
        if variable := _variable(term):
            return inferred.get(variable, numbers | symbols)
        return symbols if term.data in ("concatenation", "numeral") or quoted(term) is not None else numbers

    def narrow(term: Node, allowed: set[str], cause: str) -> None:
        if not (common := type_of(term) & allowed):
            raise statement.error(term, cause)
        if (variable := _variable(term)) and variable != "_":
            inferred[variable] = common

    nodes = [node for outer in (*literals, head) for node in outer.iter_subtrees_topdown()]
    negated = {id(node.children[0]) for node in nodes if node.data == "negation"}
    in_body: set[str] = set()
    for atom in (node for node in nodes if node.data == "atom"):
        name, *terms = atom.children
        columns = relations[name].columns
        if len(terms) != len(columns):
            listed = ", ".join(column.name for column in columns)
            raise statement.error(name, f"`{name}` has {len(columns)} columns ({listed}), not {len(terms)}")
        for term, column in zip(terms, columns, strict=True):
            takes = f"the column `{column.name}` of `{name}` takes"
            kind, wanted = (symbols, "a symbol") if column.is_symbol else (numbers, "a number")
            narrow(term, kind, f"{takes} {wanted}")
            if id(atom) in negated or term.data != "variable":
                continue
            if atom is head and term.children[0] in in_body and not type_of(term) <= types.members[column.type]:
                raise statement.error(term, f"{takes} only values of the type `{column.type}`")
            narrow(term, types.members[column.type], f"{takes} only values of the type `{column.type}`")
            in_body |= set() if atom is head else {term.children[0]}
    comparisons = [node.children for node in nodes if node.data == "comparison"]
    for left, _, right in comparisons * len(comparisons):
        for one, other in ((left, right), (right, left)):
            narrow(one, type_of(other), "the two sides of this comparison have different types")
    for node in nodes:
        if node.data == "aggregate":
            if any(inner.data in ("aggregate", "disjunction") for inner in aggregated(node)):
                raise statement.error(node, "an aggregate may hold neither another aggregate nor a disjunction")
            numeric = [node.children[0], *node.children[3:-1]]
        elif node.data in ("operation", "negative", "extremum") or _is_ordering(node):
            numeric = [term for term in node.children if not isinstance(term, Token)]
        else:
            if node.data == "numeral":
                narrow(node.children[0], numbers, "`to_string` takes a number")
            for term in node.children if node.data in ("concatenation", "containment", "absence") else ():
                narrow(term, symbols, "this must be a symbol; `to_string(...)` makes one of a number")
            continue
        for term in numeric:
            narrow(term, numbers, "a symbol has no order and no arithmetic")


def _variable(term: Node) -> str | None:
    """What an aggregate ranges over is a bare token."""
    if isinstance(term, Token):
        return str(term)
    return str(term.children[0]) if term.data == "variable" else None


def _is_ordering(node: Node) -> bool:
    return bool(node.data == "comparison" and node.children[1] not in ("=", "!="))


def check_terms(statement: Statement, head: Node, literals: list[Node]) -> None:
    ignored = {id(term) for atom in atoms(literals) for term in atom.children}
    for node in (inner for outer in (head, *literals) for inner in outer.iter_subtrees_topdown()):
        if node.data == "variable" and node.children[0] == "_" and id(node) not in ignored:
            raise statement.error(node, "`_` may stand only for a whole column of an atom in the body")
        if node.data == "operation" and node.children[1] in ("/", "%"):
            divisor = node.children[2]
            if divisor.data == "constant" and int(divisor.children[0]) == 0:
                raise statement.error(divisor, "division by zero")


def check_grounded(statement: Statement, head: Node, literals: list[Node]) -> None:
    bound = _check_bound(statement, [head], literals, set())
    for aggregate in (literal for literal in literals if literal.data == "aggregate"):
        inside = _check_bound(statement, [], aggregated(aggregate), bound)
        for target in aggregate.children[3:-1]:
            if target not in inside - bound:
                raise statement.error(target, f"`{target}` must get its value inside the aggregate, and only there")


def _check_bound(statement: Statement, heads: list[Node], literals: list[Node], outside: set[str]) -> set[str]:
    """The variables that have a value after the literals, which must be all that they and the heads need."""
    bound, whole = set(outside), [*heads, *literals]
    known = -1
    while known < len(bound):
        known = len(bound)
        for literal in literals:
            needs, binds = needs_and_binds(literal, whole, bound)
            bound |= binds if needs <= bound or literal.data == "atom" else set()
    for position, node in enumerate(whole):
        needed = set(variables(node)) if position < len(heads) else needs_and_binds(node, whole, bound)[0]
        for name in variables(node):
            if name in needed - bound:
                raise statement.error(name, f"nothing gives `{name}` a value: it must occur in a positive atom")
    return bound


def check_plan(statement: Statement, literals: list[Node], recursive: set[str]) -> None:
    """Soufflé runs a version of the rule for each recursive atom, and a plan orders all atoms for one version."""
    joined = [literal.children[0] for literal in literals if literal.data == "atom"]
    versions = sum(name in recursive for name in joined)
    plan = statement.node.children[-1]
    for order in plan.children if plan.data == "plan" else ():
        version, *positions = map(int, order.children)
        if version >= versions:
            raise statement.error(order, f"the rule has {versions} recursive atoms, and so no version {version}")
        if sorted(positions) != list(range(1, len(joined) + 1)):
            raise statement.error(order, f"a plan for this rule names each atom from 1 to {len(joined)} once")
