"""Notes on work that is no copy to bufferization: operations that only move data, and what constants alone decide."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from whycopy.arithmetic.rearrangements import COPYING_NAMES
from whycopy.base import wording
from whycopy.base.findings import Cost, Finding
from whycopy.datalog.tables import Tables
from whycopy.diagnosis.prices import Costs, amount
from whycopy.facts.places import Places
from whycopy.folds import all_folds
from whycopy.frontend.ir import Operation, Value
from whycopy.frontend.program import Program

RELATIONS = ["rearrangement", "same_on_every_call", "constant_work", "contents_read"]
_FOLD = "read-through"
# A network has hundreds of small ones, so those of one kind in one function are one note.
_SMALL_BYTES = 64 << 10
_MOST_LINES = 8


def may_occur(program: Program) -> bool:
    """Even where nothing is allocated."""
    return bool(program.named(*COPYING_NAMES))


class _Work(NamedTuple):
    op: Operation
    result: Value
    written: Cost
    """The result, as if it were copied."""
    is_foldable: bool
    earlier_bytes: int = 0
    """What the steps of a constant computation before this last one write."""

    @property
    def bytes(self) -> int:
        return self.written.copied_bytes + self.earlier_bytes


def hidden_work(tables: Tables, places: Places, costs: Costs) -> Iterator[tuple[int, Finding]]:
    foldable = {row.site for row in tables.legal if row.fold == _FOLD}
    constant = {row.value for row in tables.same_on_every_call}

    def work(value: int) -> _Work:
        result = places.program.value(value)
        op = result.producer
        assert op
        return _Work(op, result, costs.of_buffer(result, op, allocations=0, copies=1), op.id in foldable)

    moves = [work(row.result) for row in tables.rearrangement if row.result not in constant]
    yield from _notes("data-movement", moves, places, _movement)
    results = sorted(row.value for row in tables.constant_work)
    steps = _earlier_steps(tables, places.program, results, constant)
    ends = [work(each)._replace(earlier_bytes=sum(work(step).bytes for step in steps[each])) for each in results]
    yield from _notes("constant-work", ends, places, _constant)


def _earlier_steps(tables: Tables, program: Program, results: list[int], constant: set[int]) -> dict[int, list[int]]:
    """The tensors that are computed on the way to each result. One that several share goes to the first."""
    inputs = defaultdict(list)
    for row in tables.contents_read if results else ():
        if row.definition in constant:
            inputs[program.use(row.use).op].append(program.value(row.definition))
    steps: dict[int, list[int]] = defaultdict(list)
    seen = set(results)
    for result in results:
        stack = [program.value(result)]
        while stack:
            maker = stack.pop().producer
            for value in inputs.pop(maker, ()) if maker else ():
                if value.id not in seen and value.producer and value.producer.name != "arith.constant":
                    seen.add(value.id)
                    steps[result].append(value.id)
                    stack.append(value)
    return steps


def _movement(work: _Work, size: str) -> tuple[str, str, str]:
    """A message, the text of the label, and what to do by hand."""
    source = work.op.operands[0].name
    return (
        f"`{work.op.name}` only moves the elements of `{source}`, and writes {size} to do so",
        f"this holds nothing but the elements of `{source}`",
        f"let the producer of `{source}` write this layout, or let the readers index `{source}` itself",
    )


def _constant(work: _Work, size: str) -> tuple[str, str, str]:
    earlier = f", after earlier steps that write {wording.size(work.earlier_bytes)}" * bool(work.earlier_bytes)
    return (
        f"`{work.op.name}` computes {size} from constants alone, again on each call{earlier}",
        "this is the same on every call",
        f"compute `{work.result.name}` ahead of time, and store it as a constant",
    )


def _notes(
    code: str, works: Sequence[_Work], places: Places, words: Callable[[_Work, str], tuple[str, str, str]]
) -> Iterator[tuple[int, Finding]]:
    alike: dict[object, list[_Work]] = defaultdict(list)
    for work in sorted(works, key=lambda work: (-work.bytes, work.result.id)):
        kind = (
            places.program.chunk_of(work.op.id),
            places.surroundings(work.op.block)[0],
            work.op.name,
            work.is_foldable,
        )
        alike[kind if work.bytes < _SMALL_BYTES else work.result].append(work)
    for group in alike.values():
        largest, *others = group
        written = largest.written
        size = amount(written.bytes, written.total_bytes, written.formula) or f"a {written.type}"
        message, label, remedy = words(largest, size)
        total = sum(each.bytes for each in group)
        notes = [f"it runs {written.runs:,} times in each call"] if written.runs and written.runs > 1 else []
        if others:
            is_exact = all(None not in (each.written.bytes, each.written.runs) for each in group)
            together = f" ({'at least ' * (not is_exact)}{wording.size(total)} in all)" * bool(total)
            message += f"; so {'does' if len(others) == 1 else 'do'} {len(others):,} more{together}"
            lines = [str(places.line(each.op)) for each in others[:_MOST_LINES]]
            lines += [f"{len(others) - _MOST_LINES:,} more"] * (len(others) > _MOST_LINES)
            notes.append(f"the others are on line{'s' * (len(others) > 1)} {wording.listed(lines)}")
        if largest.is_foldable:
            remedy = f"`whycopy fold --only {_FOLD}` {all_folds()[_FOLD].summary}"
        yield (
            largest.op.id,
            places.finding(
                code,
                "note",
                largest.op,
                message,
                labels=(places.label("op", largest.result, label),),
                notes=tuple(notes),
                help=remedy,
                fold=_FOLD * largest.is_foldable,
                work_bytes=total,
            ),
        )
