"""The one printer: the text of new operations, in custom or generic form."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from whycopy.frontend.attributes import DYNAMIC
from whycopy.frontend.ir import Chunk, Operation, Value
from whycopy.frontend.types import Type, parse_type


@dataclass(eq=False)
class NewValue:
    """A result of an operation that the editor adds. It gets its name when the text is made."""

    hint: str
    type: Type


Operand = Value | NewValue
Index = int | Operand
Box = Sequence[Sequence[Index]]
"""Offsets, sizes and strides."""


@dataclass(eq=False)
class NewOperation:
    name: str
    operands: Sequence[Operand]
    result: NewValue
    lists: Sequence[Sequence[Index]] = ()
    """Mixed static and dynamic lists, such as a slice's box. Their values follow `operands`."""
    attributes: dict[str, str] = field(default_factory=dict)

    @property
    def has_result(self) -> bool:
        """Without one, `result` only gives the type of the destination."""
        return self.name != "tensor.parallel_insert_slice"

    @property
    def all_operands(self) -> list[Operand]:
        return [*self.operands, *(entry for each in self.lists for entry in each if not isinstance(entry, int))]


_BOX = ("static_offsets", "static_sizes", "static_strides")
_LIST_NAMES = {
    "tensor.extract_slice": _BOX,
    "tensor.insert_slice": _BOX,
    "tensor.parallel_insert_slice": _BOX,
    "tensor.expand_shape": ("static_output_shape",),
}

# {0} is the first operand and {t0} its type; {all} is all operands, {lists} the mixed lists and {type} the result's.
_CUSTOM_FORMS = {
    "arith.addi": "{all} : {type}",
    "arith.constant": "{value}",
    "arith.divui": "{all} : {type}",
    "arith.muli": "{all} : {type}",
    "arith.remui": "{all} : {type}",
    "bufferization.materialize_in_destination": "{0} in {1} : ({t0}, {t1}) -> {type}",
    "bufferization.to_tensor": "{0} restrict writable : {t0} to {type}",
    "linalg.fill": "ins({0} : {t0}) outs({1} : {t1}) -> {type}",
    "tensor.collapse_shape": "{0} {reassociation} : {t0} into {type}",
    "tensor.dim": "{all} : {t0}",
    "tensor.expand_shape": "{0} {reassociation} output_shape {lists} : {t0} into {type}",
    "tensor.extract_slice": "{0}{lists} : {t0} to {type}",
    "tensor.insert_slice": "{0} into {1}{lists} : {t0} into {type}",
    "tensor.parallel_insert_slice": "{0} into {1}{lists} : {t0} into {type}",
}


class Printer:
    """Prints for one place of a chunk, in the form of the operation that stands there."""

    def __init__(self, chunk: Chunk, near: Operation, name_of: Callable[[Operand], str], fresh: Callable[[str], str]):
        self._chunk, self._near, self._name_of, self._fresh = chunk, near, name_of, fresh

    def type(self, type: Type) -> str:
        """By its alias, if the text above has one for it."""
        for alias, spelling in self._chunk.aliases.items():
            is_same = alias.startswith("!") and parse_type(spelling) == type
            if is_same and self._is_defined_above(alias):
                return alias
        return type.spelling

    def _is_defined_above(self, alias: str) -> bool:
        text, start = self._chunk.source.text, self._chunk.body.start
        return any(text.find(f"{alias}{equals}", start, self._near.start) >= 0 for equals in (" =", "="))

    def operation(self, op: NewOperation) -> str:
        text = self._generic(op) if self._near.form == "generic" else self._custom(op)
        return f"{self._name_of(op.result)} = {text}" if op.has_result else text

    def _custom(self, op: NewOperation) -> str:
        names, type = [self._name_of(each) for each in op.operands], self.type(op.result.type)
        if op.name in ("tensor.empty", "bufferization.alloc_tensor"):
            listed = ", ".join(names)
            return f"{op.name}() copy({listed}) : {type}" if _copies(op) else f"{op.name}({listed}) : {type}"
        lists = (", ".join(str(at) if isinstance(at, int) else self._name_of(at) for at in each) for each in op.lists)
        parts = {f"t{index}": self.type(each.type) for index, each in enumerate(op.operands)} | op.attributes
        parts |= {"all": ", ".join(names), "lists": " ".join(f"[{each}]" for each in lists), "type": type}
        return f"{op.name} {_CUSTOM_FORMS[op.name].format(*names, **parts)}"

    def _generic(self, op: NewOperation) -> str:
        properties = [f"{key} = {value}" if value else key for key, value in op.attributes.items()]
        if segments := _segments(op):
            properties.append(f"operandSegmentSizes = {_array('i32', segments)}")
        for name, entries in zip(_LIST_NAMES.get(op.name, ()), op.lists, strict=True):
            properties.append(f"{name} = {_array('i64', [at if isinstance(at, int) else DYNAMIC for at in entries])}")
        parts = [f'"{op.name}"({", ".join(map(self._name_of, op.all_operands))})']
        parts += [f"<{{{', '.join(sorted(properties))}}}>"] * bool(properties)
        if op.name == "linalg.fill":
            value, old, element = self._fresh("in"), self._fresh("out"), self.type(op.operands[0].type)
            parts.append(
                f'({{ ^bb0({value}: {element}, {old}: {element}): "linalg.yield"({value}) : ({element}) -> () }})'
            )
        types = ", ".join(self.type(each.type) for each in op.all_operands)
        return f"{' '.join(parts)} : ({types}) -> {self.type(op.result.type) if op.has_result else '()'}"


def _copies(op: NewOperation) -> bool:
    return any(each.type.kind == "tensor" for each in op.operands)


def _segments(op: NewOperation) -> list[int]:
    if op.name == "bufferization.alloc_tensor":
        return [0, 1, 0] if _copies(op) else [len(op.operands), 0, 0]
    if op.name == "linalg.fill" or _LIST_NAMES.get(op.name) == _BOX:
        return [*(1 for _ in op.operands), *(sum(not isinstance(at, int) for at in each) for each in op.lists)]
    return []


def _array(element: str, numbers: Sequence[int]) -> str:
    return f"array<{element}{': ' * bool(numbers)}{', '.join(map(str, numbers))}>"
