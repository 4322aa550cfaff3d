"""The order in which One-Shot decides operations."""

from __future__ import annotations

from collections import defaultdict

from whycopy.base.options import Heuristic
from whycopy.datalog.tables import Tables
from whycopy.frontend.ir import Operation, Region, Use, Value
from whycopy.frontend.program import Program

RELATIONS = {Heuristic.BOTTOM_UP_FROM_TERMINATORS: ["region_terminator", "aliasing_operand", "unknown_use"]}
"""What a heuristic needs from the rules."""


def decision_order(program: Program, heuristic: Heuristic, tables: Tables) -> list[Use]:
    operations = [op for chunk in program.chunks for op in _post_order(chunk.body)]
    if heuristic == Heuristic.BOTTOM_UP:
        operations.reverse()
    elif heuristic == Heuristic.BOTTOM_UP_FROM_TERMINATORS:
        first = _behind_terminators(program, operations, tables)
        rest = (op for chunk in program.chunks for op in _post_order(chunk.body, backwards=True) if op not in first)
        operations = [*first, *rest]
    return [use for op in operations for use in op.operands if use.value.type.kind == "tensor"]


def _post_order(top: Region, *, backwards: bool = False) -> list[Operation]:
    """Nested operations before their parent, in the order of the text or `backwards`."""
    # A pre-order walk in the opposite direction, reversed.
    step = -1 if backwards else 1
    walked, stack = [], [op for block in top.blocks for op in block.operations][::step]
    while stack:
        op = stack.pop()
        walked.append(op)
        if op.regions:
            stack += [inner for region in op.regions for block in region.blocks for inner in block.operations][::step]
    return walked[::-1]


def _behind_terminators(program: Program, post_order: list[Operation], tables: Tables) -> dict[Operation, None]:
    """Each terminator, then the producers that its operands alias, as far as they are in its region."""
    names = {row.name for row in tables.region_terminator}
    sources: dict[Value, list[Value]] = defaultdict(list)
    for row in tables.aliasing_operand:
        sources[program.value(row.value)].append(program.use(row.use).value)
    for unknown in tables.unknown_use:
        for result in program.operation(unknown.op).results:
            sources[result].append(program.use(unknown.use).value)

    found: dict[Operation, None] = {}
    for terminator in (op for op in post_order if op.name in names):
        found[terminator] = None
        stack = [use.value for use in terminator.operands if use.value.type.kind == "tensor"]
        while stack:
            value = stack.pop()
            if value.producer is not None and value.producer not in found:
                found[value.producer] = None
                if value.id > terminator.block.region.id:
                    stack += sources[value]
    return found
