"""Holds an edited program against its original: all that was not meant to change must be as it was.

That catches what no check of validity can, such as a name that now means another value of the same type.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from whycopy.frontend.ir import Block, Chunk, Operation, Use, Value


class Intent(NamedTuple):
    """What was meant to change, in terms of the original."""

    operands: Mapping[Use, Value | None]
    """None stands for a value that the original does not have."""
    moved: Mapping[Operation, Operation]
    """Each with the operation before whose place it now stands."""
    erased: Collection[Operation]
    dropped: Container[Value | Use]
    merged: Mapping[Operation, Operation]
    changed_attributes: Container[tuple[Operation, str]]
    carrying: Container[Operation] = ()
    """The loops that get one more result, block argument and init, and whose yields get one more operand."""
    realigned: Mapping[Operation, Sequence[Value]] = {}
    """For an `scf.while`, its results in their new order, among arguments of its test that are passed on too."""


def _operations(chunks: Sequence[Chunk], left_out: Container[Operation] = ()) -> Iterator[Operation]:
    blocks = [block for chunk in chunks for block in chunk.body.blocks]
    while blocks:
        for op in blocks.pop().operations:
            if op not in left_out and op.form != "implicit":
                yield op
                blocks += (block for region in op.regions for block in region.blocks)


def _blocks(op: Operation) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]


def departures(
    before: Sequence[Chunk], after: Sequence[Chunk], intent: Intent, origin: Callable[[int], int | None]
) -> Iterator[tuple[Operation, str]]:
    """`origin` gives the offset in the original of a character of the result, or None for a new one."""
    originals: dict[int | None, Operation] = {op.name_start: op for op in _operations(before, intent.erased)}
    origins = {new: origin(new.name_start) for new in _operations(after)}
    pairs = {new: old for new, start in origins.items() if (old := originals.get(start))}
    kept, absorbed = set(pairs.values()), {second: first for first, second in intent.merged.items()}
    erased = {op.name_start for op in intent.erased}
    yield from ((new, "it is still there") for new, start in origins.items() if start in erased)
    values: dict[Value, Value] = {}
    for new, old in pairs.items():
        defined, expected = (
            _realigned(new, intent.realigned[old])
            if old in intent.realigned
            else _defined(new, but_last=old in intent.carrying),
            [value for value in _expected_values(old, intent) if value not in intent.dropped],
        )
        if [value.type for value in defined] != [value.type for value in expected] and new.form != "guessed":
            yield new, "its results or block arguments have changed"
        values.update(zip(defined, expected, strict=False))
    for new, old in pairs.items():
        wanted = [
            intent.operands.get(use, use.value) for use in _expected_operands(old, intent) if use not in intent.dropped
        ]
        if old.name == "scf.condition" and old.parent and old.parent in intent.realigned:
            order = intent.realigned[old.parent]
            wanted[1:] = [wanted[1 + value.index] if value.producer else value for value in order]
        has_more = old in intent.carrying or (old.name == "scf.yield" and old.parent in intent.carrying)
        if [values.get(use.value) for use in new.operands[: -1 if has_more else None]] != wanted:
            yield new, "its operands are not those that were meant"
        if new.attributes != old.attributes and _has_other_attributes(new, old, intent):
            yield new, "its attributes have changed"
        if (pairs.get(new.parent) if new.parent else None) is not (old.parent and absorbed.get(old.parent, old.parent)):
            yield new, "it lies in another operation"
        yield from _out_of_order(new, pairs, intent) if new.regions else ()
    for old in originals.values():
        # The text may leave out a terminator without operands.
        if (
            old not in kept
            and old not in absorbed
            and not (old.name.endswith(".yield") and _yields_nothing(old, intent, absorbed))
        ):
            yield old, "it is gone"


def _has_other_attributes(new: Operation, old: Operation, intent: Intent) -> bool:
    # The sizes of the segments follow the operands, and the verifier checks them against those.
    names = {*new.attributes, *old.attributes} - {"operandSegmentSizes"}
    differing = (name for name in names if new.attributes.get(name) != old.attributes.get(name))
    return any((old, name) not in intent.changed_attributes for name in differing)


def _yields_nothing(op: Operation, intent: Intent, absorbed: Container[Operation]) -> bool:
    return op.parent in absorbed or all(use in intent.dropped for use in op.operands)


def _defined(op: Operation, *, but_last: bool = False) -> list[Value]:
    if not op.regions and not but_last:
        return op.results
    lists = (op.results, *(block.arguments for block in _blocks(op)))
    return [value for values in lists for value in values[: -1 if but_last else None]]


def _realigned(loop: Operation, order: Sequence[Value]) -> list[Value]:
    """What the loop defines, less what is new, in the order of the original."""
    places = [place for _, place in sorted((value.index, place) for place, value in enumerate(order) if value.producer)]
    test, body = (block.arguments for block in _blocks(loop))
    if not len(loop.results) == len(body) == len(order):
        return []
    return [*(loop.results[place] for place in places), *test, *(body[place] for place in places)]


def _expected_values(op: Operation, intent: Intent) -> list[Value]:
    if (second := intent.merged.get(op)) is None:
        return _defined(op)
    return [*op.results, *second.results, *_blocks(op)[0].arguments, *_blocks(second)[0].arguments[1:]]


def _expected_operands(op: Operation, intent: Intent) -> list[Use]:
    if second := intent.merged.get(op):
        return [*op.operands, *second.operands[len(second.operands) - len(second.results) :]]
    if op.name == "affine.yield" and op.parent and (second := intent.merged.get(op.parent)) and second.results:
        return [*op.operands, *_blocks(second)[0].operations[-1].operands]
    return op.operands


def _out_of_order(
    op: Operation, pairs: Mapping[Operation, Operation], intent: Intent
) -> Iterator[tuple[Operation, str]]:
    """The kernel has approved one order of the accesses, so every operation has to stand at its planned place."""
    for block in _blocks(op):
        inner = [(each, pairs[each]) for each in block.operations if each in pairs and each.name != "affine.yield"]
        places = [(intent.moved.get(old, old).start, old not in intent.moved, new) for new, old in inner]
        yield from (
            (late[2], "it is not where it was meant to be") for early, late in pairwise(places) if early[:2] > late[:2]
        )
