"""`ml_program`: the globals that hold a model's state."""

from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import Type


@reads("ml_program.global")
def global_(text: OpText) -> list[Type]:
    cursor, attributes = text.cursor, text.op.attributes
    if cursor.next.value in ("private", "public", "nested"):
        attributes["sym_visibility"] = f'"{cursor.take().value}"'
    if cursor.accept("mutable"):
        attributes["is_mutable"] = ""
    attributes["sym_name"] = cursor.token("SYMBOL").value
    if cursor.next.type == "(":
        # It may be a large constant, and only its presence matters.
        cursor.take()
        attributes["value"] = ""
    attributes["type"] = text.colon().type().spelling
    text.attributes()
    return []
