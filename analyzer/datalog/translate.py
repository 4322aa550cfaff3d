"""One checked rule, from Soufflé's language to clingo's.

Soufflé joins atoms in the order written. clingo picks an order of its own, and one bad pick makes a rule quadratic. So
a body is cut into steps, joined through auxiliary predicates, such that no order within a step can do harm.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from whycopy.datalog.rules import Rules, predicate
from whycopy.datalog.symbols import to_symbol
from whycopy.datalog.syntax import Node, aggregated, needs_and_binds, variables

Place = Callable[[Node], str]

_CHECKED = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "%": "remainder"}
# An `Id` may be a function or a block, and one plan may change every operation of a function.
_GROUP_TYPES = ("Id", "Plan")


@dataclass
class _Step:
    literals: list[str] = field(default_factory=list)
    atoms: list[tuple[set[str], str | None]] = field(default_factory=list)
    """The variables of each atom that generates rows, and the one that is its key."""
    computed: dict[str, int] = field(default_factory=dict)
    """The variables that an equation gives, with how many others each is computed from."""

    def admits(self, names: set[str], key: str | None) -> bool:
        """Any two atoms that share variables must share the key of one of them, unless they are the only two."""
        sources = [self.computed[name] for name in names if name in self.computed]
        if len(self.atoms) <= 1:
            # clingo can also run `x = y + 1` backwards.
            return all(number <= 1 for number in sources)
        shares_key = (not (shared := names & others) or bool(shared & {key, own}) for others, own in self.atoms)
        return not sources and all(shares_key)


def computes(node: Node) -> bool:
    """Whether it holds arithmetic that could leave the range of a `number`."""
    return any(
        inner.data == "operation"
        or (inner.data == "negative" and inner.children[0].data != "constant")
        or (inner.data == "aggregate" and inner.children[2] == "sum")
        for inner in node.iter_subtrees()
    )


def to_clingo(
    head: Node, literals: list[Node], rules: Rules, recursive: set[str], number: int, place: Place | None = None
) -> str:
    """`recursive` has the relations that depend on the head's; `number` is unique to the rule.

    With `place`, arithmetic goes through functions.py, which names that place if a result is out of range.
    """
    writer, step = _Writer(place), _Step()
    texts: list[str] = []
    bound: set[str] = set()
    waiting = list(literals)
    checked = {id(node) for node in (head, *literals) if computes(node)} if place else set()

    def next_step() -> _Step:
        carried = bound & {variable for node in (head, *waiting) for variable in variables(node)}
        auxiliary = f"step_{number}_{len(texts)}({','.join(f'V_{variable}' for variable in sorted(carried))})"
        texts.append(f"{auxiliary} :- {'; '.join(step.literals)}.")
        return _Step([auxiliary], [(carried, None)])

    while waiting:
        literal, binds = _next_literal(waiting, [head, *literals], bound, checked)
        name = literal.children[0]
        # Within a step, clingo could compute a result for a row that a test is about to drop.
        if id(literal) in checked and step.literals:
            step = next_step()
        is_filter = literal.data == "atom" and name not in recursive and binds <= bound and not _has_wildcard(literal)
        if literal.data == "atom" and not is_filter:
            key = _key(literal, rules)
            if not step.admits(binds, key):
                step = next_step()
            step.atoms.append((binds, key))
        elif literal.data != "atom":
            is_opaque = literal.data == "aggregate" or id(literal) in checked
            step.computed |= dict.fromkeys(binds, 2 if is_opaque else len(set(variables(literal))) - 1)
        # A doubly negated atom is only ever tested, never enumerated.
        step.literals.append("not not " * is_filter + writer.literal(literal))
        bound |= binds
        waiting = [other for other in waiting if other is not literal]
    if id(head) in checked and literals:
        step = next_step()
    body = f" :- {'; '.join(step.literals)}" if literals else ""
    return "\n".join([*texts, f"{writer.atom(head)}{body}."])


def _next_literal(waiting: list[Node], whole: list[Node], bound: set[str], checked: set[int]) -> tuple[Node, set[str]]:
    """A test or an equation as soon as it can run; else the next atom as written. Those `checked` keep their place."""
    ready = [(literal, *needs_and_binds(literal, whole, bound)) for literal in waiting]
    runnable = [
        (literal, binds)
        for literal, needs, binds in ready
        if needs <= (bound | binds if literal.data == "atom" else bound)
    ]
    tests = (each for each in runnable if each[0].data != "atom" and id(each[0]) not in checked)
    return next(tests, None) or next(iter(runnable), (ready[0][0], ready[0][2]))


def _has_wildcard(atom: Node) -> bool:
    return any(term.children[0] == "_" for term in atom.children[1:])


def _key(atom: Node, rules: Rules) -> str | None:
    """By convention a relation has few rows for each value of its first column, unless that names a group of rows."""
    name, *terms = atom.children
    if not terms or terms[0].data != "variable":
        return None
    first = rules.relations[name].columns[0]
    is_group = len(terms) > 1 and (first.type in _GROUP_TYPES or first.is_symbol)
    return None if is_group else str(terms[0].children[0])


class _Writer:
    def __init__(self, place: Place | None) -> None:
        self._place = place
        self._numbers = count()
        self._wildcards: list[str] = []

    def term(self, node: Node, name_wildcards: bool = False) -> str:
        first = node.children[0]
        if node.data == "variable":
            if first == "_" and name_wildcards:
                self._wildcards.append(f"W{next(self._numbers)}")
                return self._wildcards[-1]
            return "_" if first == "_" else f"V_{first}"
        if node.data == "constant":
            return str(int(first)) if first.type == "NUMBER" else str(first)
        if node.data in ("concatenation", "numeral"):
            return f"@{node.data}({','.join(map(self.term, node.children))})"
        if node.data == "negative":
            is_checked = self._place and computes(node)
            return self._checked("subtract", node, "0", self.term(first)) if is_checked else f"(0-{self.term(first)})"
        if node.data == "extremum":
            left, right = map(self.term, node.children[1:])
            if self._place:
                return f"@{first}imum({left},{right})"
            # clingo has no such term, and a call is slow. The quotient is 1 unless the difference is negative, and then
            # 0. The difference must itself be a `number`, as that of two ids or two sizes is.
            rise = f"({right}-{left})*(({right}-{left}+1)/(|{right}-{left}|+1))"
            return f"({left}+{rise})" if first == "max" else f"({right}-{rise})"
        if self._place:
            return self._checked(_CHECKED[node.children[1]], node, self.term(first), self.term(node.children[2]))
        operator = "\\" if node.children[1] == "%" else node.children[1]
        return f"({self.term(first)}{operator}{self.term(node.children[2])})"

    def _checked(self, function: str, node: Node, *arguments: str) -> str:
        assert self._place
        return f'@{function}("{to_symbol(self._place(node))}",{",".join(arguments)})'

    def atom(self, node: Node, name_wildcards: bool = False) -> str:
        name, *terms = node.children
        arguments = ",".join(self.term(term, name_wildcards) for term in terms)
        return f"{predicate(name)}({arguments})" if terms else predicate(name)

    def literal(self, node: Node) -> str:
        if node.data == "atom":
            # clingo would first build a projection for `_`, which costs a pass over the whole relation.
            return self.atom(node, name_wildcards=True)
        if node.data == "negation":
            return f"not {self.atom(node.children[0])}"
        if node.data == "comparison":
            return f"{self.term(node.children[0])} {node.children[1]} {self.term(node.children[2])}"
        if node.data in ("containment", "absence"):
            return f"@contains({','.join(map(self.term, node.children))}) = {int(node.data == 'containment')}"
        return self._aggregate(node)

    def _aggregate(self, node: Node) -> str:
        result, operator, function, *rest = node.children
        self._wildcards = []
        condition = ", ".join(map(self.literal, aggregated(node)))
        # Soufflé aggregates over rows, clingo over distinct tuples, so the tuple names the whole row.
        row = [*sorted({f"V_{name}" for name in variables(rest[-1])}), *self._wildcards]
        weight, total = "1" if function == "count" else f"V_{rest[0]}", f"W{next(self._numbers)}"
        if function == "sum" and self._place:
            # clingo's sum wraps around, which the sums of three groups of bits do not.
            parts = {
                f"{total}H": f"{weight}/1048576",
                f"{total}M": f"({weight}/1024)\\1024",
                f"{total}L": f"{weight}\\1024",
            }
            sums = [f"{name} = #sum {{ {','.join([part, *row])} : {condition} }}" for name, part in parts.items()]
            return "; ".join([*sums, f"{self.term(result)} {operator} {self._checked('total', node, *parts)}"])
        aggregate = f"{total} = #{function} {{ {','.join([weight, *row])} : {condition} }}"
        # The least or greatest of nothing is no row in Soufflé.
        return f"{aggregate}; #inf < {total}; {total} < #sup; {self.term(result)} {operator} {total}"
