"""Tensor constants whose elements are all the same."""

import re
from collections.abc import Iterable

from whycopy.frontend import attributes, literals
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation
from whycopy.frontend.program import Program

_DENSE = re.compile(r"dense\s*<([^<>]*)>")
_NUMBER = re.compile(r"-?(0x[0-9A-Fa-f]+|\d+(\.\d*([eE][-+]?\d+)?)?)|true|false")
_BYTES = re.compile(r'"0x((?:[0-9A-Fa-f]{2})+)"')
# `arith.constant` makes no scalar with a sign, and no complex number.
_SCALAR = re.compile(r"i\d+|index|b?f\d+\w*")
_WHOLE_BYTES = ("i8", "i16", "i32", "i64", "index", "bf16", "f16", "f32", "f64")


def splat_element(constant: Operation) -> str | None:
    """The one element, as the `value` of a scalar `arith.constant`; None if there are several or it cannot be read."""
    type, dense = constant.results[0].type, _DENSE.match(attributes.text(constant, "value"))
    if dense is None or type.kind != "tensor" or not _SCALAR.fullmatch(type.element_type.text):
        return None
    data, element = dense[1].strip(), type.element_type
    if written := _BYTES.fullmatch(data):
        if element.text not in _WHOLE_BYTES or not element.bytes:
            return None
        first = written[1][: 2 * element.bytes]
        if written[1].replace(first, ""):
            return None
        bits = int.from_bytes(bytes.fromhex(first), "little")
        data = str(literals.signed(bits, element.integer_width)) if element.integer_width else f"0x{bits:X}"
    words = (word[0] for word in re.finditer(r"[^\s,\[\]]+", data))
    number = next(words, "")
    if not _NUMBER.fullmatch(number) or any(word != number for word in words):
        return None
    return number if number in ("true", "false") else f"{number} : {element.spelling}"


@relation
def splat_constant(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.named("arith.constant") if op.results and splat_element(op))
