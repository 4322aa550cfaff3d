"""Custom syntax that no reader knows: recover its extent, operands, regions and result types from how it looks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from whycopy.frontend.cursor import Cursor, is_type
from whycopy.frontend.ir import Successor, Value
from whycopy.frontend.reader import OpText
from whycopy.frontend.syntax import Item
from whycopy.frontend.types import UNKNOWN, Type, parse_type

SHORT_NAMES = {
    "module": "builtin.module",
    "unrealized_conversion_cast": "builtin.unrealized_conversion_cast",
    "func": "func.func",
    "return": "func.return",
    "call": "func.call",
    "call_indirect": "func.call_indirect",
    "constant": "func.constant",
}
"""Operations that may be written without their dialect."""

_BARE_STATEMENTS = frozenset({"module", "func", "call", "call_indirect", "yield"})
_CONTINUATIONS = frozenset({",", "=", "->", ":"})


def result_list_length(cursor: Cursor) -> int:
    """How many items a leading `%a, %b:2 =` has; 0 if none comes next."""
    length = 0
    while cursor.peek(length).type == "VALUE":
        length += 3 if cursor.peek(length + 1).value == ":" and cursor.peek(length + 2).type == "NUMBER" else 1
        if cursor.peek(length).value == "=":
            return length + 1
        if cursor.peek(length).value != ",":
            break
        length += 1
    return 0


def starts_statement(cursor: Cursor) -> bool:
    """Whether an operation, a block or an alias definition starts here, after at least a name."""
    item, after = cursor.next, cursor.peek(1)
    if item.type == "END":
        return True
    if cursor.index and cursor.previous.value in _CONTINUATIONS:
        return False
    if item.type == "VALUE":
        length = result_list_length(cursor)
        name = cursor.peek(length)
        named = name.type == "STRING" or (name.type == "WORD" and ("." in name.value or cursor.starts_line()))
        return length > 0 and (named or name.value in SHORT_NAMES)
    if item.type == "WORD":
        if after.value == "=":
            return False
        if "." in item.value or item.value == "return":
            return cursor.starts_line() or cursor.previous.type != "WORD" or is_type(cursor.previous)
        return item.value in _BARE_STATEMENTS and cursor.starts_line()
    if item.type == "STRING":
        return after.type == "(" and (cursor.starts_line() or ("." in item.value and is_type(cursor.previous)))
    if item.type == "BLOCK":
        return cursor.peek(2 if after.type == "(" else 1).value == ":" and cursor.starts_line()
    return item.type == "TERM" and after.value == "=" and cursor.starts_line()


def is_region(group: Item, cursor: Cursor) -> bool:
    """Tell a region from an attribute dictionary or a list of sizes in braces."""
    if group.type != "{":
        return False
    multiline = cursor.source.text.find("\n", group.start, group.end) >= 0
    if not group.items:
        return multiline
    inner = cursor.inside(Item("{", "{", group.start, group.end, group.items[:256]))
    first, second = inner.next, inner.peek(1)
    if first.type == "VALUE":
        length = result_list_length(inner)
        return length > 0 and inner.peek(length).type in ("WORD", "STRING")
    if first.type == "WORD":
        if second.type == "END":
            return first.value.endswith(("return", "yield")) or (multiline and "." in first.value)
        return second.value not in ("=", ",", ":") or (second.value == ":" and "." in first.value)
    return first.type == "BLOCK" or (first.type == "STRING" and second.type == "(")


def read_guessed(text: OpText, result_count: int, is_defined: Callable[[str], bool]) -> list[Type]:
    cursor, items = text.cursor, []
    while not starts_statement(cursor) and not (cursor.next.value == "loc" and cursor.peek(1).type == "("):
        items.append(cursor.take())
    mentions = list(_mentions(items, cursor))
    has_region = any(siblings[index].type == "{" for siblings, index, _ in mentions)
    is_signature = not result_count and any(
        name.type == "SYMBOL" and _has_typed_values(parameters) for name, parameters in pairwise(items[:4])
    )
    arguments: dict[str, Value] = {}
    for siblings, index, opener in mentions:
        item = siblings[index]
        if item.type == "{":
            text.region(_copies(arguments), item)
        elif item.type == "BLOCK":
            text.op.successors += (Successor(item.value, item.start, range(0)),)
        elif item.value in arguments or _names_tied_result(siblings, index, opener):
            continue
        elif (has_region or is_signature) and _declares(siblings, index, opener, has_region, is_defined):
            arguments[item.value] = Value(item.value, _stated_type(siblings, index, cursor), item.start, item.end)
        else:
            text.add_operand(item)
    if items and items[0].type == "SYMBOL":
        text.op.attributes["sym_name"] = items[0].value
    return _result_types(items, result_count, cursor)


def _has_typed_values(group: Item) -> bool:
    return group.type == "(" and any(item.value == ":" for item in group.items)


def _copies(arguments: dict[str, Value]) -> list[Value]:
    """Each region gets the names declared so far, since the text does not say which region they belong to."""
    return [Value(value.name, value.type, value.start, value.end) for value in arguments.values()]


def _mentions(items: Sequence[Item], cursor: Cursor) -> Iterator[tuple[Sequence[Item], int, Item | None]]:
    """Each value, block label and region, as its list, its index there, and the item before that list's bracket."""
    stack: list[tuple[Sequence[Item], int, Item | None]] = [(items, 0, None)]
    while stack:
        siblings, start, opener = stack.pop()
        for index in range(start, len(siblings)):
            item = siblings[index]
            if item.type in ("VALUE", "BLOCK") or is_region(item, cursor):
                yield siblings, index, opener
            elif item.items:
                stack += [(siblings, index + 1, opener), (item.items, 0, siblings[index - 1] if index else None)]
                break


