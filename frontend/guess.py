"""Custom syntax that no reader knows: recover its operands, regions, block arguments and types from how it looks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from typing import NamedTuple

from whycopy.frontend.boundaries import is_region, take_rest_of_operation
from whycopy.frontend.cursor import Cursor, is_type
from whycopy.frontend.ir import Successor, Value
from whycopy.frontend.names import Names
from whycopy.frontend.reader import VISIBILITIES, OpText
from whycopy.frontend.source import InputError
from whycopy.frontend.syntax import Item
from whycopy.frontend.types import UNKNOWN, Type, parse_type

_NOTHING = Item("END", "", 0, 0)
_CONVERSIONS = frozenset({"->", "to", "into", "as"})
_DESTINATIONS = frozenset({"outs", "inits"})


class _Mention(NamedTuple):
    """A value, a block label or a region, among the items around it."""

    siblings: Sequence[Item]
    position: int
    opener: Item | None
    """The item before the enclosing bracket; None outside all brackets."""

    def at(self, distance: int) -> Item:
        return _at(self.siblings, self.position + distance)


def _at(items: Sequence[Item], index: int) -> Item:
    return items[index] if 0 <= index < len(items) else _NOTHING


def read_guessed(text: OpText, result_count: int, names: Names, bare_names: bool) -> list[Type]:
    """`bare_names` says whether the operations that follow may leave out their dialect."""
    items = take_rest_of_operation(text.cursor, text.op.start, bare_names)
    guess = _Guess(text, items, names)
    is_signature = not result_count and _is_signature(items)
    guess.read_attributes(is_signature)
    guess.read_parts(is_signature)
    if symbol := next((item for item in items[:3] if item.type == "SYMBOL"), None):
        text.op.attributes["sym_name"] = symbol.value
    return guess.result_types(result_count) if result_count else []


def _is_signature(items: Sequence[Item]) -> bool:
    """`@name(%a: type)`, perhaps with keywords before the name and parameters behind it."""
    head = [item for item in items[:6] if item.type != "<"]
    return any(
        name.type == "SYMBOL" and parameters.type == "(" and any(item.value == ":" for item in parameters.items)
        for name, parameters in pairwise(head)
    )


class _Guess:
    def __init__(self, text: OpText, items: Sequence[Item], names: Names) -> None:
        self.text, self.items, self.names = text, items, names
        self.arguments: dict[str, Value] = {}
        self.operands: set[str] = set()
        self.destinations: list[int] = []

    def read_attributes(self, is_signature: bool) -> None:
        attributes, cursor = self.text.op.attributes, self.text.cursor
        for index, item in enumerate(self.items):
            is_properties = item.type == "<" and _at(item.items, 0).type == "{"
            is_named = _at(self.items, index - 1).value == "attributes"
            if is_properties or (item.type == "{" and (is_named or not self._is_region(item))):
                with suppress(InputError):
                    attributes.update(Cursor(cursor.source, cursor.aliases, [item], item.end).dictionary(item.type))
        # That name is kept for the operands in `outs(...)`.
        attributes.pop("outs", None)
        if is_signature:
            if self.items[0].value in VISIBILITIES:
                attributes["sym_visibility"] = f'"{self.items[0].value}"'
            parameters = next(item for item in self.items if item.type == "(")
            attributes["arg_attrs"] = f"[{', '.join(self._parameter_attributes(parameters))}]"

    def _parameter_attributes(self, parameters: Item) -> Iterator[str]:
        for is_comma, items in groupby(parameters.items, lambda item: item.value == ","):
            if not is_comma:
                braces = next((item for item in items if item.type == "{"), None)
                yield self.text.cursor.aliases.expand(braces.start, braces.end, strict=False) if braces else "{}"

    def read_parts(self, is_signature: bool) -> None:
        text, mentions = self.text, list(self._mentions())
        has_region = any(mention.at(0).type == "{" for mention in mentions)
        # `{}` may be an empty region, whose arguments nothing uses.
        may_declare = has_region or is_signature or any(item.type == "{" and not item.items for item in self.items)
        for mention in mentions:
            item = mention.at(0)
            if item.type == "{":
                # The text does not say which region a name belongs to, so each gets all that are declared so far.
                text.region([Value(old.name, old.type, old.start, old.end) for old in self.arguments.values()], item)
            elif item.type == "BLOCK":
                text.op.successors += (Successor(item.value, item.start, range(0)),)
            elif self._names_tied_result(mention):
                continue
            elif may_declare and self._declares(mention, has_region):
                declared = Value(item.value, self._argument_type(mention), item.start, item.end)
                if item.value not in self.arguments or declared.type is not UNKNOWN:
                    self.arguments[item.value] = declared
            elif item.value not in self.arguments:
                self.operands.add(item.value)
                use = text.add_operand(item)
                if mention.opener is not None and mention.opener.value in _DESTINATIONS:
                    self.destinations.append(use.index)
        if self.destinations:
            text.op.attributes["outs"] = tuple(self.destinations)

    def _mentions(self) -> Iterator[_Mention]:
        stack = [_Mention(self.items, 0, None)]
        while stack:
            siblings, start, opener = stack.pop()
            for index in range(start, len(siblings)):
                item = siblings[index]
                if item.type in ("VALUE", "BLOCK") or (
                    item.type == "{" and _at(siblings, index - 1).value != "attributes" and self._is_region(item)
                ):
                    yield _Mention(siblings, index, opener)
                elif item.items:
                    stack += [_Mention(siblings, index + 1, opener), _Mention(item.items, 0, _at(siblings, index - 1))]
                    break

    def _is_region(self, item: Item) -> bool:
        op = self.text.op
        # An operation that is written without its dialect holds others that are.
        return is_region(item, self.text.cursor, bare_names=op.name_end - op.name_start < len(op.name))

    def _names_tied_result(self, mention: _Mention) -> bool:
        """In `-> %operand` and `in %operand as type`, the value stands for a result's type."""
        before, name, after = mention.at(-1).value, mention.at(0).value, mention.at(1).value
        in_list = mention.opener is not None and mention.opener.value == "->" and before in ("", ",")
        if after == "as":
            return before in ("->", "in") or in_list
        return (before == "->" or (in_list and after != ":")) and (name in self.operands or name in self.arguments)

    def _declares(self, mention: _Mention, has_region: bool) -> bool:
        before, item, after = mention.at(-1), mention.at(0), mention.at(1)
        if "#" in item.value:
            return False
        binds = after.value == "=" or before.value == "as"
        if not self.names.value_before(item.value, self.text.op.start):
            bare = mention.opener is None and not binds and after.value not in ("in", ",")
            return not (bare and self.names.is_defined_later(item.value, self.text.cursor))
        opener = mention.opener or _NOTHING
        in_signature = opener.type in ("SYMBOL", "END", "(") or opener.value == "="
        # MLIR prints an argument as `%a: type`, and an operand as `%a : type`.
        shadows = (
            in_signature
            and before.value in ("", ",")
            and after.value == ":"
            and mention.opener is not None
            and (after.start == item.end or self._type(item) not in (UNKNOWN, self._type(mention.at(2))))
        )
        return has_region and (binds or shadows)

    def _argument_type(self, mention: _Mention) -> Type:
        """The type that is written, or else that of the operand in `%argument = %operand` or the reverse."""
        if mention.at(1).value == ":" and is_type(mention.at(2)):
            return self._type(mention.at(2))
        if mention.at(1).value == "=":
            return self._type(mention.at(2))
        return self._type(mention.at(-2)) if mention.at(-1).value in ("as", "->") else UNKNOWN

    def _type(self, item: Item) -> Type:
        """The type that `item` spells, or that it has if it is a value."""
        if is_type(item):
            return parse_type(self.text.cursor.aliases.expand(item.start, item.end, strict=False))
        value = self.names.value_before(item.value, self.text.op.start) if item.type == "VALUE" else None
        return value.type if value else UNKNOWN

    def result_types(self, count: int) -> list[Type]:
        types = self._converted_types() or self._destination_types(count) or self._annotated_types(count)
        return ([types[0]] * count + types)[-count:] if types else [UNKNOWN] * count

    def _converted_types(self) -> list[Type]:
        """Those behind the last arrow or conversion keyword."""
        items = self.items
        for index in reversed(range(len(items) - 1)):
            mark, first = items[index].value, items[index + 1]
            if mark in _CONVERSIONS and (first.type != "VALUE" or mark == "->"):
                listed = first.items if first.type == "(" else items[index + 1 :]
                if types := self._listed_types(listed, tied=mark == "->"):
                    return types
        return []

    def _listed_types(self, items: Sequence[Item], *, tied: bool = False) -> list[Type]:
        types: list[Type] = []
        for index, item in enumerate(items):
            if item.value in ("from", "="):
                break
            if is_type(item):
                # `tensor<4xf32> in !my.buffer` is one result, of the second type.
                types[len(types) - (_at(items, index - 1).value == "in") :] = [self._type(item)]
            elif item.type == "VALUE" and not tied:
                break
            elif item.value in self.operands and _at(items, index + 1).value not in ("as", ":", "["):
                types.append(self._type(item))
        return types

    def _destination_types(self, count: int) -> list[Type]:
        uses = [self.text.op.operands[index] for index in self.destinations]
        values = [self.names.value_before(use.name, self.text.op.start) for use in uses]
        types = [value.type for value in values if value and value.type.kind == "tensor"]
        return types if len(types) == count else []

    def _annotated_types(self, count: int) -> list[Type]:
        """Those behind the first colon that is not an attribute's own."""
        items = self.items
        colons = [index for index, item in enumerate(items) if item.value == ":" and is_type(_at(items, index + 1))]
        own = [index for index in colons if _at(items, index - 1).type not in ("NUMBER", "TERM")] or colons[-1:]
        types = self._listed_types(items[own[0] + 1 :]) if own else []
        if count == 1 and len(types) == len(self.text.op.operands) > 1:
            # These are the operands' types, as in `rotate %t, %n : tensor<8xf32>, index`.
            return [type for type in types if type.kind == "tensor"] or types[:1]
        return types
