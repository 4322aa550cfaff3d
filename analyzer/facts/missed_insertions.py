"""Which `tensor.extract` is sure to read past the insertions before it, by their constant indices."""

from collections.abc import Iterable

from whycopy.arithmetic.linear import constant_of
from whycopy.frontend import attributes
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation
from whycopy.frontend.program import Program

# Keeps many reads behind many insertions linear.
_MOST_INSERTIONS = 32


def _misses(insertion: Operation, indices: list[int | None]) -> bool:
    extents: list[tuple[int | None, ...]]
    if insertion.name == "tensor.insert":
        extents = [(constant_of(index), 1, 1) for index in insertion.operands[2:]]
    else:
        extents = list(zip(*(map(constant_of, entries) for entries in attributes.slice_lists(insertion)), strict=False))
    return any(
        index is not None and offset is not None and size is not None and stride and stride > 0
        and index not in range(offset, offset + size * stride, stride)
        for index, (offset, size, stride) in zip(indices, extents, strict=False)
    )  # fmt: skip


@relation
def reads_past_insertions(program: Program) -> Iterable[Row]:
    for read in (op for op in program.named("tensor.extract") if op.operands):
        value, indices = read.operands[0].value, list(map(constant_of, read.operands[1:]))
        for _ in range(_MOST_INSERTIONS):
            op = value.producer
            if not op or op.name not in ("tensor.insert", "tensor.insert_slice") or len(op.operands) < 2:
                yield read.operands[0].id, value.id
                break
            if not _misses(op, indices):
                break
            value = op.operands[1].value
