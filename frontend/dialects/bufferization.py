"""`bufferization`, in the spellings of LLVM 17 and later."""

from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import Type, shaped_type


@reads("bufferization.alloc_tensor")
def alloc_tensor(text: OpText) -> list[Type]:
    cursor = text.cursor
    sizes = text.operand_group("(")
    copied = text.operand_group("(") if cursor.accept("copy") else []
    hinted = cursor.accept("size_hint")
    if hinted:
        cursor.expect("=")
        text.operand()
    text.op.attributes["operandSegmentSizes"] = (len(sizes), len(copied), int(hinted))
    return [text.colon().type()]


@reads("bufferization.to_tensor")
def to_tensor(text: OpText) -> list[Type]:
    source = text.operand()
    text.flag("restrict")
    text.flag("writable")
    buffer = source.stated_type = text.colon().type()
    # The older syntax gives only the memref's type.
    return [
        text.cursor.type() if text.cursor.accept("to") else shaped_type("tensor", buffer.shape, buffer.element_type)
    ]


@reads("bufferization.to_buffer", "bufferization.to_memref")
def to_buffer(text: OpText) -> list[Type]:
    source = text.operand()
    text.flag("read_only")
    first = text.colon().type()
    if not text.cursor.accept("to"):
        return [first]
    source.stated_type = first
    return [text.cursor.type()]


@reads("bufferization.materialize_in_destination")
def materialize(text: OpText) -> list[Type]:
    text.operand()
    text.cursor.expect("in")
    text.flag("restrict")
    text.flag("writable")
    text.operand()
    return text.signature(text.op.operands)
