"""`arith`, `math` and `index`: operands, flags, then a type or a conversion."""

from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import INDEX, Type, parse_type

_PREDICATES = ("arith.cmpi", "arith.cmpf", "math.isnan", "math.isinf", "math.isfinite", "math.isnormal")
_TWO_RESULTS = ("arith.mulsi_extended", "arith.mului_extended", "math.sincos")


@reads("arith.constant")
def constant(text: OpText) -> list[Type]:
    cursor = text.cursor
    text.attributes()
    if cursor.next.value in ("true", "false"):
        text.op.attributes["value"] = cursor.take().value
        return [parse_type("i1")]
    if cursor.next.type not in ("NUMBER", "TERM", "STRING") and cursor.next.value != "-":
        raise cursor.expected("a constant")
    sign, value = "-" * cursor.accept("-"), cursor.take()
    if value.type == "NUMBER":
        text.op.attributes["value"] = sign + value.value
    if cursor.accept(":"):
        return [cursor.type()]
    if value.type == "NUMBER":
        return [parse_type("f64" if "." in value.value else "i64")]
    if value.value not in cursor.aliases.definitions:
        raise cursor.expected("`:` and the constant's type")
    spelling, _, type = cursor.aliases.definitions[value.value].rpartition(":")
    text.op.attributes["value"] = spelling[:64].strip()
    return [parse_type(type)]


@reads("index.constant")
def index_constant(text: OpText) -> list[Type]:
    text.attributes()
    text.op.attributes["value"] = text.cursor.token("NUMBER").value
    return [INDEX]


@reads("arith.*", "math.*")
def elementwise(text: OpText) -> list[Type]:
    cursor, name = text.cursor, text.op.name
    if cursor.next.type in ("WORD", "STRING"):
        text.op.attributes["predicate"] = cursor.take().value
        cursor.expect(",")
    text.operand()
    while cursor.accept(",") or cursor.accept("to"):
        if cursor.next.type == "[":
            text.operand_group("[")
        else:
            text.operand()
    while cursor.next.type in ("WORD", "TERM") and not cursor.starts_line():
        cursor.take()
    while cursor.next.value.startswith(("fastmath", "overflow")):
        cursor.take()
    types = text.colon().types()
    if cursor.accept("to"):
        return [cursor.type()]
    if name in _PREDICATES:
        return [types[0].with_element(parse_type("i1"))]
    if name in _TWO_RESULTS:
        return types * 2
    return types if name.endswith("_extended") else [types[-1 if name == "arith.select" else 0]]
