"""`memref`. The operations that have a twin in `tensor` share its reader."""

from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import Type


@reads("memref.alloc", "memref.alloca")
def allocate(text: OpText) -> list[Type]:
    text.operand_group("(")
    if text.cursor.next.type == "[":
        text.operand_group("[")
    return [text.colon().type()]


@reads("memref.store", "memref.dealloc")
def store(text: OpText) -> list[Type]:
    text.operands()
    if text.cursor.next.type == "[":
        text.operand_group("[")
    text.colon().type()
    return []


@reads("memref.copy")
def copy(text: OpText) -> list[Type]:
    text.operands()
    text.conversion("to")
    return []


@reads("memref.get_global")
def get_global(text: OpText) -> list[Type]:
    text.op.attributes["name"] = text.cursor.token("SYMBOL").value
    type = text.colon().type()
    text.attributes()
    return [type]
