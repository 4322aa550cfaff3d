"""Moves and repeats operations. No name may be defined again inside its own scope, so some change on the way."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from whycopy.folds.edits import Edit, edited, own_lines
from whycopy.folds.printing import fresh_names, indentation, insert_above, reindented
from whycopy.frontend.ir import Operation, Region, Use, Value
from whycopy.frontend.program import Program

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|(?:\r?\n)?[ \t]*//[^\r\n]*')


def _without_comments(text: str) -> str:
    """A comment may be a FileCheck directive, which must not be there twice."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "", text)


def _stem(value: Value) -> str:
    return value.name.partition("#")[0]


def _defined_in(region: Region) -> Iterator[Value]:
    for block in region.blocks:
        yield from block.arguments
        yield from (result for op in block.operations for result in op.results)


class _Names:
    def __init__(self, program: Program) -> None:
        self.in_region: dict[Region, set[str]] = {}
        self.values: dict[str, list[Value]] = defaultdict(list)
        for region in program.regions:
            defined = [value for value in _defined_in(region) if value.name.startswith("%")]
            self.in_region[region] = set(map(_stem, defined))
            for value in defined:
                self.values[_stem(value)].append(value)
        for values in self.values.values():
            values.sort(key=lambda value: value.id)


def _renamed(program: Program, near: Operation, values: Iterable[Value]) -> list[Edit]:
    """Give each of `values` a fresh name, where it is defined and where it is used."""
    fresh: dict[int, str] = {}
    edits = {}
    for value in values:
        if value.start not in fresh:
            fresh[value.start] = fresh_names(program, near).fresh(value.name)
        for start in (value.start, *(use.start for use in value.uses if use.op.form != "implicit")):
            edits[start] = Edit(start, start + len(_stem(value)), fresh[value.start])
    return list(edits.values())


def _unshadowed(program: Program, op: Operation, anchor: Operation) -> list[Edit]:
    """Rename what `op` defines in its regions, where the name is taken at `anchor`."""
    taken = [program.derived(_Names).in_region[outer.block.region] for outer in (anchor, *anchor.ancestors())]
    inner = (entity for entity in map(program.entity, range(op.id, op.last + 1)) if isinstance(entity, Value))
    return _renamed(program, anchor, (value for value in inner if any(_stem(value) in names for names in taken)))


def repeated(program: Program, op: Operation, anchor: Operation, operands: Mapping[Use, str]) -> tuple[str, str]:
    """The text of `op` as it can stand above `anchor`, with other `operands`; and the name of its first result."""
    text, first = program.chunk_of(op.id).source.text, op.results[0]
    names = {result.start: result for result in op.results}
    fresh = {start: fresh_names(program, anchor).fresh(result.name) for start, result in names.items()}
    edits = [Edit(start, start + len(_stem(result)), fresh[start]) for start, result in names.items()]
    edits += [Edit(use.start, use.end, name) for use, name in operands.items()]
    copy = _without_comments(edited(text, op.start, op.end, [*edits, *_unshadowed(program, op, anchor)]))
    name = fresh[first.start] + first.name.removeprefix(_stem(first))
    return reindented(copy, indentation(text, op.start), indentation(text, anchor.start)), name


def _move(text: str, op: Operation, anchor: Operation, changes: Sequence[Edit]) -> list[Edit]:
    lines, starts_line = own_lines(text, op), "\n" in insert_above(text, anchor, [""]).text
    # A comment behind the operation goes with it, unless code would then follow on the comment's line.
    if lines and starts_line:
        removal, end = lines, lines[0] + len(text[slice(*lines)].rstrip("\r\n"))
    else:
        removal, end = (op.start, op.end), op.end
    moved = reindented(
        edited(text, op.start, end, changes), indentation(text, op.start), indentation(text, anchor.start)
    )
    return [Edit(*removal, ""), insert_above(text, anchor, [moved])._replace(origin=op.start)]


def sunk(program: Program, op: Operation, anchor: Operation, changes: Sequence[Edit]) -> list[Edit]:
    """Move `op`, with `changes` inside it, down to just above `anchor`."""
    return _move(program.chunk_of(op.id).source.text, op, anchor, [*changes, *_unshadowed(program, op, anchor)])


def hoisted(program: Program, ops: Sequence[Operation], anchor: Operation) -> list[Edit]:
    """Move `ops`, in their order, up to just above `anchor`."""
    text, moving, shadowed = program.chunk_of(anchor.id).source.text, set(ops), []
    for result in (result for op in ops for result in op.results):
        namesakes = program.derived(_Names).values[_stem(result)]
        first, last = (bisect_left(namesakes, id, key=lambda value: value.id) for id in (anchor.id, result.owner.id))
        shadowed += [value for value in namesakes[first:last] if moving.isdisjoint(_around(value))]
    return [*(edit for op in ops for edit in _move(text, op, anchor, [])), *_renamed(program, anchor, shadowed)]


def _around(value: Value) -> list[Operation]:
    op = value.block.region.op
    return [op, *op.ancestors()] if op else []
