"""The results of `scf.for`, `scf.if` and `scf.index_switch`, and the text that spells each of them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from whycopy.folds import printing
from whycopy.folds.edits import Edit
from whycopy.folds.printing import list_entries, own_tokens, remove, remove_entries
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.source import Source
from whycopy.frontend.syntax import Item, parse_items

LOOP = "scf.for"
CONDITIONALS = ("scf.if", "scf.index_switch")
_BOUNDS = 3
_HANDS_ON = (".yield", ".reduce", ".reduce.return", ".in_parallel", ".parallel_insert_slice")


def yields(op: Operation) -> list[Operation]:
    ends = (last for region in op.regions for block in region.blocks for last in block.operations[-1:])
    return [last for last in ends if last.name == "scf.yield"]


def init_at(loop: Operation, position: int) -> Use:
    return loop.operands[_BOUNDS + position]


def supplies(op: Operation, position: int) -> list[Use]:
    """The operands that are yielded for a result, and its init."""
    yielded = [use for end in yields(op) for use in end.operands[position : position + 1]]
    return [*yielded, init_at(op, position)] if op.name == LOOP else yielded


def receiver(use: Use) -> Operation:
    """The operation that takes `use`: for a terminator, the one around it."""
    op = use.op
    while not op.results and op.name.endswith(_HANDS_ON) and op.parent:
        op = op.parent
    return op


def supplied_result(use: Use) -> Value | None:
    """The result that `use` is the init of, or is yielded for."""
    op, position = (use.op.parent, use.index) if use.op.name == "scf.yield" else (use.op, use.index - _BOUNDS)
    if op is None or op.name not in (LOOP, *CONDITIONALS) or not 0 <= position < len(op.results):
        return None
    return op.results[position]


def may_go_unused(results: Iterable[Value]) -> bool:
    """A quick look: from a value that nothing needs, any chain of uses, such as that of the first ones, just ends."""
    seen: set[Value] = set()
    waiting = list(results)
    while waiting:
        value = waiting.pop()
        if not value.uses:
            return True
        if value not in seen:
            seen.add(value)
            user, supplied = receiver(value.uses[0]), supplied_result(value.uses[0])
            if not user.results and user.name in (LOOP, *CONDITIONALS):
                return True
            waiting += [supplied] if supplied else user.results[:1]
    return False


def new_names(op: Operation, dropped: Collection[int]) -> Iterator[tuple[Value, str]]:
    """What the results that stay are called once their groups have closed up."""
    for group in printing.result_groups(op):
        kept = [result for result in group if result.index not in dropped]
        if kept:
            yield from zip(kept, printing.group_members(_group_name(group), len(kept)), strict=True)


def drop(source: Source, op: Operation, dropped: Collection[int]) -> list[Edit]:
    """Remove these results from `op`, with their types, inits, iter_args and yielded operands."""
    text, tokens = source.text, own_tokens(source.text, op)
    edits = _drop_names(text, op, tokens, dropped)
    if op.form == "generic":
        edits += _drop_result_types(text, _signature(tokens)[2], dropped)
        if op.name == LOOP:
            edits += _drop_from_generic(text, op, tokens, {position + _BOUNDS for position in dropped})
            body = op.regions[0].blocks[0]
            _, arguments, *_ = parse_items(source, body.start, body.operations[0].start)
            edits += remove_entries(text, list_entries(arguments.items), {position + 1 for position in dropped})
    else:
        edits += _drop_from_header(text, op, tokens, dropped)
    return edits + [edit for end in yields(op) for edit in _drop_from_yield(text, op, end, dropped)]


def _group_name(group: Sequence[Value]) -> str:
    return group[0].name.partition("#")[0]


def _find(tokens: Sequence[Item], *words: str) -> int:
    return next((index for index, token in enumerate(tokens) if token.value in words), len(tokens))


def _drop_names(text: str, op: Operation, tokens: Sequence[Item], dropped: Collection[int]) -> list[Edit]:
    groups = printing.result_groups(op)
    if not groups or len(dropped) == len(op.results):
        return [remove(text, op.start, op.name_start)] if groups else []
    entries = list_entries(tokens[: _find(tokens, "=")])
    sizes = [sum(result.index not in dropped for result in group) for group in groups]
    return remove_entries(text, entries, {index for index, size in enumerate(sizes) if not size}) + [
        remove(text, *entry, printing.group_definition(_group_name(group), size))
        for entry, group, size in zip(entries, groups, sizes, strict=True)
        if 0 < size < len(group)
    ]


def _drop_from_header(text: str, op: Operation, tokens: Sequence[Item], dropped: Collection[int]) -> list[Edit]:
    """`iter_args(...) -> (types)`, `-> (types)` or `-> types`."""
    arrow = _find(tokens, "->")
    types = tokens[arrow + 1 : _find(tokens, "case", "default") if op.name == "scf.index_switch" else arrow + 2]
    if len(dropped) == len(op.results):
        before = tokens[arrow - 3 if op.name == LOOP else arrow - 1]
        return [remove(text, before.end, types[-1].end)]
    lists = [types[0].items if len(types) == 1 else types, *([tokens[arrow - 1].items] if op.name == LOOP else [])]
    return [edit for items in lists for edit in remove_entries(text, list_entries(items), dropped)]


def _signature(tokens: Sequence[Item]) -> Sequence[Item]:
    """The operand types, the arrow and the result types of generic form."""
    arrow = _find(tokens, "->")
    return tokens[arrow - 1 : arrow + 2]


def _drop_from_generic(text: str, op: Operation, tokens: Sequence[Item], operands: Collection[int]) -> list[Edit]:
    lists = [(use.start, use.end) for use in op.operands], list_entries(_signature(tokens)[0].items)
    return [edit for entries in lists for edit in remove_entries(text, entries, operands)]


def _drop_result_types(text: str, types: Item, dropped: Collection[int]) -> list[Edit]:
    if types.type != "(":
        return [Edit(types.start, types.end, "()")]
    return remove_entries(text, list_entries(types.items), dropped)


def _drop_from_yield(text: str, op: Operation, end: Operation, dropped: Collection[int]) -> list[Edit]:
    tokens = own_tokens(text, end)
    if end.form == "generic":
        return _drop_from_generic(text, end, tokens, dropped)
    colon = _find(tokens, ":")
    types = list_entries(tokens[colon + 1 : _find(tokens, "loc")])
    if len(dropped) < len(end.operands):
        lists = [(use.start, use.end) for use in end.operands], types
        return [edit for entries in lists for edit in remove_entries(text, entries, dropped)]
    # As MLIR prints them: loops and ifs leave an empty yield out, and a switch keeps it.
    if op.form == "custom" and op.name != "scf.index_switch" and not end.attributes:
        return [printing.delete_operation(text, end)]
    first = next(index for index, token in enumerate(tokens) if token.type == "VALUE")
    return [remove(text, tokens[first - 1].end, types[-1][1])]
