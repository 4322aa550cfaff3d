"""`arith`, `math` and `index`: operands, flags, then a type or a conversion."""

import re

from whycopy.frontend import literals
from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import INDEX, Type, parse_type

_TYPED = re.compile(r"([^:]*):(.*)", re.DOTALL)
# The value of a longer one is weights, which nothing reads.
_LONGEST_CONSTANT = 256
_PREDICATES = ("arith.cmpi", "arith.cmpf", "math.isnan", "math.isinf", "math.isfinite", "math.isnormal")
_INDEX_BINARY = (
    *("add", "sub", "mul", "divs", "divu", "ceildivs", "ceildivu", "floordivs", "rems", "remu"),
    *("mins", "minu", "maxs", "maxu", "shl", "shrs", "shru", "and", "or", "xor"),
)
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
    written = sign + cursor.aliases.definitions.get(value.value, value.value)
    if cursor.accept(":"):
        type = cursor.type()
    elif typed := _TYPED.fullmatch(written):
        written, type = typed[1].strip(), parse_type(typed[2])
    elif written in ("true", "false"):
        type = parse_type("i1")
    elif value.type == "NUMBER" or written.lstrip("- ")[:1].isdecimal():
        type = parse_type("f64" if "." in written else "i64")
    else:
        raise cursor.expected("`:` and the constant's type")
    if type.kind == "other":
        text.op.attributes["value"] = written
    elif len(written) <= _LONGEST_CONSTANT and written.endswith(">"):
        text.op.attributes["value"] = f"{written} : {type.spelling}"
    return [type]


@reads("index.constant")
def index_constant(text: OpText) -> list[Type]:
    text.attributes()
    text.op.attributes["value"] = str(text.cursor.integer())
    return [INDEX]


@reads(*(f"index.{name}" for name in _INDEX_BINARY))
def index_binary(text: OpText) -> list[Type]:
    text.state_types(text.operands(), [INDEX, INDEX])
    text.attributes()
    return [INDEX]


@reads("index.cmp")
def index_comparison(text: OpText) -> list[Type]:
    text.op.attributes["pred"] = text.cursor.token("WORD").value
    text.state_types(text.operand_group("("), [INDEX, INDEX])
    text.attributes()
    return [parse_type("i1")]


def _state_operand_types(text: OpText, types: list[Type]) -> None:
    uses = text.op.operands
    if text.op.name == "arith.select":
        text.state_types(uses, [types[0] if len(types) == 2 else parse_type("i1"), types[-1], types[-1]])
    elif len(types) == 1 or text.op.name.endswith("_extended"):
        text.state_types(uses, types[:1] * len(uses))
    elif len(types) == len(uses):
        text.state_types(uses, types)


@reads("arith.*", "math.*", "index.casts", "index.castu")
def elementwise(text: OpText) -> list[Type]:
    cursor, name = text.cursor, text.op.name
    if cursor.next.type in ("WORD", "STRING") and cursor.peek(1).value == ",":
        text.op.attributes["predicate"] = literals.name(cursor.take().value)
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
    _state_operand_types(text, types)
    if cursor.accept("to"):
        return [cursor.type()]
    if name in _PREDICATES:
        return [types[0].with_element(parse_type("i1"))]
    if name in _TWO_RESULTS:
        return types * 2
    return types if name.endswith("_extended") else [types[-1 if name == "arith.select" else 0]]
