"""Where an operation in an unknown syntax ends, and which of its braces are regions."""

from __future__ import annotations

from whycopy.frontend.cursor import Cursor, is_type
from whycopy.frontend.syntax import Item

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
_CLAUSE_STARTS = frozenset({"WORD", "TERM", "<", "(", "[", "{"})
_TERMINATORS = ("return", "yield", "terminator")
# How far to look into braces, and back to the start of a line.
_GLANCE = 256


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


def take_rest_of_operation(cursor: Cursor, start: int, bare_names: bool) -> list[Item]:
    """The items up to the next statement, or to the location of the operation that begins at `start`."""
    items = []
    while not (_starts_statement(cursor) or (bare_names and _starts_bare_statement(cursor, start))):
        if cursor.next.value == "loc" and cursor.peek(1).type == "(" and cursor.previous.value != ",":
            break
        items.append(cursor.take())
    return items


def is_extra_clause(cursor: Cursor, start: int) -> bool:
    """After a reader's error: whether what it asked for does come, behind a keyword or brackets that it did not expect.

    Otherwise something is missing or misspelt. A reader that asks for "" does not know the operation at all.
    """
    wanted, first = cursor.wanted, cursor.next
    if not wanted:
        return wanted == ""
    if first.type not in _CLAUSE_STARTS and first.value != ",":
        return False
    return any(wanted in (item.value, item.type) for item in take_rest_of_operation(cursor, start, bare_names=False))


def is_trailing_clause(cursor: Cursor) -> bool:
    """After a reader has finished: whether more of its operation follows on the same line."""
    item = cursor.next
    if item.type not in _CLAUSE_STARTS or (item.type == "WORD" and "." in item.value):
        return False
    ends = item.value in ("loc", *SHORT_NAMES, *_BARE_STATEMENTS) or cursor.peek(1).type == "VALUE"
    return not (ends or cursor.starts_line() or item.value.startswith(("#", "!")))


def _starts_statement(cursor: Cursor) -> bool:
    """Whether an operation, a block or an alias definition starts here, after at least a name."""
    item, previous = cursor.next, cursor.previous
    if item.type == "END":
        return True
    if previous.value in _CONTINUATIONS and not (previous.value == ":" and item.type == "VALUE"):
        return False
    after = cursor.peek(1)
    if item.type == "VALUE":
        length = result_list_length(cursor)
        name = cursor.peek(length)
        named = name.type == "STRING" or (name.type in ("WORD", "TERM") and ("." in name.value or cursor.starts_line()))
        return length > 0 and (named or name.value in SHORT_NAMES)
    if item.type == "WORD":
        if after.value == "=":
            return False
        if "." in item.value or item.value == "return":
            return cursor.starts_line() or previous.type != "WORD" or is_type(previous)
        return item.value in _BARE_STATEMENTS and cursor.starts_line()
    if item.type == "STRING":
        return after.type == "(" and (cursor.starts_line() or ("." in item.value and is_type(previous)))
    if item.type == "BLOCK":
        return cursor.peek(2 if after.type == "(" else 1).value == ":" and cursor.starts_line()
    return item.type == "TERM" and after.value == "=" and cursor.starts_line()


def _starts_bare_statement(cursor: Cursor, start: int) -> bool:
    """`sink %x` right under the start of the operation before it. A continuation line would be indented."""
    item, text = cursor.next, cursor.source.text
    if item.type != "WORD" or cursor.peek(1).type not in ("VALUE", "BLOCK", "SYMBOL", "STRING", "WORD"):
        return False
    if cursor.previous.value in _CONTINUATIONS or not cursor.starts_line():
        return False
    if cursor.peek(1).type == "WORD" and cursor.peek(2).type == "{":
        # More likely the next region of the same operation, as in `case red {`.
        return False
    first, second = (offset - text.rfind("\n", max(offset - _GLANCE, 0), offset) for offset in (start, item.start))
    return first == second


def is_region(group: Item, cursor: Cursor, *, bare_names: bool = False) -> bool:
    """Tell a region from an attribute dictionary, or a list of operands in braces."""
    if group.type != "{":
        return False
    if not group.items:
        return _is_multiline(group, cursor)
    first = group.items[0]
    if first.type == "VALUE":
        inner = Cursor(cursor.source, cursor.aliases, group.items[:_GLANCE], group.end - 1)
        length = result_list_length(inner)
        name = inner.peek(length)
        return length > 0 and name.type in ("WORD", "STRING", "TERM") and name.value[0] not in "#!"
    if len(group.items) == 1:
        dotted = "." in first.value and _is_multiline(group, cursor)
        return first.type == "WORD" and (dotted or first.value.endswith(_TERMINATORS))
    second = group.items[1]
    if first.type == "WORD" and second.value not in ("=", ","):
        if "." in first.value:
            return True
        # `{ read %a, write %b }` lists operands.
        is_code = bare_names or second.type != "VALUE" or any(map(_is_code, group.items[:_GLANCE]))
        return second.value != ":" and is_code
    return first.type == "BLOCK" or (first.type == "STRING" and second.type == "(")


def _is_multiline(group: Item, cursor: Cursor) -> bool:
    return cursor.source.text.find("\n", group.start, group.end) >= 0


def _is_code(item: Item) -> bool:
    if item.type == "WORD":
        return "." in item.value or item.value.endswith(_TERMINATORS)
    return item.type == "BLOCK" or item.value == "="
