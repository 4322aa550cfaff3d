"""The text of new destinations, in the form of the operation that they are made for. Each comes with its name."""

from __future__ import annotations

from collections.abc import Sequence

from whycopy.folds.edits import Edit
from whycopy.folds.printing import fresh_names, list_entries, own_tokens, remove, remove_entries, type_spelling
from whycopy.frontend import attributes
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program
from whycopy.frontend.syntax import Item

_LISTS = ("static_offsets", "static_sizes", "static_strides")


def empty_like(program: Program, value: Value, near: Operation) -> tuple[str, str]:
    """A `tensor.empty` with the static type of `value`."""
    name, type = fresh_names(program, near).fresh("empty"), type_spelling(program, value.type, near)
    if near.form == "generic":
        return f'{name} = "tensor.empty"() : () -> {type}', name
    return f"{name} = tensor.empty() : {type}", name


def slice_replaced_by(program: Program, insertion: Operation) -> tuple[str, str]:
    """A `tensor.extract_slice` of the part that `insertion` replaces."""
    tile, whole, *indices = insertion.operands
    name = fresh_names(program, insertion).fresh("slice")
    tile_type, whole_type = (type_spelling(program, use.value.type, insertion) for use in (tile, whole))
    lists = attributes.mixed(insertion, _LISTS, 2)
    if insertion.form != "generic":
        spelled = (", ".join(entry.name if isinstance(entry, Use) else str(entry) for entry in each) for each in lists)
        box = " ".join(f"[{entries}]" for entries in spelled)
        return f"{name} = tensor.extract_slice {whole.name}{box} : {whole_type} to {tile_type}", name
    segments = [1, *(sum(isinstance(entry, Use) for entry in each) for each in lists)]
    properties = [f"operandSegmentSizes = array<i32: {', '.join(map(str, segments))}>"]
    for key in _LISTS:
        numbers = ", ".join(map(str, attributes.integers(insertion, key)))
        properties.append(f"{key} = array<i64{numbers and ': '}{numbers}>")
    operands = ", ".join(use.name for use in (whole, *indices))
    signature = f"({', '.join([whole_type, *['index'] * len(indices)])}) -> {tile_type}"
    return f'{name} = "tensor.extract_slice"({operands}) <{{{", ".join(properties)}}}> : {signature}', name


def tensor_written_by(program: Program, materialization: Operation) -> tuple[str, str]:
    """A `bufferization.to_tensor` of the memref that `materialization` copies into."""
    tile, memref = materialization.operands
    name = fresh_names(program, materialization).fresh("destination")
    tile_type, memref_type = (type_spelling(program, use.value.type, materialization) for use in (tile, memref))
    if materialization.form == "generic":
        call = f'"bufferization.to_tensor"({memref.name}) <{{restrict, writable}}>'
        return f"{name} = {call} : ({memref_type}) -> {tile_type}", name
    return f"{name} = bufferization.to_tensor {memref.name} restrict writable : {memref_type} to {tile_type}", name


def without_restrict(text: str, materialization: Operation) -> list[Edit]:
    """Only one operation may claim a memref with `restrict`, and the new `to_tensor` does."""
    groups: list[Sequence[Item]] = [own_tokens(text, materialization)]
    while all(item.value != "restrict" for item in groups[0]):
        groups = [*groups[1:], *(item.items for item in groups[0])]
    items = groups[0]
    position = next(position for position, item in enumerate(items) if item.value == "restrict")
    if materialization.form != "generic":
        return [remove(text, items[position].start, items[position + 1].start)]
    entries = list_entries(items)
    return remove_entries(text, entries, [[start for start, _ in entries].index(items[position].start)])
