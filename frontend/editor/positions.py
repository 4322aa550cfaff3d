"""The edits that drop or reorder the results and iter_args of loops and conditionals, with what supplies them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from whycopy.frontend import attributes
from whycopy.frontend.editor import layout
from whycopy.frontend.editor.layout import after, list_entries, own_tokens, remove, remove_entries
from whycopy.frontend.editor.names import group_definition, result_groups, stem
from whycopy.frontend.editor.spans import Edit, Extent
from whycopy.frontend.forwarding import COUNTED_LOOPS, terminators
from whycopy.frontend.ir import Block, Operation, Use, Value
from whycopy.frontend.source import Source
from whycopy.frontend.syntax import Item, parse_items
from whycopy.frontend.types import Type

Gone = Collection[Value | Use]


def drop_positions(source: Source, op: Operation, gone: Gone, stem_of: Callable[[Value], str]) -> Iterator[Edit]:
    text, tokens = source.text, own_tokens(source.text, op)
    yield from _drop_names(text, op, tokens, gone, stem_of)
    if op.form == "generic":
        yield from _drop_from_generic(text, op, tokens, gone)
    elif op.name == "scf.while":
        yield from _drop_from_while(text, op, tokens, gone)
    else:
        yield from _drop_from_header(text, op, tokens, _positions(op.results, gone))
    for block in (region.blocks[0] for region in op.regions):
        if block.arguments and block.label and block.arguments[0].start > block.start:
            arguments = list_entries(label_tokens(source, block)[1].items)
            yield from remove_entries(text, arguments, _positions(block.arguments, gone))
    for end in terminators(op):
        if _positions(end.operands, gone):
            yield from _drop_from_terminator(text, op, end, gone)


def realign(
    source: Source, loop: Operation, order: Sequence[Value], unused: Mapping[Value, str], spelled: Callable[[Type], str]
) -> Iterator[Edit]:
    """`order` has the results of an `scf.while`, and arguments of its test, whose new receivers `unused` names."""
    text, test = source.text, terminators(loop)[0]

    def reordered(entries: Sequence[Extent], new: Callable[[Value], str]) -> Edit:
        parts = (new(value) if value in unused else text[slice(*entries[value.index])] for value in order)
        return remove(text, entries[0][0], entries[-1][1], ", ".join(parts))

    def type_of(value: Value) -> str:
        return spelled(value.type)

    tokens, count = own_tokens(text, loop), len(loop.results)
    if names := [token for token in tokens if token.start < loop.name_start][:-1]:
        yield remove(text, names[0].start, names[-1].end, group_definition(stem(loop.results[0]), len(order)))
    results = after([token for token in tokens if token.start > loop.name_start], ":")[2]
    yield remove(text, results.start, results.end, f"({', '.join(map(type_of, order))})")
    arguments = list_entries(label_tokens(source, loop.regions[1].blocks[0])[1].items)
    yield reordered(arguments, lambda value: f"{unused[value]}: {type_of(value)}")
    yield reordered([(use.start, use.end) for use in test.operands[1:]], lambda value: value.name)
    types = after(own_tokens(text, test), ":")
    yield reordered(list_entries(types[0].items if test.form == "generic" else types)[-count:], type_of)


def label_tokens(source: Source, block: Block) -> list[Item]:
    """The tokens of `^bb0(%i: index):`, if the block has a label."""
    end = block.operations[0].start if block.operations else block.region.end - 1
    return parse_items(source, block.start, end) if block.label else []


def _positions(entries: Sequence[Value | Use], gone: Gone) -> set[int]:
    return {position for position, entry in enumerate(entries) if entry in gone}


def _drop_names(
    text: str, op: Operation, tokens: Sequence[Item], gone: Gone, stem_of: Callable[[Value], str]
) -> Iterator[Edit]:
    groups = result_groups(op)
    kept = [[result for result in group if result not in gone] for group in groups]
    if groups and not any(kept):
        yield remove(text, op.start, op.name_start)
    elif groups:
        entries = list_entries([token for token in tokens if token.start < op.name_start][:-1])
        yield from remove_entries(text, entries, {index for index, left in enumerate(kept) if not left})
        for entry, group, left in zip(entries, groups, kept, strict=True):
            if 0 < len(left) < len(group):
                yield remove(text, *entry, group_definition(stem_of(left[0]), len(left)))


def _drop_from_header(text: str, op: Operation, tokens: Sequence[Item], dropped: Collection[int]) -> Iterator[Edit]:
    """`iter_args(...) -> (types)`, `-> (types)` or `-> types`."""
    rest = after(tokens, "->")
    arrow, is_loop = len(tokens) - len(rest) - 1, op.name in COUNTED_LOOPS
    types = rest[: len(rest) - len(after(rest, "case", "default")) - 1] if op.name == "scf.index_switch" else rest[:1]
    if len(dropped) == len(op.results):
        yield remove(text, tokens[arrow - 3 if is_loop else arrow - 1].end, types[-1].end)
        return
    for items in [types[0].items if len(types) == 1 else types, *[tokens[arrow - 1].items] * is_loop]:
        yield from remove_entries(text, list_entries(items), dropped)


def _drop_from_while(text: str, op: Operation, tokens: Sequence[Item], gone: Gone) -> Iterator[Edit]:
    """`(%a = %init) : (types) -> (types)`."""
    if op.operands:
        assignments = next(token for token in tokens if token.type == "(")
        yield from remove_entries(text, list_entries(assignments.items), _positions(op.operands, gone))
    yield from _drop_from_signature(text, op, tokens, gone)


def _drop_from_signature(text: str, op: Operation, tokens: Sequence[Item], gone: Gone) -> Iterator[Edit]:
    inputs, _, results, *_ = after([token for token in tokens if token.start > op.name_start], ":")
    yield from remove_entries(text, list_entries(inputs.items), _positions(op.operands, gone))
    if results.type == "(":
        yield from remove_entries(text, list_entries(results.items), _positions(op.results, gone))
    elif _positions(op.results, gone):
        yield Edit(results.start, results.end, "()")


def _drop_from_generic(text: str, op: Operation, tokens: Sequence[Item], gone: Gone) -> Iterator[Edit]:
    yield from remove_entries(text, [(use.start, use.end) for use in op.operands], _positions(op.operands, gone))
    yield from _drop_from_signature(text, op, tokens, gone)
    if op.name == "affine.for":
        yield layout.segment_sizes(text, op, [sum(use not in gone for use in each) for each in attributes.segments(op)])


def _drop_from_terminator(text: str, op: Operation, end: Operation, gone: Gone) -> Iterator[Edit]:
    tokens = own_tokens(text, end)
    uses = end.operands[end.name == "scf.condition" :]
    dropped = _positions(uses, gone)
    if end.form == "generic":
        yield from _drop_from_generic(text, end, tokens, gone)
    elif len(dropped) < len(uses):
        for entries in ([(use.start, use.end) for use in uses], list_entries(after(tokens, ":"))):
            yield from remove_entries(text, entries, dropped)
    elif op.form == "custom" and op.name in (*COUNTED_LOOPS, "scf.if") and not end.attributes:
        # MLIR's printer leaves these out too.
        yield layout.delete(text, end)
    else:
        before = [token for token in tokens if token.end <= uses[0].start][-1]
        yield remove(text, before.end, tokens[-1].end)
