"""`scf`: structured control flow."""

from whycopy.frontend.ir import Value
from whycopy.frontend.reader import OpText, give_types, reads
from whycopy.frontend.types import INDEX, Type


def carried_values(text: OpText, keyword: str) -> tuple[list[Value], list[Type]]:
    """`keyword(%argument = %init, ...) -> (types)`, or nothing."""
    if not text.cursor.accept(keyword):
        return [], text.cursor.arrow_types()
    arguments = text.assignments()
    types = text.cursor.arrow_types()
    give_types(arguments, types, text.cursor)
    for use, type in zip(reversed(text.op.operands), reversed(types), strict=False):
        use.stated_type = type
    return arguments, types


def arms(text: OpText) -> list[Type]:
    """`-> (types) { ... } else { ... }`."""
    types = text.cursor.arrow_types()
    text.region()
    if text.cursor.accept("else"):
        text.region()
    else:
        text.absent_region()
    text.attributes()
    return types


def _signedness(text: OpText) -> None:
    if text.cursor.accept("unsigned"):
        text.op.attributes["unsignedCmp"] = ""


@reads("scf.for")
def for_loop(text: OpText) -> list[Type]:
    cursor = text.cursor
    _signedness(text)
    induction = cursor.argument(INDEX)
    for keyword in ("=", "to", "step"):
        cursor.expect(keyword)
        text.operand()
    carried, types = carried_values(text, "iter_args")
    if cursor.accept(":"):
        induction.type = cursor.type()
    text.region([induction, *carried])
    text.attributes()
    return types


@reads("scf.forall")
def forall(text: OpText) -> list[Type]:
    cursor, attributes = text.cursor, text.op.attributes
    inductions = [entry.argument(INDEX) for entry in cursor.entries("(")]
    if cursor.accept("in"):
        attributes["staticLowerBound"], attributes["staticStep"] = (0,) * len(inductions), (1,) * len(inductions)
        sizes = [0, text.mixed_list("staticUpperBound", "("), 0]
    else:
        sizes = []
        for keyword, name in (("=", "staticLowerBound"), ("to", "staticUpperBound"), ("step", "staticStep")):
            cursor.expect(keyword)
            sizes.append(text.mixed_list(name, "("))
    shared, types = carried_values(text, "shared_outs")
    attributes["operandSegmentSizes"] = (*sizes, len(shared))
    text.region([*inductions, *shared])
    text.attributes()
    return types


@reads("scf.parallel")
def parallel(text: OpText) -> list[Type]:
    cursor = text.cursor
    _signedness(text)
    inductions = [entry.argument(INDEX) for entry in cursor.entries("(")]
    for keyword in ("=", "to", "step"):
        cursor.expect(keyword)
        text.operand_group("(")
    inits = text.operand_group("(") if cursor.accept("init") else []
    text.op.attributes["operandSegmentSizes"] = (*[len(inductions)] * 3, len(inits))
    types = cursor.arrow_types()
    text.region(inductions)
    text.attributes()
    return types


@reads("scf.forall.in_parallel", "scf.execute_region")
def single_region(text: OpText) -> list[Type]:
    types = text.cursor.arrow_types()
    text.flag("no_inline")
    text.region()
    text.attributes()
    return types


@reads("scf.if")
def conditional(text: OpText) -> list[Type]:
    text.operand()
    return arms(text)


@reads("scf.index_switch")
def index_switch(text: OpText) -> list[Type]:
    cursor = text.cursor
    text.operand()
    text.attributes()
    types = (cursor.result_types() if cursor.next.type == "(" else cursor.types()) if cursor.accept("->") else []
    cases = []
    while cursor.accept("case"):
        cases.append(str(cursor.integer()))
        text.region()
    cursor.expect("default")
    # The default is written last, but it is MLIR's first region.
    text.op.regions = (text.region(), *text.op.regions[:-1])
    text.op.attributes["cases"] = f"array<i64: {', '.join(cases)}>"
    return types


@reads("scf.while")
def while_loop(text: OpText) -> list[Type]:
    cursor = text.cursor
    carried = text.assignments() if cursor.next.type == "(" else []
    cursor.expect(":")
    inputs, types = cursor.signature()
    give_types(carried, inputs, cursor)
    text.state_types(text.op.operands, inputs)
    text.region(carried)
    cursor.expect("do")
    text.region()
    text.keyword_attributes()
    return types


@reads("scf.condition")
def condition(text: OpText) -> list[Type]:
    text.operand_group("(")
    text.attributes()
    text.typed_operands()
    return []
