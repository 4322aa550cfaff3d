"""What the text says about where tensors are stored, and about what a write computes and sets."""

from collections.abc import Iterable

from whycopy.datalog.symbols import to_symbol
from whycopy.frontend import attributes, literals
from whycopy.frontend.facts.calls import attributed_arguments
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.program import Program


@relation
def declares_storage(program: Program) -> Iterable[Row]:
    yield from {(use.value.id,) for use in program.tensor_uses if use.value.type.encoding}
    for op in program.named("bufferization.alloc_tensor"):
        has_size_hint = [len(group) for group in attributes.segments(op)][2:] not in ([], [0])
        if has_size_hint or "memory_space" in op.attributes:
            yield from ((result.id,) for result in op.results)


@relation
def nonempty_loops(program: Program) -> Iterable[Row]:
    for op in program.named("linalg.generic"):
        shapes = [use.value.type.static_shape for use in op.operands if use.value.type.kind in ("tensor", "memref")]
        if all(shape is not None and 0 not in shape for shape in shapes):
            yield (op.id,)


@relation
def declared_writable(program: Program) -> Iterable[Row]:
    for function, index, entries in program.derived(attributed_arguments):
        if literals.boolean(entries.get("bufferization.writable", "")):
            yield function.id, index


@relation
def restricted_memref(program: Program) -> Iterable[Row]:
    for op in program.named("bufferization.materialize_in_destination"):
        if "restrict" in op.attributes and "writable" in op.attributes and len(op.operands) == 2:
            source, destination = (use.value for use in op.operands)
            if destination.type.kind == "memref" and destination.type.shape == source.type.shape:
                yield op.id, destination.id


@relation
def payload(program: Program) -> Iterable[Row]:
    for op in program.named("linalg.map", "linalg.reduce"):
        if not op.regions:
            name = to_symbol(attributes.text(op, "payload"))
            yield op.id, name, name.partition(".")[0]


@relation
def output_used_by_body(program: Program) -> Iterable[Row]:
    for op in program.named(*(name for name in program.operation_names if name.startswith("linalg."))):
        arguments = [value for region in op.regions for block in region.blocks[:1] for value in block.arguments]
        if arguments and len(arguments) == len(op.operands) and arguments[-1].uses:
            yield (op.operands[-1].id,)
