"""Which results and iter_args of one operation seem always equal. The kernel proves what a fold then claims."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator

from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.forwarding import forwarded
from whycopy.frontend.ir import Operation, Value
from whycopy.frontend.program import Program

POSITIONAL = ("scf.for", "affine.for", "scf.while", "scf.if", "scf.index_switch")
# Each round passes over the program, so their number is bounded to stay linear.
_MOST_ROUNDS = 8


def computation(op: Operation) -> Hashable | None:
    """What an operation on scalars does to its operands; None for any other operation."""
    values = (*op.results, *(use.value for use in op.operands))
    is_plain = op.name.startswith(("arith.", "index.", "math.")) and op.form != "guessed" and len(op.results) == 1
    if not is_plain or any(value.type.kind != "other" for value in values):
        return None
    return op.name, *sorted(op.attributes.items()), *(value.type for value in values)


class Twins:
    """Optimistic value numbering: all positions of one type are equal, until what they are given tells them apart."""

    def __init__(self, program: Program) -> None:
        self._choices: dict[Value, list[Value]] = defaultdict(list)
        for use, value in (pair for op in program.named(*POSITIONAL) for pair in forwarded(op) or ()):
            self._choices[value].append(use.value)
        self.first: dict[Value, Value] = {}
        """For each position that equals an earlier one, the earliest."""
        if max(Counter((value.owner, value.type) for value in self._choices).values(), default=0) > 1:
            self._refine([op for op in program.operations if computation(op)])

    def _refine(self, computed: list[Operation]) -> None:
        positions = sorted(self._choices, key=lambda value: value.id)
        classes = _firsts((value, (value.owner, value.type)) for value in positions)
        for _ in range(_MOST_ROUNDS):
            numbers, seen = dict(classes), dict[Hashable, Value]()
            for op in sorted(computed, key=lambda op: op.id):
                operands = (numbers.get(use.value, use.value) for use in op.operands)
                key = op.block if op.operands else None, computation(op), *operands
                numbers[op.results[0]] = seen.setdefault(key, op.results[0])
            refined = _firsts(
                (value, (classes[value], *(numbers.get(each, each) for each in self._choices[value])))
                for value in positions
            )
            if refined == classes or all(value is first for value, first in refined.items()):
                self.first = {value: first for value, first in refined.items() if value is not first}
                return
            classes = refined

    def lemmas(self, pairs: Iterable[tuple[Value, Value]]) -> Iterator[tuple[Value, Value, bool]]:
        """The equalities that those of `pairs` rest on, and they too, each with whether it is about two positions."""
        seen, waiting = set[tuple[Value, Value]](), list(pairs)
        while waiting:
            value, other = pair = waiting.pop()
            if value is not other and pair not in seen:
                seen.add(pair)
                yield value, other, value in self._choices
                waiting += zip(self._inputs(value), self._inputs(other), strict=False)

    def _inputs(self, value: Value) -> list[Value]:
        if value in self._choices or value.producer is None:
            return self._choices.get(value, [])
        return [use.value for use in value.producer.operands]


def _firsts(keyed: Iterable[tuple[Value, Hashable]]) -> dict[Value, Value]:
    seen: dict[Hashable, Value] = {}
    return {value: seen.setdefault(key, value) for value, key in keyed}


@relation
def twin_position(program: Program) -> Iterable[Row]:
    return ((value.id, first.id) for value, first in program.derived(Twins).first.items())
