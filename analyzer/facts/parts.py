"""How a pad or a concat puts its result together."""

from collections.abc import Iterable

from whycopy.frontend import attributes
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation, Value
from whycopy.frontend.program import Program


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


@relation
def concat_axis(program: Program) -> Iterable[Row]:
    axes = ((op, attributes.integer(op, "dim")) for op in program.named("tensor.concat"))
    return ((op.id, axis) for op, axis in axes if axis is not None)
