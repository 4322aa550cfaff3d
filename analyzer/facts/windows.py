"""Which loads and stores of taught operations are sure to touch the same part of the same memory."""

import re
from collections.abc import Hashable, Iterable
from itertools import product

from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation
from whycopy.frontend.program import Program

_SUBSCRIPTS = re.compile(r"\[[^\]]*\]")
_SHAPE = re.compile(r"(?:tensor|memref)<((?:[\d?]+x)+)")


def _window(op: Operation, program: Program) -> Hashable:
    """All that the operation says apart from its tensors: its other operands, its attributes and its subscripts."""
    text = (
        program.chunk_of(op.id).source.text[op.name_end : op.location_start or op.end] if op.form == "guessed" else ""
    )
    return (
        tuple(use.value for use in op.operands if use.value.type.kind != "tensor"),
        frozenset(entry for entry in op.attributes.items() if entry[0] != "operandSegmentSizes"),
        tuple("".join(subscript.split()) for subscript in _SUBSCRIPTS.findall(text)),
    )


@relation
def memory_window(program: Program) -> Iterable[Row]:
    first: dict[Hashable, int] = {}
    unread = (op for op in program.operations if op.form != "custom" and op.operands and not op.regions)
    return [(op.id, first.setdefault(_window(op, program), op.id)) for op in unread]


@relation
def shaped_like_operand(program: Program) -> Iterable[Row]:
    for op in (op for op in program.operations if op.form != "custom"):
        for result, use in product(op.results, [use for use in op.operands if use.value.type.kind != "tensor"]):
            own, other = (_SHAPE.search(value.type.text) for value in (result, use.value))
            if own and other and own[1] == other[1]:
                yield result.id, use.id
