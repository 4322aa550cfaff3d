"""`memref`. The operations that have a twin in `tensor` share its reader."""

from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import Type


@reads("memref.alloc", "memref.alloca")
def allocate(text: OpText) -> list[Type]:
    sizes = text.operand_group("(")
    symbols = text.operand_group("[") if text.cursor.next.type == "[" else []
    text.op.attributes["operandSegmentSizes"] = (len(sizes), len(symbols))
    return [text.colon().type()]


@reads("memref.store", "memref.dealloc")
def store(text: OpText) -> list[Type]:
    uses = text.operands()
    if text.cursor.next.type == "[":
        text.operand_group("[")
    type = text.colon().type()
    text.state_types(uses, [type.element_type, type] if text.op.name == "memref.store" else [type])
    return []


@reads("memref.copy")
def copy(text: OpText) -> list[Type]:
    text.state_types(text.operands(), text.conversion("to"))
    return []


@reads("memref.get_global")
def get_global(text: OpText) -> list[Type]:
    text.op.attributes["name"] = text.cursor.token("SYMBOL").value
    type = text.colon().type()
    text.attributes()
    return [type]
