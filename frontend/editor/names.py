"""The one source of fresh names, and the names that are taken at a place.

MLIR lets no name be defined again where an earlier definition is in scope, so code that moves may need new ones.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, groupby

from whycopy.frontend.ir import Operation, Region, Use, Value
from whycopy.frontend.program import Program

_PRINTER_MADE = re.compile(r"%(\d+|arg\d+|c-?\d+\w*|cst\w*|\w+_\d+)")


def stem(named: Value | Use) -> str:
    """`%r` of `%r#1`."""
    return named.name.partition("#")[0]


def result_groups(op: Operation) -> list[list[Value]]:
    """The results of `op` by the name that they share: `%a, %b:2 = ...` has two groups, and unnamed results none."""
    named = op.results if op.start < op.name_start else []
    return [list(group) for _, group in groupby(named, lambda result: result.start)]


def group_members(name: str, size: int) -> list[str]:
    """How uses spell the results that `group_definition(name, size)` defines."""
    return [name] if size == 1 else [f"{name}#{index}" for index in range(size)]


def group_definition(name: str, size: int) -> str:
    return name if size == 1 else f"{name}:{size}"


def defined_inside(program: Program, op: Operation) -> Iterator[Value]:
    """The named values in the regions of `op`, at any depth."""
    entities = map(program.entity, range(op.id, op.last + 1))
    return (entity for entity in entities if isinstance(entity, Value) and entity.name.startswith("%"))


def scope_of(op: Operation) -> Region:
    """The body of the function around `op`, or else the top level of its chunk."""
    *_, outermost = nest = [op, *op.ancestors()]
    inside = (inner for inner in nest if inner.parent is not None and inner.parent.name.endswith("func"))
    return next(inside, outermost).block.region


class Definitions:
    """Where each name of a program is defined. Get it through `Program.derived`."""

    def __init__(self, program: Program) -> None:
        self.in_region: dict[Region, dict[str, Value]] = defaultdict(dict)
        self._by_name: dict[str, list[Value]] = defaultdict(list)
        for entity in map(program.entity, range(1, program.size)):
            if isinstance(entity, Value):
                self.in_region[entity.block.region][stem(entity)] = entity
                self._by_name[stem(entity)].append(entity)

    def around(self, name: str, op: Operation) -> Iterator[Value]:
        """The values of this name in the regions that hold `op`."""
        regions = (outer.block.region for outer in (op, *op.ancestors()))
        return (self.in_region[region][name] for region in regions if name in self.in_region[region])

    def between(self, name: str, first: int, last: int) -> Sequence[Value]:
        """The values of this name with an id from `first` up to `last`."""
        values = self._by_name.get(name, [])
        low, high = (bisect_left(values, id, key=lambda value: value.id) for id in (first, last))
        return values[low:high]


class FreshNames:
    """Names that clash with nothing in or around one function, nor with each other."""

    def __init__(self, program: Program, scope: Region) -> None:
        self._definitions, self._function = program.derived(Definitions), scope.op
        entities = map(program.entity, range(scope.id, scope.last + 1))
        self._taken = {stem(entity) for entity in entities if isinstance(entity, Value)}
        numbers = [int(name[1:]) for name in self._taken if name[1:].isdecimal()]
        # MLIR's printer names arguments and constants itself, so those say nothing of the author's habit.
        chosen = sum(not _PRINTER_MADE.fullmatch(name) for name in self._taken)
        self._numbered = len(numbers) > 0 and 2 * len(numbers) >= chosen
        self._numbers = count(max(numbers, default=-1) + 1)
        self._suffixes: Counter[str] = Counter()

    def fresh(self, hint: str) -> str:
        """The next `%7` where values are numbered; elsewhere `%hint`, `%hint_0` and so on. `hint` may be a name."""
        word = hint.removeprefix("%").partition("#")[0]
        is_numbered = self._numbered or not word or word[0].isdecimal() or " " in word
        name = f"%{next(self._numbers)}" if is_numbered else f"%{word}"
        while name in self._taken or (self._function and any(self._definitions.around(name, self._function))):
            name = f"%{next(self._numbers)}" if is_numbered else f"%{word}_{self._suffixes[word]}"
            self._suffixes[word] += 1
        self._taken.add(name)
        return name
