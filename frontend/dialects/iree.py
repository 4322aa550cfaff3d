"""The one operation of IREE whose custom syntax says something that cannot be recovered from its looks."""

from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import Type

_DESCRIPTOR_FLAGS = {"ReadOnly": 1, "Indirect": 2}


@reads("hal.interface.binding.subspan")
def binding_subspan(text: OpText) -> list[Type]:
    cursor = text.cursor
    while cursor.next.type == "WORD":
        clause = cursor.take().value
        if clause == "offset":
            text.operand_group("(")
        elif clause == "flags":
            named = (name for entry in cursor.entries("(") for name in entry.take().value.strip('"').split("|"))
            bits = sum({_DESCRIPTOR_FLAGS.get(name.strip(), 0) for name in named})
            text.op.attributes["descriptor_flags"] = f"{bits} : i32"
        else:
            cursor.expect("(")
    binding = text.colon().type()
    if cursor.next.type == "{":
        text.operand_group("{")
    text.keyword_attributes()
    return [binding]
