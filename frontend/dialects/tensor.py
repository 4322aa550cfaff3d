"""`tensor`."""

from whycopy.frontend.attributes import SLICE_LISTS
from whycopy.frontend.reader import OpText, reads
from whycopy.frontend.types import INDEX, Type


def offsets_sizes_strides(text: OpText) -> None:
    fixed = len(text.op.operands)
    sizes = [text.mixed_list(name) for name in SLICE_LISTS]
    text.op.attributes["operandSegmentSizes"] = (*[1] * fixed, *sizes)


@reads("tensor.empty")
def empty(text: OpText) -> list[Type]:
    text.operand_group("(")
    return [text.colon().type()]


@reads("tensor.extract", "memref.load")
def extract(text: OpText) -> list[Type]:
    source = text.operand()
    text.operand_group("[")
    source.stated_type = text.colon().type()
    return [source.stated_type.element_type]


@reads("tensor.insert")
def insert(text: OpText) -> list[Type]:
    text.operand()
    text.cursor.expect("into")
    destination = text.operand()
    text.operand_group("[")
    destination.stated_type = text.colon().type()
    return [destination.stated_type]


@reads("tensor.extract_slice", "memref.subview")
def extract_slice(text: OpText) -> list[Type]:
    source = text.operand()
    offsets_sizes_strides(text)
    source.stated_type, result = text.conversion("to")
    return [result]


@reads("tensor.insert_slice", "tensor.parallel_insert_slice")
def insert_slice(text: OpText) -> list[Type]:
    source = text.operand()
    text.cursor.expect("into")
    destination = text.operand()
    offsets_sizes_strides(text)
    source.stated_type, destination.stated_type = text.conversion("into")
    return [destination.stated_type] if text.op.name == "tensor.insert_slice" else []


@reads("tensor.cast", "tensor.bitcast", "memref.cast", "memref.memory_space_cast")
def cast(text: OpText) -> list[Type]:
    source = text.operand()
    source.stated_type, result = text.conversion("to")
    return [result]


@reads("tensor.collapse_shape", "tensor.expand_shape", "memref.collapse_shape", "memref.expand_shape")
def reassociate(text: OpText) -> list[Type]:
    source = text.operand()
    groups = text.cursor.take() if text.cursor.next.value.startswith("#") else text.cursor.expect("[")
    text.op.attributes["reassociation"] = text.cursor.aliases.expand(groups.start, groups.end)
    if text.cursor.accept("output_shape"):
        text.mixed_list("static_output_shape")
    source.stated_type, result = text.conversion("into")
    return [result]


@reads("tensor.reshape", "memref.reshape")
def reshape(text: OpText) -> list[Type]:
    text.operand()
    text.operand_group("(")
    return text.signature(text.op.operands)


@reads("tensor.dim", "tensor.rank", "memref.dim", "memref.rank")
def dim(text: OpText) -> list[Type]:
    text.attributes()
    source = text.operand()
    if text.cursor.accept(","):
        text.operand()
    source.stated_type = text.colon().type()
    return [INDEX]


@reads("tensor.from_elements", "tensor.splat")
def from_elements(text: OpText) -> list[Type]:
    text.operands()
    if text.cursor.next.type == "[":
        text.operand_group("[")
    return [text.colon().type()]


@reads("tensor.generate")
def generate(text: OpText) -> list[Type]:
    text.operands()
    text.region()
    return [text.colon().type()]


@reads("tensor.pad")
def pad(text: OpText) -> list[Type]:
    source = text.operand()
    text.flag("nofold")
    sizes = []
    for side in ("low", "high"):
        text.cursor.expect(side)
        sizes.append(text.mixed_list(f"static_{side}"))
    text.op.attributes["operandSegmentSizes"] = (1, *sizes)
    text.region()
    source.stated_type, result = text.conversion("to")
    return [result]


@reads("tensor.concat")
def concat(text: OpText) -> list[Type]:
    text.cursor.expect("dim")
    for entry in text.cursor.entries("("):
        text.op.attributes["dim"] = str(entry.integer())
    text.operands()
    return text.signature(text.op.operands)
