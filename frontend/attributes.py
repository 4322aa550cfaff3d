"""What the attributes of an operation say, whichever form it was written in."""

from whycopy.frontend import literals
from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.literals import dictionary as dictionary
from whycopy.frontend.literals import elements as elements

DYNAMIC = -(2**63)
"""MLIR's mark, in a static list, for an entry that an operand gives."""

SLICE_LISTS = ("static_offsets", "static_sizes", "static_strides")
FORALL_LISTS = ("staticLowerBound", "staticUpperBound", "staticStep")

# Any other operation may carry an attribute of this name, which then means nothing.
_WITH_STATED_MAPS = frozenset(
    f"linalg.{name}" for name in ("generic", "contract", "elementwise", "matmul", "batch_matmul", "batch_reduce_matmul")
)
_REQUIRED_LISTS = {
    **dict.fromkeys(("tensor.extract_slice", "memref.subview"), SLICE_LISTS),
    **dict.fromkeys(("tensor.insert_slice", "tensor.parallel_insert_slice"), SLICE_LISTS),
    **dict.fromkeys(("linalg.broadcast", "linalg.reduce"), ("dimensions",)),
    **dict.fromkeys(("linalg.pack", "linalg.unpack"), ("inner_dims_pos", "static_inner_tiles")),
    "linalg.transpose": ("permutation",),
    "tensor.pad": ("static_low", "static_high"),
    "scf.forall": FORALL_LISTS,
}


def text(op: Operation, name: str) -> str:
    """The attribute's text; empty for a unit attribute or a missing one."""
    value = op.attributes.get(name, "")
    return value if isinstance(value, str) else ""


def optional_integers(op: Operation, name: str) -> tuple[int, ...] | None:
    """None if the list is missing or cannot be read."""
    value = op.attributes.get(name, "")
    return literals.integers(value) if isinstance(value, str) else value


def integers(op: Operation, name: str) -> tuple[int, ...]:
    """A list that the operation must have. The parser takes one that `lacks_a_list` for an unknown operation."""
    value = op.attributes.get(name, ())
    return (literals.integers(value) or ()) if isinstance(value, str) else value


def lacks_a_list(op: Operation) -> bool:
    return op.name in _REQUIRED_LISTS and any(optional_integers(op, name) is None for name in _REQUIRED_LISTS[op.name])


def integer(op: Operation, name: str) -> int | None:
    return literals.integer(text(op, name))


def symbol(op: Operation, name: str) -> str:
    """A symbol's name, or a string, without `@` and quotes. All spellings of one name give the same."""
    return literals.name(text(op, name))


def argument_attributes(function: Operation) -> list[dict[str, str]]:
    """The attributes of each argument; the list may be empty if none has any."""
    return [dictionary(entries) for entries in elements(text(function, "arg_attrs"))]


def stated_maps(op: Operation) -> str:
    """The `indexing_maps` of a linalg operation, if they are written and are its own."""
    return text(op, "indexing_maps") if op.name in _WITH_STATED_MAPS else ""


def iterator_types(op: Operation) -> list[str | None] | None:
    """Such as `parallel` for each loop of a `linalg.generic`; None for what cannot be read."""
    listed = text(op, "iterator_types")
    return [literals.enumerator(each) for each in elements(listed)] if listed.startswith("[") else None


def reassociation(op: Operation) -> list[tuple[int, ...]] | None:
    """The dimensions of the higher rank that each dimension of the lower rank stands for."""
    listed = text(op, "reassociation")
    groups = [literals.integers(group) for group in elements(listed)]
    return [group for group in groups if group] if listed and all(groups) else None


def segment_sizes(op: Operation) -> tuple[int, ...]:
    return integers(op, "operandSegmentSizes") or integers(op, "operand_segment_sizes")


def segments(op: Operation) -> list[list[Use]]:
    """The operands, grouped as `operandSegmentSizes` says."""
    groups, start = [], 0
    for size in segment_sizes(op):
        groups.append(op.operands[start : start + size])
        start += size
    return groups


def mixed(op: Operation, names: tuple[str, ...], first_operand: int) -> list[list[int | Use]]:
    """The static lists `names`, with each dynamic entry replaced by the next operand from `first_operand` on."""
    operands = iter(op.operands[first_operand:])
    return [[next(operands, size) if size == DYNAMIC else size for size in integers(op, name)] for name in names]


def slice_lists(op: Operation) -> list[list[int | Use]]:
    """The offsets, sizes and strides of an extraction, an insertion or a subview."""
    return mixed(op, SLICE_LISTS, 2 if op.name.endswith("insert_slice") else 1)
