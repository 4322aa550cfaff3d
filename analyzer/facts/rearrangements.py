"""Which operations only move elements."""

from collections.abc import Iterable

from whycopy.arithmetic.rearrangements import COPYING_NAMES, keeps_order, source_dimensions
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation, Value
from whycopy.frontend.program import Program


def _rearrangements(program: Program) -> list[Operation]:
    return [op for op in program.named(*COPYING_NAMES) if source_dimensions(op) is not None]


@relation
def rearrangement(program: Program) -> Iterable[Row]:
    return ((op.id, op.operands[0].value.id, op.results[0].id) for op in program.derived(_rearrangements))


@relation
def keeps_element_order(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.derived(_rearrangements) if keeps_order(op))


def padding_value(pad: Operation) -> Value | None:
    """The one scalar that the pad writes everywhere: a value from outside, or a constant of its own."""
    ops = [op for region in pad.regions for block in region.blocks for op in block.operations]
    if not ops or len(ops[-1].operands) != 1 or any(op.name != "arith.constant" for op in ops[:-1]):
        return None
    value = ops[-1].operands[0].value
    return value if value.type.shape is None and value not in ops[-1].block.arguments else None


@relation
def uniform_padding(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.named("tensor.pad") if padding_value(op))
