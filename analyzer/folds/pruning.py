"""Takes results out of loops and conditionals, with the code that only they kept alive.

rules/folds/needed_values.dl has proven that all users of a dead value can go too. This only collects the edits.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from whycopy.datalog.engines import Table
from whycopy.folds import positions, printing
from whycopy.folds.edits import Edit, Rewrite
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source

RELATIONS = ("must_stay",)
WORDING = {
    "never-needed": "no effect and no returned value depends on this",
    "malformed": "its inits, block arguments and yields do not match its results",
    "inside-unknown-op": "it is inside this operation, whose meaning is unknown",
    "used-inside-unknown-op": "this use may have to be renamed, and it is inside an unknown operation",
}


def prune(
    program: Program, sites: Sequence[int], tables: dict[str, Table], invariant: Collection[int] = ()
) -> Iterator[Rewrite]:
    """Remove each site, an iter_arg or a result. Those in `invariant` give way to their inits; the others are dead."""
    must_stay = {op for (op,) in tables["must_stay"]}
    by_function: dict[int, list[int]] = defaultdict(list)
    for site in sites:
        by_function[printing.scope_of(program, _result(program.value(site))[0]).id].append(site)
    for first, *others in by_function.values():
        pruning = _Pruning(must_stay)
        for site in (first, *others):
            if site in invariant:
                pruning.forward(*_result(program.value(site)))
        pruning.remove([_result(program.value(site)) for site in (first, *others)])
        # Dead values feed each other, so the sites of a function go together or not at all.
        yield Rewrite(first, pruning.edits(program.chunk_of(first).source))
        yield from (Rewrite(site, ()) for site in others)


def _result(site: Value) -> tuple[Operation, int]:
    """The operation and the position among its results."""
    op = site.producer or site.block.region.op
    assert op is not None
    return op, site.index - (site.producer is None)


def _values_at(op: Operation, position: int) -> list[Value]:
    loop_values = [op.regions[0].blocks[0].arguments[position + 1]] if op.name == positions.LOOP else []
    return [op.results[position], *loop_values]


class _Pruning:
    def __init__(self, must_stay: Collection[int]) -> None:
        self._must_stay = must_stay
        self._replacement: dict[Value, Value] = {}
        self._dropped: dict[Operation, set[int]] = defaultdict(set)
        self._deleted: set[Operation] = set()
        self._released: set[Use] = set()
        self._lost_uses: Counter[Value] = Counter()
        self._used_results: dict[Operation, set[Value]] = {}
        self._waiting: list[tuple[Operation, int | None]] = []
        """Results to drop, and with None for a position, operations to delete."""

    def forward(self, loop: Operation, position: int) -> None:
        """Let the init stand for an iter_arg and its result. Call this in program order, so that chains collapse."""
        init = positions.init_at(loop, position).value
        init = self._replacement.get(init, init)
        for value in _values_at(loop, position):
            self._replacement[value] = init
            self._lost_uses[init] -= len(value.uses)

    def remove(self, results: Sequence[tuple[Operation, int]]) -> None:
        self._waiting += results
        while self._waiting:
            op, position = self._waiting.pop()
            if position is None:
                self._delete(op)
            elif position not in self._dropped[op]:
                self._drop(op, position)

    def _drop(self, op: Operation, position: int) -> None:
        self._dropped[op].add(position)
        for use in positions.supplies(op, position):
            self._release(use)
        for value in _values_at(op, position):
            self._remove_users(value)
        self._no_longer_used(op.results[position])

    def _delete(self, op: Operation) -> None:
        for result in op.results if op not in self._deleted else ():
            self._remove_users(result)
        nested = [op]
        while nested:
            inner = nested.pop()
            if inner not in self._deleted:
                self._deleted.add(inner)
                for use in inner.operands:
                    self._release(use)
                nested += (each for region in inner.regions for block in region.blocks for each in block.operations)

    def _remove_users(self, value: Value) -> None:
        for use in value.uses if value not in self._replacement else ():
            if use not in self._released:
                supplied = positions.supplied_result(use)
                self._waiting.append(_result(supplied) if supplied else (positions.receiver(use), None))

    def _release(self, use: Use) -> None:
        if use not in self._released:
            self._released.add(use)
            value = self._replacement.get(use.value, use.value)
            self._lost_uses[value] += 1
            if self._lost_uses[value] == len(value.uses):
                self._no_longer_used(value)

    def _no_longer_used(self, value: Value) -> None:
        op = value.producer
        if op is None or op.id in self._must_stay:
            return
        if op not in self._used_results:
            self._used_results[op] = {result for result in op.results if self._lost_uses[result] < len(result.uses)}
        self._used_results[op].discard(value)
        if not self._used_results[op]:
            self._waiting.append((op, None))

    def edits(self, source: Source) -> list[Edit]:
        edits = [printing.delete_operation(source.text, op) for op in self._deleted if op.parent not in self._deleted]
        names: dict[Value, str] = {}
        for op, dropped in self._dropped.items():
            if op not in self._deleted:
                edits += positions.drop(source, op, dropped)
                names |= {result: name for result, name in positions.new_names(op, dropped) if name != result.name}
        names |= {value: names.get(init, init.name) for value, init in self._replacement.items()}
        for value, name in names.items():
            edits += printing.rename_mentions(
                source.text, (use for use in value.uses if use not in self._released), name
            )
        return edits
