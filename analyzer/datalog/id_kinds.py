"""Finds an `Op` where a `Use` belongs, and the like. To Soufflé all ids are numbers, so such a rule is just empty."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from whycopy.datalog.rules import Column, RuleError, Rules
from whycopy.datalog.syntax import Node, Statement, aggregated, atoms, bodies

Kinds = frozenset[str]

_IDS: Kinds = frozenset({"Op", "Use", "Value", "Block", "Region"})
_ANYTHING = _IDS | {"number"}
_BRIDGES = {
    frozenset({"Op", "Use"}): "`operand(use, op, _, _)` relates an operand to its operation",
    frozenset({"Use", "Value"}): "`operand(use, _, _, value)` relates an operand to its value",
    frozenset({"Op", "Value"}): "`result(value, op, _)` relates a result to its operation",
    frozenset({"Op", "Block"}): "`operation(op, _, block, _)` relates an operation to its block",
    frozenset({"Op", "Region"}): "`region(region, op, _, _)` relates a region to its operation",
    frozenset({"Block", "Region"}): "`block(block, region, _)` relates a block to its region",
}


def check_id_kinds(clauses: list[Statement], rules: Rules, built_in: Rules) -> Iterator[str]:
    """Raises for a rule that can match nothing. One alternative of that kind, or a misdeclared column, is a warning."""
    kinds = _Kinds(clauses, rules, built_in)
    for statement in clauses:
        head = statement.node.children[0]
        possible, dead = [], []
        for literals in bodies(statement.node):
            try:
                possible.append(kinds.of_variables(literals, statement))
            except RuleError as error:
                dead.append(error)
        if not possible:
            raise dead[0]
        yield from (str(error).replace(": `", ": warning: `", 1) for error in dead)
        for known in possible:
            for term, column in zip(head.children[1:], rules.relations[head.children[0]].columns, strict=True):
                given = known.get(term.children[0]) if term.data == "variable" else None
                is_own = head.children[0] not in built_in.relations
                if given and not given & (wanted := _declared(column, is_own)):
                    cause = _mismatch(term, given, f"the column `{column.name}` of `{head.children[0]}`", wanted)
                    if not is_own:
                        raise statement.error(term, cause)
                    yield statement.warning(term, cause)


def _declared(column: Column, is_own: bool) -> Kinds:
    if column.type in (*_IDS, "Id"):
        return _IDS if column.type == "Id" else frozenset({column.type})
    return frozenset({"number"}) if column.type == "number" and not is_own else _ANYTHING


def _mismatch(term: Node, given: Kinds, where: str, wanted: Kinds) -> str:
    def described(kinds: Kinds) -> str:
        return " or ".join(
            f"{'an' if kind in ('Op', 'Id') else 'a'} `{kind}`" for kind in (["Id"] if kinds == _IDS else sorted(kinds))
        )

    bridge = f"; {_BRIDGES[given | wanted]}" if given | wanted in _BRIDGES else ""
    return f"`{term.children[0]}` is {described(given)}, but {where} is {described(wanted)}{bridge}"


class _Kinds:
    """A user's own column holds what its rules put there, whatever its declaration says."""

    def __init__(self, clauses: list[Statement], rules: Rules, built_in: Rules) -> None:
        self._rules, self._built_in = rules, built_in
        self._derived: dict[tuple[str, int], Kinds] = defaultdict(frozenset)
        own = [each.node for each in clauses if each.node.children[0].children[0] not in built_in.relations]
        before = None
        while before != self._derived:
            before = dict(self._derived)
            for clause in own:
                name, *terms = clause.children[0].children
                for known in map(self.of_variables, bodies(clause)):
                    for index, (term, column) in enumerate(zip(terms, rules.relations[name].columns, strict=True)):
                        given = known.get(term.children[0], _ANYTHING) if term.data == "variable" else _ANYTHING
                        self._derived[str(name), index] |= _declared(column, True) if given == _ANYTHING else given

    def _of_column(self, name: str, index: int) -> Kinds:
        relation, is_own = self._rules.relations[name], name not in self._built_in.relations
        return self._derived[name, index] if is_own and relation.clauses else _declared(relation.columns[index], is_own)

    def of_variables(self, literals: list[Node], blamed: Statement | None = None) -> dict[str, Kinds]:
        """With `blamed`, a variable that can be of no kind is an error in that statement."""
        return self._narrowed({}, literals, blamed)

    def _narrowed(self, outside: dict[str, Kinds], literals: list[Node], blamed: Statement | None) -> dict[str, Kinds]:
        known = dict(outside)

        def meet(term: Node, wanted: Kinds, where: str) -> Kinds:
            given = known.get(term.children[0], _ANYTHING)
            if blamed and given and wanted and not given & wanted:
                raise blamed.error(term, _mismatch(term, given, where, wanted))
            return given & wanted

        def visit(atom: Node, binds: bool) -> None:
            name, *terms = atom.children
            for index, (term, column) in enumerate(zip(terms, self._rules.relations[name].columns, strict=True)):
                if term.data == "variable" and term.children[0] != "_" and not column.is_symbol:
                    common = meet(term, self._of_column(str(name), index), f"the column `{column.name}` of `{name}`")
                    known.update({str(term.children[0]): common} if binds else {})

        for literal in (each for each in literals if each.data == "atom"):
            visit(literal, binds=True)
        for left, operator, right in (each.children for each in literals if each.data == "comparison"):
            if operator in ("=", "!=") and left.data == right.data == "variable":
                common = meet(left, known.get(right.children[0], _ANYTHING), f"`{right.children[0]}`")
                known.update({str(side.children[0]): common for side in (left, right) if operator == "="})
        for atom in atoms([each for each in literals if each.data == "negation"]):
            visit(atom, binds=False)
        for aggregate in (each for each in literals if each.data == "aggregate"):
            self._narrowed(known, aggregated(aggregate), blamed)
        return known
