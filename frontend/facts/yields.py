"""Where the text does not show for certain which operand goes with which value."""

from collections.abc import Iterable
from functools import cache

from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Block, Operation, Value
from whycopy.frontend.program import Program


def _lines_up(op: Operation) -> bool:
    total = len(op.results)
    operands, arguments = (3 + total, 1 + total) if op.name == "scf.for" else (1, 0)
    if len(op.operands) != operands or not op.regions or any(len(region.blocks) != 1 for region in op.regions):
        return False
    return all(
        len(block.arguments) == arguments
        and [(end.name, len(end.operands)) for end in block.operations[-1:]] == [("scf.yield", total)]
        for region in op.regions
        for block in region.blocks
    )


@relation
def unmatched_yields(program: Program) -> Iterable[Row]:
    ops = program.named("scf.for", "scf.if", "scf.index_switch")
    return ((op.id,) for op in ops if op.results and not _lines_up(op))


@relation
def perhaps_operand(program: Program) -> Iterable[Row]:
    @cache
    def defined_in(block: Block) -> dict[str, Value]:
        values = [*block.arguments, *(result for op in block.operations for result in op.results)]
        return {value.name: value for value in values}

    for op in program.operations:
        if op.form == "guessed" and op.regions and op.regions[0].blocks:
            for argument in op.regions[0].blocks[0].arguments:
                blocks = (outer.block for outer in (op, *op.ancestors()))
                hidden = (defined_in(block).get(argument.name) for block in blocks)
                yield from ((value.id, op.id) for value in hidden if value and value.id < op.id)
