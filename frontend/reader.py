"""What a reader of custom syntax works with: the operation so far, and the cursor behind its name."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from whycopy.frontend import literals
from whycopy.frontend.attributes import DYNAMIC
from whycopy.frontend.cursor import Cursor
from whycopy.frontend.ir import Operation, Region, Successor, Use, Value
from whycopy.frontend.syntax import Item, PlainList
from whycopy.frontend.types import Type

VISIBILITIES = ("private", "public", "nested")
# Clauses of newer syntax that change nothing about which memory an operation touches.
_HINTS = ("alignment", "nontemporal", "invariant")


class PendingRegion(NamedTuple):
    """A region whose body is read later, so that nesting never deepens the call stack."""

    region: Region
    items: Sequence[Item]
    arguments: list[Value]


class OpText:
    """A reader adds operands in MLIR's own order, sets the attributes of generic form, and returns the result types."""

    __slots__ = ("cursor", "op", "pending")

    def __init__(self, op: Operation, cursor: Cursor, pending: list[PendingRegion]) -> None:
        self.op = op
        self.cursor = cursor
        self.pending = pending

    def add_operand(self, item: Item) -> Use:
        use = Use(item.value, item.start, item.end, self.op, len(self.op.operands))
        self.op.operands.append(use)
        return use

    def operand(self, cursor: Cursor | None = None) -> Use:
        return self.add_operand((cursor or self.cursor).token("VALUE"))

    def operands(self, cursor: Cursor | None = None) -> list[Use]:
        """`%a, %b`, or nothing."""
        cursor = cursor or self.cursor
        if cursor.next.type != "VALUE":
            return []
        uses = [self.operand(cursor)]
        while cursor.next.value == "," and cursor.peek(1).type == "VALUE":
            cursor.take()
            uses.append(self.operand(cursor))
        return uses

    def typed_operands(self, cursor: Cursor | None = None) -> list[Use]:
        """`%a, %b : type, type`, or nothing."""
        cursor = cursor or self.cursor
        uses = self.operands(cursor)
        if uses:
            cursor.expect(":")
            for use in uses:
                if use is not uses[0]:
                    cursor.expect(",")
                use.stated_type = cursor.type()
        return uses

    def typed_operand_group(self, cursor: Cursor | None = None) -> list[Use]:
        """`(%a, %b : type, type)`."""
        cursor = cursor or self.cursor
        inner = cursor.inside(cursor.expect("("))
        uses = self.typed_operands(inner)
        if not inner.done:
            raise inner.expected("`)`" if uses else "a value such as `%x`")
        return uses

    def operand_group(self, bracket: str) -> list[Use]:
        """`(%a, %b)` or `[%a, %b]`."""
        return [self.operand(entry) for entry in self.cursor.entries(bracket)]

    def mixed_list(self, name: str, bracket: str = "[") -> int:
        """`[%a, 4]`, kept as the static list `name`. Returns how many operands it had."""
        group = self.cursor.next
        if isinstance(group, PlainList) and bracket == "[" and (plain := _plain_entries(group.text)):
            self.cursor.take()
            self.op.attributes[name], values = plain
            uses = self.op.operands
            for value, offset in values:
                uses.append(Use(value, group.start + offset, group.start + offset + len(value), self.op, len(uses)))
            return len(values)
        static = []
        for entry in self.cursor.entries(bracket):
            if entry.next.type == "VALUE":
                self.operand(entry)
                static.append(DYNAMIC)
            elif entry.next.type == "NUMBER" or entry.next.value == "-":
                static.append(entry.integer())
            else:
                raise entry.expected("a value or an integer")
            if entry.accept(":"):
                entry.type()
        self.op.attributes[name] = tuple(static)
        return static.count(DYNAMIC)

    def assignments(self) -> list[Value]:
        """`(%argument = %operand, ...)`. Returns the arguments."""
        arguments = []
        for entry in self.cursor.entries("("):
            arguments.append(entry.argument())
            entry.expect("=")
            self.operand(entry)
        return arguments

    def attributes(self) -> None:
        """An attribute dictionary, if one comes next."""
        if self.cursor.next.type == "{":
            self.op.attributes.update(self.cursor.dictionary())

    def keyword_attributes(self) -> None:
        if self.cursor.accept("attributes"):
            self.op.attributes.update(self.cursor.dictionary())

    def flag(self, keyword: str) -> None:
        if self.cursor.accept(keyword):
            self.op.attributes[keyword] = ""

    def colon(self) -> Cursor:
        """The optional attributes and the `:` that end most operations."""
        cursor = self.cursor
        while cursor.next.value != ":":
            if cursor.next.type == "{":
                self.attributes()
            elif cursor.next.type == "<":
                self.op.attributes.update(cursor.dictionary("<"))
            elif cursor.next.type == "WORD" and cursor.peek(1).value == "=":
                # LLVM 24 writes some attributes as `name = value`; the colon behind it is not the value's own.
                name, _, value = cursor.take(), cursor.take(), cursor.take()
                self.op.attributes[name.value] = cursor.aliases.expand(value.start, value.end)
                cursor.accept(",")
            elif cursor.next.value in _HINTS and cursor.peek(1).type == "(":
                name, value = cursor.take(), cursor.take()
                self.op.attributes[name.value] = cursor.aliases.expand(value.start + 1, value.end - 1)
            else:
                raise cursor.expected("`:`", ":")
        cursor.take()
        return cursor

    def conversion(self, keyword: str) -> tuple[Type, Type]:
        """`: type keyword type`."""
        source = self.colon().type()
        self.cursor.expect(keyword)
        return source, self.cursor.type()

    def signature(self, uses: Sequence[Use]) -> list[Type]:
        """`: (types) -> types`, where the first list has the type of each of `uses`. Returns the second."""
        inputs, results = self.colon().signature()
        self.state_types(uses, inputs)
        return results

    def state_types(self, uses: Sequence[Use], types: Sequence[Type]) -> None:
        if len(uses) != len(types):
            raise self.cursor.expected(f"{len(uses)} operand types, not {len(types)}")
        for use, type in zip(uses, types, strict=True):
            use.stated_type = type

    def region(self, arguments: Sequence[Value] = (), group: Item | None = None) -> Region:
        group = group or self.cursor.expect("{")
        region = Region(self.op, group.start, group.end)
        self.op.regions += (region,)
        self.pending.append(PendingRegion(region, group.items, list(arguments)))
        return region

    def absent_region(self) -> None:
        """A region that the text leaves out, such as a missing `else`."""
        end = self.cursor.previous.end
        self.op.regions += (Region(self.op, end, end),)

    def successor(self, cursor: Cursor | None = None) -> None:
        """`^block` or `^block(%a : type)`."""
        cursor = cursor or self.cursor
        label, first = cursor.token("BLOCK"), len(self.op.operands)
        if cursor.next.type == "(":
            self.typed_operand_group(cursor)
        self.op.successors += (Successor(label.value, label.start, range(first, len(self.op.operands))),)


@lru_cache(maxsize=4096)
def _plain_entries(text: str) -> tuple[tuple[int, ...], list[tuple[str, int]]] | None:
    """The static list, and each value with its offset; None if the list holds anything else."""
    entries = [(found[0], found.start()) for found in re.finditer(r"[^][, ]+", text)]
    static = [DYNAMIC if entry[0] == "%" else literals.integer(entry) for entry, _ in entries]
    numbers = tuple(number for number in static if number is not None)
    return (numbers, [each for each in entries if each[0][0] == "%"]) if len(numbers) == len(static) else None


Reader = Callable[[OpText], list[Type]]
READERS: dict[str, Reader] = {}


def reads(*names: str) -> Callable[[Reader], Reader]:
    """Register a reader for these operations. A name such as `math.*` covers the rest of a dialect."""

    def register(reader: Reader) -> Reader:
        READERS.update(dict.fromkeys(names, reader))
        return reader

    return register


def give_types(values: Sequence[Value], types: Sequence[Type], cursor: Cursor) -> None:
    if len(values) != len(types):
        raise cursor.expected(f"{len(values)} types for as many values, not {len(types)}")
    for value, type in zip(values, types, strict=True):
        value.type = type
