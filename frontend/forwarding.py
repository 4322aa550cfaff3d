"""Which operands structured control flow hands on unchanged, and to which results and block arguments."""

from collections.abc import Iterator, Sequence

from whycopy.frontend.ir import Operation, Use, Value

COUNTED_LOOPS = ("scf.for", "affine.for")
BRANCHING = ("scf.if", "scf.index_switch", "affine.if")
WRAPPERS = ("scf.execute_region", "memref.alloca_scope", "vector.mask")
FORWARDING = (*COUNTED_LOOPS, "scf.while", *BRANCHING, *WRAPPERS, "arith.select")
_YIELDS = ("scf.yield", "scf.condition", "affine.yield", "memref.alloca_scope.return", "vector.yield")

Lane = tuple[Sequence[Use], Sequence[Value]]
"""Operands, and the values that they become, position by position."""


def terminators(op: Operation) -> list[Operation]:
    ends = (last for region in op.regions for block in region.blocks for last in block.operations[-1:])
    return [last for last in ends if last.name in _YIELDS]


def forwarded(op: Operation) -> list[tuple[Use, Value]] | None:
    """Each result and iter_arg of `op` is always one of the operands paired with it. None if the lists do not match."""
    lanes = list(_lanes(op))
    if not lanes or any(len(uses) != len(values) for uses, values in lanes):
        return None
    return [pair for uses, values in lanes for pair in zip(uses, values, strict=True)]


def _lanes(op: Operation) -> Iterator[Lane]:
    ends = terminators(op)
    entries = [region.blocks[0].arguments for region in op.regions if len(region.blocks) == 1]
    if op.name == "arith.select" and len(op.operands) == 3:
        yield from (([use], op.results) for use in op.operands[1:])
    elif op.name in COUNTED_LOOPS and len(ends) == len(entries) == 1:
        inits = op.operands[3:] if op.name == "scf.for" else op.operands[len(op.operands) - len(op.results) :]
        yield from ((uses, values) for uses in (inits, ends[0].operands) for values in (entries[0][1:], op.results))
    elif op.name == "scf.while" and len(ends) == len(entries) == 2:
        yield from ((uses, entries[0]) for uses in (op.operands, ends[1].operands))
        yield from ((ends[0].operands[1:], values) for values in (entries[1], op.results))
    elif op.name in WRAPPERS or (op.name in BRANCHING and len(ends) == len(op.regions)):
        yield from ((end.operands, op.results) for end in ends)
