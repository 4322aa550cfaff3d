"""`builtin` and `func`, and the terminators that share the syntax of `return`."""

from whycopy.frontend.boundaries import result_list_length
from whycopy.frontend.reader import VISIBILITIES, OpText, reads
from whycopy.frontend.types import Type


@reads("builtin.module")
def module(text: OpText) -> list[Type]:
    if text.cursor.next.type == "SYMBOL":
        text.op.attributes["sym_name"] = text.cursor.take().value
    text.keyword_attributes()
    text.region()
    return []


@reads("builtin.unrealized_conversion_cast")
def conversion_cast(text: OpText) -> list[Type]:
    text.typed_operands()
    text.cursor.expect("to")
    types = text.cursor.types()
    text.attributes()
    return types


@reads("func.func")
def function(text: OpText) -> list[Type]:
    cursor, attributes = text.cursor, text.op.attributes
    if cursor.next.value in VISIBILITIES:
        attributes["sym_visibility"] = f'"{cursor.take().value}"'
    attributes["sym_name"] = cursor.token("SYMBOL").value
    arguments, inputs, input_attributes = [], [], []
    for entry in cursor.entries("("):
        if entry.next.type == "VALUE":
            arguments.append(entry.typed_argument())
            inputs.append(arguments[-1].type)
        else:
            inputs.append(entry.type())
        input_attributes.append(entry.attribute() if entry.next.type == "{" else "{}")
        entry.location()
    results, result_attributes = [], []
    if cursor.next.value == "->" and cursor.peek(1).type == "(":
        cursor.take()
        for entry in cursor.entries("("):
            results.append(entry.type())
            result_attributes.append(entry.attribute() if entry.next.type == "{" else "{}")
    elif cursor.accept("->"):
        results, result_attributes = [cursor.type()], ["{}"]
    attributes["function_type"] = " -> ".join(
        f"({', '.join(type.spelling for type in types)})" for types in (inputs, results)
    )
    attributes["arg_attrs"] = f"[{', '.join(input_attributes)}]"
    attributes["res_attrs"] = f"[{', '.join(result_attributes)}]"
    text.keyword_attributes()
    if cursor.next.type == "{":
        text.region(arguments)
    else:
        text.absent_region()
    return []


@reads("func.constant")
def function_value(text: OpText) -> list[Type]:
    text.attributes()
    text.op.attributes["value"] = text.cursor.token("SYMBOL").value
    return [text.colon().type()]


@reads("func.call", "func.call_indirect")
def call(text: OpText) -> list[Type]:
    if text.op.name == "func.call":
        text.op.attributes["callee"] = text.cursor.token("SYMBOL").value
    else:
        text.operand()
    return text.signature(text.operand_group("("))


@reads(
    "func.return", "scf.yield", "affine.yield", "vector.yield", "linalg.yield", "tensor.yield", "shape.assuming_yield"
)
def terminator(text: OpText) -> list[Type]:
    text.attributes()
    if result_list_length(text.cursor):
        return []
    if text.op.name in ("linalg.yield", "tensor.yield"):
        if uses := text.operands():
            text.state_types(uses, text.colon().types())
    else:
        text.typed_operands()
    text.attributes()
    return []
