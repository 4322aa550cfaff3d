"""What the attributes of an operation say, whichever form it was written in."""

import re

from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.types import split_commas

DYNAMIC = -(2**63)
"""MLIR's mark, in a static list, for an entry that an operand gives."""

_INTEGER = re.compile(r"(?<![\w.])-?\d{1,20}(?![\w.])")
_CONSTANT = re.compile(r"(-?(?:0x[0-9A-Fa-f]{1,64}|\d{1,80}))\s*(?::\s*(?:index|[su]?i\d+))?")


def text(op: Operation, name: str) -> str:
    """The attribute's text; empty for a unit attribute or a missing one."""
    value = op.attributes.get(name, "")
    return value if isinstance(value, str) else ""


def integers(op: Operation, name: str) -> tuple[int, ...]:
    value = op.attributes.get(name, ())
    return tuple(map(int, _INTEGER.findall(value))) if isinstance(value, str) else value


def integer(op: Operation, name: str) -> int | None:
    found = _CONSTANT.fullmatch(text(op, name))
    return int(found[1], 16 if "x" in found[1] else 10) if found else None


def symbol(op: Operation, name: str) -> str:
    """A symbol's name without `@` and quotes."""
    return text(op, name).removeprefix("@").strip('"')


def elements(array: str) -> list[str]:
    """The texts of the elements of `[a, b]`, or of the entries of `{a = 1, b}`."""
    return [element for element in split_commas(array[1:-1]) if element]


def dictionary(entries: str) -> dict[str, str]:
    pairs = (entry.partition("=") for entry in elements(entries))
    return {key.strip().strip('"'): value.strip() for key, _, value in pairs}


def segments(op: Operation) -> list[list[Use]]:
    """The operands, grouped as `operandSegmentSizes` says."""
    groups, start = [], 0
    for size in integers(op, "operandSegmentSizes") or integers(op, "operand_segment_sizes"):
        groups.append(op.operands[start : start + size])
        start += size
    return groups


def mixed(op: Operation, names: tuple[str, ...], first_operand: int) -> list[list[int | Use]]:
    """The static lists `names`, with each dynamic entry replaced by the next operand from `first_operand` on."""
    operands = iter(op.operands[first_operand:])
    return [[next(operands, size) if size == DYNAMIC else size for size in integers(op, name)] for name in names]


def slice_lists(op: Operation) -> list[list[int | Use]]:
    """The offsets, sizes and strides of an extraction, an insertion or a subview."""
    first = 2 if op.name.endswith("insert_slice") else 1
    return mixed(op, ("static_offsets", "static_sizes", "static_strides"), first)