def _names_tied_result(siblings: Sequence[Item], index: int, opener: Item | None) -> bool:
    """In `-> %operand` and `in %operand as type`, the value stands for a result's type and is no further operand."""
    before = siblings[index - 1].value if index else ""
    after = siblings[index + 1].value if index + 1 < len(siblings) else ""
    listed = opener is not None and opener.value == "->" and before in ("", ",") and after != ":"
    return before == "->" or listed or (before == "in" and after == "as")


def _declares(
    siblings: Sequence[Item], index: int, opener: Item | None, has_region: bool, is_defined: Callable[[str], bool]
) -> bool:
    before = siblings[index - 1].value if index else ""
    after = siblings[index + 1].value if index + 1 < len(siblings) else ""
    if not is_defined(siblings[index].value):
        return True
    shadows = after == ":" and before in ("", ",") and opener is not None and opener.value in ("=", "(")
    return has_region and (after == "=" or before == "as" or shadows)


def _stated_type(siblings: Sequence[Item], index: int, cursor: Cursor) -> Type:
    if index + 2 < len(siblings) and siblings[index + 1].value == ":" and is_type(siblings[index + 2]):
        return _type(siblings[index + 2], cursor)
    return UNKNOWN


def _type(item: Item, cursor: Cursor) -> Type:
    return parse_type(cursor.aliases.expand(item.start, item.end, strict=False))


def _result_types(items: Sequence[Item], count: int, cursor: Cursor) -> list[Type]:
    """The types behind the last arrow or conversion keyword; else those behind the last colon."""
    for marks in (("->", "to", "into", "as"), (":",)):
        for index in reversed(range(len(items) - 1)):
            if items[index].value in marks:
                listed = items[index + 1].items if items[index + 1].type == "(" else items[index + 1 :]
                if types := [_type(item, cursor) for item in listed if is_type(item)]:
                    return ([types[0]] * count + types)[-count:] if count else []
    return [UNKNOWN] * count
