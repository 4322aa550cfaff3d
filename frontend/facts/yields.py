"""Which operand goes with which value, and where the text does not show that for certain."""

from collections.abc import Iterable
from functools import cache

from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.forwarding import FORWARDING, forwarded
from whycopy.frontend.ir import Block, Value
from whycopy.frontend.program import Program


@relation
def forwards(program: Program) -> Iterable[Row]:
    return ((use.id, value.id, op.id) for op in program.named(*FORWARDING) for use, value in forwarded(op) or ())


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
