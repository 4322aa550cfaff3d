"""The operands on which it depends whether an affine operation's dimensions and symbols are valid."""

from collections.abc import Iterable

from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Block, Operation, Use
from whycopy.frontend.program import Program

_TAKE_ANY_INDEX = ("apply", "min", "max", "yield", "linearize_index", "delinearize_index")


def _restricted(op: Operation) -> list[Use]:
    name = op.written_name.removeprefix("affine.")
    if name in _TAKE_ANY_INDEX:
        return []
    if op.name == "affine.for":
        return op.operands[: len(op.operands) - len(op.results)]
    stored = op.name in ("affine.store", "affine.vector_store")
    return [use for use in op.operands[stored:] if use.value.type.kind == "other"]


def _applied_symbols(program: Program) -> Iterable[Use]:
    """`affine.apply` takes any index as a symbol, except an affine loop's variable and what is computed from one."""
    in_loop: set[Block] = set()
    for block in program.blocks:
        if (op := block.region.op) and (op.written_name in ("affine.for", "affine.parallel") or op.block in in_loop):
            in_loop.add(block)
    for op in program.named("affine.apply"):
        if op.block in in_loop:
            applied = affine_map(attributes.text(op, "map"))
            yield from op.operands[applied.dimensions if applied else 0 :]


@relation
def affine_operand(program: Program) -> Iterable[Row]:
    affine = program.named(*(name for name in program.operation_names if name.startswith("affine.")))
    found = [use for op in affine for use in _restricted(op)]
    found += _applied_symbols(program) if affine else ()
    seen: set[Operation] = set()
    # Below the top level of a function, a result is valid only through the operands of its operation.
    for use in found:
        producer = use.value.producer
        if producer and producer not in seen and producer.parent and producer.parent.name != "func.func":
            seen.add(producer)
            found += producer.operands
    return {(use.id,) for use in found}
