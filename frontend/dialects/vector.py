"""The `vector` operations that can touch a tensor."""

from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import Type


@reads("vector.transfer_read")
def transfer_read(text: OpText) -> list[Type]:
    source = text.operand()
    indices = text.operand_group("[")
    text.cursor.expect(",")
    text.operand()
    masked = text.cursor.accept(",") and bool(text.operand())
    text.op.attributes["operandSegmentSizes"] = (1, len(indices), 1, int(masked))
    source.stated_type, vector = text.conversion(",")
    return [vector]


@reads("vector.transfer_write")
def transfer_write(text: OpText) -> list[Type]:
    vector = text.operand()
    text.cursor.expect(",")
    destination = text.operand()
    indices = text.operand_group("[")
    masked = text.cursor.accept(",") and bool(text.operand())
    text.op.attributes["operandSegmentSizes"] = (1, 1, len(indices), int(masked))
    vector.stated_type, destination.stated_type = text.conversion(",")
    return [destination.stated_type] if destination.stated_type.kind == "tensor" else []


@reads("vector.mask")
def mask(text: OpText) -> list[Type]:
    cursor = text.cursor
    text.operands()
    text.region()
    text.colon().type()
    return (cursor.result_types() if cursor.next.type == "(" else cursor.types()) if cursor.accept("->") else []
