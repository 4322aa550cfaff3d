"""Block edges, dominance and cycles."""

from collections.abc import Iterable, Iterator

from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Block
from whycopy.frontend.program import Program


def _branching_blocks(program: Program) -> Iterator[Block]:
    return (block for flow in program.control_flow.values() for block in flow.order)


@relation
def edge(program: Program) -> Iterable[Row]:
    return {(block.id, successor.id) for block in _branching_blocks(program) for successor in block.successors}


@relation
def branch_operand(program: Program) -> Iterable[Row]:
    for block in _branching_blocks(program):
        for op in block.operations[-1:]:
            for successor in op.successors:
                for index, argument in zip(successor.operands, successor.block.arguments, strict=False):
                    yield op.operands[index].id, argument.id


@relation
def dominance(program: Program) -> Iterable[Row]:
    for flow in program.control_flow.values():
        for block in flow.order:
            # MLIR holds that everything dominates an unreachable block, and that such a block dominates nothing.
            yield block.id, *flow.dominance.get(block, (-1, -2))


@relation
def immediate_dominator(program: Program) -> Iterable[Row]:
    flows = program.control_flow.values()
    return ((block.id, parent.id) for flow in flows for block, parent in flow.immediate_dominator.items())


@relation
def in_cycle(program: Program) -> Iterable[Row]:
    return ((block.id, head.id) for flow in program.control_flow.values() for block, head in flow.cycle_head.items())
