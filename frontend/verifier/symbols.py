"""Whether each function is defined once, and each call fits its callee."""

from collections.abc import Iterator, Sequence

from whycopy.frontend import attributes, literals
from whycopy.frontend.ir import Block, Operation
from whycopy.frontend.verifier.checks import Causes, same_types, types_of
from whycopy.frontend.verifier.scopes import Fault


def faults(operations: Sequence[Operation]) -> Iterator[Fault]:
    """`operations` has each one after those inside it."""
    defined: dict[tuple[Block, str], Operation] = {}
    # For each block of a function, the block that holds the function.
    tables: dict[Block, Block] = {}
    for op in reversed(operations):
        if "sym_name" in op.attributes:
            other = defined.setdefault((op.block, attributes.symbol(op, "sym_name")), op)
            if other is not op and other.name == op.name == "func.func":
                yield other, "a function of this name is defined already"
        if op.regions and op.name != "builtin.module":
            table = op.block if op.name == "func.func" else tables.get(op.block)
            tables.update({block: table for region in op.regions for block in region.blocks} if table else {})
    for op in operations:
        if op.name == "func.call" and op.block in tables:
            callee = defined.get((tables[op.block], attributes.symbol(op, "callee")))
            yield from ((op, cause) for cause in _call(op, callee))


def _call(call: Operation, callee: Operation | None) -> Causes:
    if callee is None:
        yield "its callee is not defined"
    elif callee.name == "func.func" and (signature := literals.function_type(attributes.text(callee, "function_type"))):
        yield from same_types("call operand", types_of(call.operands), signature[0])
        yield from same_types("call result", types_of(call.results), signature[1])
