"""The tensors that `scf.for` and `scf.forall` carry."""

from collections.abc import Iterable

from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.program import Program


@relation
def loop_tensor(program: Program) -> Iterable[Row]:
    for loop in program.named("scf.for", "scf.forall"):
        arguments = [argument for region in loop.regions for block in region.blocks[:1] for argument in block.arguments]
        # Bounds and induction variables come first.
        for result, init, argument in zip(loop.results[::-1], loop.operands[::-1], arguments[::-1], strict=False):
            if result.type.kind == "tensor":
                yield argument.id, loop.id, init.id, init.value.id, result.id
