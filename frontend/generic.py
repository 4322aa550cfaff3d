"""Generic form, which reads exactly in any dialect: `"name"(operands)[successors] <{...}> (regions) {...} : type`."""

from whycopy.frontend.attributes import integers, segment_sizes
from whycopy.frontend.ir import Operation, Successor
from whycopy.frontend.reader import OpText
from whycopy.frontend.source import InputError
from whycopy.frontend.types import Type


def read_generic(text: OpText) -> list[Type]:
    cursor, op = text.cursor, text.op
    text.operand_group("(")
    labels = [entry.token("BLOCK") for entry in cursor.entries("[")] if cursor.next.type == "[" else []
    properties = cursor.dictionary("<") if cursor.next.type == "<" else {}
    if cursor.next.type == "(":
        for entry in cursor.entries("("):
            text.region(group=entry.expect("{"))
    signature_start = text.colon().next.start
    # A property wins over an attribute of the same name.
    op.attributes.update(properties)
    inputs, results = cursor.signature()
    if len(inputs) != len(op.operands):
        cause = f"`{op.name}` has {len(op.operands)} operands, but its type lists {len(inputs)}"
        raise InputError(cursor.source, signature_start, cause)
    for use, type in zip(op.operands, inputs, strict=True):
        use.stated_type = type
    if labels:
        passed = _passed_operands(op)
        op.successors = tuple(
            Successor(label.value, label.start, passed.pop(0) if passed else range(0)) for label in labels
        )
    return results


def _passed_operands(op: Operation) -> list[range]:
    """Which operands go to each successor. Generic form says so only through each branch's own attributes."""
    if op.name == "cf.br":
        return [range(len(op.operands))]
    sizes = segment_sizes(op)
    if op.name == "cf.switch":
        sizes = sizes[:2] + integers(op, "case_operand_segments")
    elif op.name != "cf.cond_br":
        return []
    passed, start = [], 1
    for size in sizes[1:]:
        passed.append(range(start, min(start + size, len(op.operands))))
        start += size
    return passed
