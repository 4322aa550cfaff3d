"""One checked rule, from Soufflé's language to clingo's.

Soufflé joins atoms in the order written. clingo picks an order of its own, and one bad pick makes a rule quadratic. So
a body is cut into steps, joined through auxiliary predicates, such that no order within a step can do harm.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import count

from whycopy.datalog.rules import Rules, predicate
from whycopy.datalog.syntax import Node, aggregated, needs_and_binds, variables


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


def to_clingo(head: Node, literals: list[Node], rules: Rules, recursive: set[str], number: int) -> str:
    """`recursive` has the relations that depend on the head's; `number` is unique to the rule."""
    writer, step = _Writer(), _Step()
    texts: list[str] = []
    bound: set[str] = set()
    waiting = list(literals)
    while waiting:
        literal, binds = _next_literal(waiting, [head, *literals], bound)
        name = literal.children[0]
        is_filter = literal.data == "atom" and name not in recursive and binds <= bound and not _has_wildcard(literal)
        if literal.data == "atom" and not is_filter:
            key = _key(literal, rules)
            if not step.admits(binds, key):
                carried = bound & {variable for node in (head, *waiting) for variable in variables(node)}
                auxiliary = f"step_{number}_{len(texts)}({','.join(f'V_{variable}' for variable in sorted(carried))})"
                texts.append(f"{auxiliary} :- {'; '.join(step.literals)}.")
                step = _Step([auxiliary], [(carried, None)])
            step.atoms.append((binds, key))
        elif literal.data != "atom":
            step.computed |= dict.fromkeys(
                binds, 2 if literal.data == "aggregate" else len(set(variables(literal))) - 1
            )
        # A doubly negated atom is only ever tested, never enumerated.
        step.literals.append("not not " * is_filter + writer.literal(literal))
        bound |= binds
        waiting = [other for other in waiting if other is not literal]
    body = f" :- {'; '.join(step.literals)}" if literals else ""
    return "\n".join([*texts, f"{writer.atom(head)}{body}."])


def _next_literal(waiting: list[Node], whole: list[Node], bound: set[str]) -> tuple[Node, set[str]]:
    """A test or an equation as soon as it can run; else the next atom as written."""
    ready = [(literal, *needs_and_binds(literal, whole, bound)) for literal in waiting]
    tests = ((literal, binds) for literal, needs, binds in ready if literal.data != "atom" and needs <= bound)
    atoms = ((literal, binds) for literal, needs, binds in ready if literal.data == "atom" and needs <= bound | binds)
    return next(tests, None) or next(atoms, (ready[0][0], ready[0][2]))


def _has_wildcard(atom: Node) -> bool:
    return any(term.children[0] == "_" for term in atom.children[1:])


def _key(atom: Node, rules: Rules) -> str | None:
    """By convention a relation has few rows for each value of its first column, unless that is any `Id` or a symbol."""
    name, *terms = atom.children
    columns = rules.relations[name].columns
    if (
        not terms
        or terms[0].data != "variable"
        or (len(terms) > 1 and (columns[0].type == "Id" or columns[0].is_symbol))
    ):
        return None
    return str(terms[0].children[0])


class _Writer:
    def __init__(self) -> None:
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
        if node.data == "negative":
            return f"(0-{self.term(first)})"
        if node.data == "extremum":
            left, right = map(self.term, node.children[1:])
            # clingo has no such term. The quotient is 1 unless the difference is negative, and then 0.
            rise = f"({right}-{left})*(({right}-{left}+1)/(|{right}-{left}|+1))"
            return f"({left}+{rise})" if first == "max" else f"({right}-{rise})"
        operator = "\\" if node.children[1] == "%" else node.children[1]
        return f"({self.term(first)}{operator}{self.term(node.children[2])})"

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
        return self._aggregate(node)

    def _aggregate(self, node: Node) -> str:
        result, operator, function, *rest = node.children
        self._wildcards = []
        condition = ", ".join(map(self.literal, aggregated(node)))
        # Soufflé aggregates over rows, clingo over distinct tuples, so the tuple names the whole row.
        row = [*sorted({f"V_{name}" for name in variables(rest[-1])}), *self._wildcards]
        weight, total = "1" if function == "count" else f"V_{rest[0]}", f"W{next(self._numbers)}"
        aggregate = f"{total} = #{function} {{ {','.join([weight, *row])} : {condition} }}"
        # The least or greatest of nothing is no row in Soufflé.
        return f"{aggregate}; #inf < {total}; {total} < #sup; {self.term(result)} {operator} {total}"
