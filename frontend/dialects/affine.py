"""`affine`. Inline bounds and subscripts become affine maps, as in generic form."""

from whycopy.frontend import literals
from whycopy.frontend.cursor import Cursor
from whycopy.frontend.dialects.scf import arms, carried_values
from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.syntax import Item
from whycopy.frontend.types import INDEX, Type


def _applied_map(text: OpText, name: str) -> int:
    """`#map(%dimensions)[%symbols]`. Returns how many operands it had."""
    if text.cursor.next.type != "TERM":
        raise text.cursor.expected("an affine map or set", "TERM")
    item = text.cursor.take()
    text.op.attributes[name] = text.cursor.aliases.expand(item.start, item.end)
    count = len(text.operand_group("("))
    return count + (len(text.operand_group("[")) if text.cursor.next.type == "[" else 0)


@reads("affine.apply", "affine.min", "affine.max")
def apply(text: OpText) -> list[Type]:
    _applied_map(text, "map")
    text.attributes()
    return [INDEX]


@reads("affine.linearize_index")
def linearize(text: OpText) -> list[Type]:
    text.flag("disjoint")
    indices = text.operand_group("[")
    text.cursor.expect("by")
    text.op.attributes["operandSegmentSizes"] = (len(indices), text.mixed_list("static_basis", "("))
    return [text.colon().type()]


def _names_integer(cursor: Cursor) -> bool:
    return literals.integer(cursor.aliases.definitions.get(cursor.next.value, "")) is not None


def _bound(text: OpText, name: str, keyword: str) -> int:
    cursor = text.cursor
    if cursor.next.type == "NUMBER" or cursor.next.value == "-" or _names_integer(cursor):
        text.op.attributes[name] = f"affine_map<() -> ({literals.integer(cursor.attribute())})>"
        return 0
    if cursor.next.type == "VALUE":
        text.operand()
        text.op.attributes[name] = "affine_map<()[s0] -> (s0)>"
        return 1
    cursor.accept(keyword)
    return _applied_map(text, name)


@reads("affine.for")
def for_loop(text: OpText) -> list[Type]:
    cursor = text.cursor
    induction = cursor.argument(INDEX)
    cursor.expect("=")
    lower = _bound(text, "lowerBoundMap", "max")
    cursor.expect("to")
    upper = _bound(text, "upperBoundMap", "min")
    text.op.attributes["step"] = cursor.attribute() if cursor.accept("step") else "1"
    carried, types = carried_values(text, "iter_args")
    text.op.attributes["operandSegmentSizes"] = (lower, upper, len(carried))
    text.region([induction, *carried])
    text.attributes()
    return types


@reads("affine.if")
def conditional(text: OpText) -> list[Type]:
    _applied_map(text, "condition")
    return arms(text)


def _subscripts(text: OpText) -> None:
    """`[%i + 1, symbol(%n)]`: dimensions come before symbols.

    MLIR makes one operand of a value that is named twice. Here each mention is one, so that a renaming finds them all.
    """
    dimensions: list[Item] = []
    symbols: list[Item] = []
    words, stack = [], list(reversed(text.cursor.expect("[").items))
    while stack:
        item = stack.pop()
        if item.value == "symbol" and stack and len(stack[-1].items) == 1:
            words.append(f"s{len(symbols)}")
            symbols.append(stack.pop().items[0])
        elif item.type == "VALUE":
            words.append(f"d{len(dimensions)}")
            dimensions.append(item)
        else:
            words.append(item.value)
            if item.type == "(":
                stack += [Item("MARK", ")", item.end, item.end), *reversed(item.items)]
    for item in (*dimensions, *symbols):
        text.add_operand(item)
    inputs = [
        ", ".join(f"{letter}{index}" for index in range(len(names)))
        for letter, names in (("d", dimensions), ("s", symbols))
    ]
    text.op.attributes["map"] = f"affine_map<({inputs[0]})[{inputs[1]}] -> ({' '.join(words)})>"


@reads("affine.load", "affine.vector_load")
def load(text: OpText) -> list[Type]:
    source = text.operand()
    _subscripts(text)
    source.stated_type, *vector = text.colon().types()
    return vector or [source.stated_type.element_type]


@reads("affine.store", "affine.vector_store")
def store(text: OpText) -> list[Type]:
    stored = text.operand()
    text.cursor.expect(",")
    destination = text.operand()
    _subscripts(text)
    destination.stated_type, *vector = text.colon().types()
    stored.stated_type = vector[0] if vector else destination.stated_type.element_type
    return []
