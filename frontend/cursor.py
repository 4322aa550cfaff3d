"""A position in a list of tokens, with the phrases that MLIR's syntax is made of."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from whycopy.frontend import literals
from whycopy.frontend.aliases import Aliases
from whycopy.frontend.ir import Attribute, Value
from whycopy.frontend.source import InputError, Source
from whycopy.frontend.syntax import Item
from whycopy.frontend.types import UNKNOWN, Type, is_scalar_name, parse_type

_KINDS = {
    "VALUE": "a value such as `%x`",
    "BLOCK": "a block label such as `^bb1`",
    "SYMBOL": "a symbol such as `@f`",
    "STRING": "a string",
    "NUMBER": "a number",
    "WORD": "a keyword",
}
_LONGEST_REPEATED = 1024
_TYPE_PREFIXES = ("tensor", "memref", "vector", "complex", "tuple", "!")


def is_type(item: Item) -> bool:
    if item.type == "TERM":
        return item.value.startswith(_TYPE_PREFIXES)
    return item.type == "WORD" and is_scalar_name(item.value)


class Cursor:
    __slots__ = ("aliases", "index", "items", "next", "source", "wanted")

    def __init__(self, source: Source, aliases: Aliases, items: Sequence[Item], end: int) -> None:
        self.source = source
        self.aliases = aliases
        self.items = [*items, Item("END", "", end, end)]
        self.index = 0
        self.next = self.items[0]
        self.wanted: str | None = None
        """The keyword, mark or kind of token that the last error asked for."""

    def rewind(self, index: int) -> None:
        self.index, self.next, self.wanted = index, self.items[index], None

    @property
    def done(self) -> bool:
        return self.next.type == "END"

    @property
    def previous(self) -> Item:
        return self.items[self.index - 1]

    def peek(self, ahead: int) -> Item:
        try:
            return self.items[self.index + ahead]
        except IndexError:
            return self.items[-1]

    def take(self) -> Item:
        item = self.next
        if item.type == "END":
            raise self.expected("more")
        self.index += 1
        self.next = self.items[self.index]
        return item

    def accept(self, text: str) -> bool:
        """Step over a keyword or mark, if it comes next."""
        if self.next.value != text:
            return False
        self.take()
        return True

    def expect(self, text: str) -> Item:
        """Take a keyword, a mark, or the group that the bracket `text` opens."""
        item = self.next
        if item.value != text:
            raise self.expected(f"`{text}`", text)
        self.index += 1
        self.next = self.items[self.index]
        return item

    def token(self, kind: str) -> Item:
        item = self.next
        if item.type != kind:
            raise self.expected(_KINDS[kind], kind)
        self.index += 1
        self.next = self.items[self.index]
        return item

    def integer(self) -> int:
        sign = "-" * self.accept("-")
        if (number := literals.integer(sign + self.next.value)) is None:
            raise self.expected("an integer")
        self.take()
        return number

    def expected(self, what: str, wanted: str | None = None) -> InputError:
        self.wanted = wanted
        found = self.source.text[self.next.start : self.next.start + 1] if self.done else self.next.value[:40]
        found = f"`{found}`" if found.strip("/") else "the end of the input"
        offset = self.next.start
        if self.index and self.starts_line():
            # What is missing belongs at the end of the line before.
            offset = self.previous.end
        return InputError(self.source, offset, f"expected {what}, found {found}")

    def starts_line(self) -> bool:
        return not self.index or self.source.text.find("\n", self.previous.end, self.next.start) >= 0

    def inside(self, group: Item) -> Cursor:
        return Cursor(self.source, self.aliases, group.items, group.end - 1)

    def entries(self, bracket: str) -> Iterator[Cursor]:
        """Take a comma-separated group. The caller consumes one entry at each step."""
        inner = self.inside(self.expect(bracket))
        while not inner.done:
            yield inner
            if not inner.done:
                inner.expect(",")
                if inner.done:
                    raise inner.expected("another entry")

    def type(self) -> Type:
        item = self.next
        if (known := self.aliases.types.get(item.value)) and item.end - item.start == len(item.value):
            self.take()
            return known
        if is_type(item):
            self.take()
            if item.end - item.start == len(item.value):
                type = self.aliases.types[item.value] = parse_type(self.aliases.expand(item.start, item.end))
                return type
        elif item.type == "(":
            # Nothing looks into a function type, and they nest.
            self.take(), self.expect("->")
            self.take() if self.next.type == "(" else self.type()
        else:
            raise self.expected("a type")
        return parse_type(self.aliases.expand(item.start, self.items[self.index - 1].end))

    def types(self) -> list[Type]:
        types = [self.type()]
        while self.accept(","):
            types.append(self.type())
        return types

    def result_types(self) -> list[Type]:
        """One type, or any number of them in parentheses."""
        return [entry.type() for entry in self.entries("(")] if self.next.type == "(" else [self.type()]

    def arrow_types(self) -> list[Type]:
        return self.result_types() if self.accept("->") else []

    def signature(self) -> tuple[list[Type], list[Type]]:
        if self.next.type == "TERM" and (
            signature := literals.function_type(self.aliases.definitions.get(self.next.value, ""))
        ):
            self.take()
            return signature
        inputs = [entry.type() for entry in self.entries("(")]
        self.expect("->")
        return inputs, self.result_types()

    def skip_attribute(self) -> tuple[int, int]:
        """Step over one attribute value and return its span."""
        first = self.next
        if first.type in ("END", "VALUE", "BLOCK", "MARK") and first.value != "-":
            raise self.expected("an attribute")
        if first.type == "(":
            self.signature()
            return first.start, self.previous.end
        self.accept("-")
        self.take()
        while first.value in ("loc", "distinct") and self.next.type in ("(", "[", "<"):
            self.take()
        while self.next.value == self.peek(1).value == ":" and self.peek(2).type == "SYMBOL":
            self.take(), self.take(), self.take()
        if self.next.value == ":" and is_type(self.peek(1)):
            self.take(), self.take()
        return first.start, self.previous.end

    def attribute(self) -> str:
        # Only locations may name an alias that is defined further down.
        strict = self.next.value != "loc"
        return self.aliases.expand(*self.skip_attribute(), strict=strict)

    def dictionary(self, bracket: str = "{") -> Mapping[str, Attribute]:
        """The same few dictionaries stand on most operations, so each is read once."""
        group = self.next
        if group.type != bracket or group.end - group.start > _LONGEST_REPEATED:
            return self._read_dictionary(bracket)
        text = self.source.text[group.start : group.end]
        if text in self.aliases.dictionaries:
            self.take()
        else:
            self.aliases.dictionaries[text] = self._read_dictionary(bracket)
        return self.aliases.dictionaries[text]

    def _read_dictionary(self, bracket: str) -> dict[str, Attribute]:
        entries: dict[str, Attribute] = {}
        for entry in self.entries(bracket):
            if bracket == "<" and entry.next.type == "{":
                entries.update(entry.dictionary())
                continue
            if bracket == "<" and entry.next.value.startswith("#"):
                entries.update(literals.dictionary(entry.attribute()))
                continue
            if entry.next.type not in ("WORD", "STRING"):
                raise entry.expected("an attribute name")
            key = literals.name(entry.take().value)
            entries[key] = entry.attribute() if entry.accept("=") else ""
        return entries

    def location(self) -> Item | None:
        if self.next.value == "loc" and self.peek(1).type == "(":
            self.take()
            return self.take()
        return None

    def argument(self, type: Type = UNKNOWN) -> Value:
        """The name of a new block argument."""
        item = self.token("VALUE")
        self.location()
        return Value(item.value, type, item.start, item.end)

    def typed_argument(self) -> Value:
        argument = self.argument()
        self.expect(":")
        argument.type = self.type()
        return argument

    def typed_arguments(self) -> list[Value]:
        """`(%a: type, ...)`."""
        arguments = []
        for entry in self.entries("("):
            arguments.append(entry.typed_argument())
            entry.location()
        return arguments
