"""`linalg`. All structured operations, named or not, share one syntax with optional parts."""

from whycopy.frontend import attributes
from whycopy.frontend.boundaries import is_region
from whycopy.frontend.cursor import Cursor
from whycopy.frontend.ir import Use
from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import INDEX, Type

# Their results are the tensors among `outs`, and are not written down.
_IMPLIED_RESULTS = ("linalg.map", "linalg.reduce", "linalg.transpose", "linalg.broadcast")


def _settings(text: OpText) -> None:
    """Any run of `name = attribute`, `name(number)` and attribute dictionaries."""
    cursor = text.cursor
    while True:
        item, after = cursor.next, cursor.peek(1)
        if item.type == "{" and not is_region(item, cursor):
            text.attributes()
        elif item.type == "WORD" and after.value == "=":
            cursor.take(), cursor.take()
            if item.value == "attrs":
                text.op.attributes.update(attributes.dictionary(cursor.attribute()))
            else:
                text.op.attributes[item.value] = cursor.attribute()
        elif item.type == "WORD" and after.type == "(" and [inner.type for inner in after.items] == ["NUMBER"]:
            cursor.take(), cursor.take()
            text.op.attributes[item.value] = after.items[0].value
        elif item.type == "<" and item.items and item.items[0].type == "{":
            text.op.attributes.update(cursor.dictionary("<"))
        elif item.type == "<" or (item.type == "TERM" and after.value != "="):
            cursor.take()
            # An alias may stand for the whole dictionary, as in `linalg.generic #trait`.
            if item.type == "TERM" and (entries := cursor.aliases.expand(item.start, item.end)).startswith("{"):
                text.op.attributes.update(attributes.dictionary(entries))
        elif (
            item.type == "WORD"
            and after.type == "("
            and item.value not in ("ins", "outs", "loc")
            and not cursor.starts_line()
        ):
            cursor.take(), cursor.take()
        else:
            return


def _tensor_types(uses: list[Use]) -> list[Type]:
    return [use.stated_type for use in uses if use.stated_type and use.stated_type.kind == "tensor"]


def _written_results(cursor: Cursor) -> list[Type]:
    if not cursor.accept("->"):
        return []
    return cursor.result_types() if cursor.next.type == "(" else cursor.types()


@reads("linalg.*")
def structured(text: OpText) -> list[Type]:
    cursor, op = text.cursor, text.op
    if op.name in _IMPLIED_RESULTS and cursor.next.type == "{":
        op.attributes["payload"] = next((item.value for item in cursor.take().items), "")
    _settings(text)
    inputs = text.typed_operand_group() if cursor.accept("ins") else []
    outputs = text.typed_operand_group() if cursor.accept("outs") else []
    if not outputs and not (inputs and op.name == "linalg.generic"):
        # Without `ins` either, it is no structured operation.
        raise cursor.expected("`outs(...)`", "outs" if inputs or op.name == "linalg.generic" else "")
    _settings(text)
    op.attributes["operandSegmentSizes"] = (len(inputs), len(outputs))
    if op.name in _IMPLIED_RESULTS:
        if cursor.next.type == "(":
            text.region(cursor.typed_arguments())
        return _tensor_types(outputs)
    if op.name == "linalg.generic":
        text.region()
    types = _written_results(cursor)
    _settings(text)
    return types


@reads("linalg.index")
def index(text: OpText) -> list[Type]:
    text.op.attributes["dim"] = str(text.cursor.integer())
    text.colon().type()
    return [INDEX]


@reads("linalg.pack", "linalg.unpack", "tensor.pack", "tensor.unpack")
def pack(text: OpText) -> list[Type]:
    cursor, op = text.cursor, text.op
    text.operand()
    padding, tiles = [], 0
    while not cursor.accept("into"):
        name = cursor.token("WORD").value
        if name == "padding_value":
            padding = text.typed_operand_group()
            continue
        cursor.expect("=")
        tiles += text.mixed_list("static_inner_tiles" if name == "inner_tiles" else name)
    text.operand()
    # The destination is written last, but it is MLIR's second operand.
    op.operands.insert(1, op.operands.pop())
    for position, use in enumerate(op.operands):
        use.index = position
    op.attributes["operandSegmentSizes"] = (1, 1, len(padding), tiles)
    op.operands[0].stated_type, op.operands[1].stated_type = text.conversion("->")
    return _tensor_types(op.operands[1:2])
