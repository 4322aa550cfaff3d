"""Whether each value is defined where it is used, and whether each name is defined once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from whycopy.frontend.cfg import control_flow
from whycopy.frontend.ir import Block, Chunk, Operation, Region, Use, Value

_ISOLATED = ("func.func", "builtin.module")
# The regions of any other operation may be graphs, where order means nothing.
_ORDERED = ("func.", "scf.", "affine.", "linalg.", "tensor.", "vector.")

Fault = tuple[Operation, str]


def walk(chunk: Chunk) -> tuple[list[Operation], list[Fault]]:
    """All operations, each after those inside it, and the faults."""
    state = _Walk()
    # One generator for each open region, so that nesting never deepens the call stack.
    stack = [state.visit(chunk.body, 0, set())]
    while stack:
        if (nested := next(stack[-1], None)) is None:
            stack.pop()
        else:
            stack.append(state.visit(*nested))
    return state.operations, state.faults


class _Walk:
    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.faults: list[Fault] = []
        self._defined: set[Value] = set()
        self._open: dict[Region, tuple[int, Block]] = {}
        """The depth of each open region, and the block that the walk is in."""
        self._dominance: dict[Region, dict[Block, tuple[int, int]]] = {}

    def visit(self, region: Region, isolated_at: int, names: set[str]) -> Iterator[tuple[Region, int, set[str]]]:
        depth, holder, own_names = len(self._open), region.op, list[str]()
        if len(region.blocks) > 1:
            self._dominance[region] = control_flow(region).dominance
        for block in region.blocks:
            self._open[region] = depth, block
            if holder is not None:
                own_names += self._define(holder, block.arguments, names)
            for op in block.operations:
                for use in op.operands:
                    if cause := self._fault(use, isolated_at):
                        self.faults.append((op, cause))
                for nested in op.regions:
                    is_isolated = op.name in _ISOLATED
                    # Custom syntax may open a scope of names of its own.
                    inner_names = set() if is_isolated or op.form == "guessed" else names
                    yield nested, depth + 1 if is_isolated else isolated_at, inner_names
                if op.results:
                    own_names += self._define(op, op.results, names)
                if any(successor.block is region.blocks[0] for successor in op.successors):
                    self.faults.append((op, "it branches to the entry block"))
                self.operations.append(op)
        self._open.pop(region, None)
        names.difference_update(own_names)

    def _define(self, op: Operation, values: Sequence[Value], names: set[str]) -> set[str]:
        """Returns the names that are new."""
        self._defined.update(values)
        given = {value.name.partition("#")[0] for value in values if value.name.startswith("%")}
        if not names.isdisjoint(given):
            self.faults.append((op, "it defines a name that an enclosing region has defined already"))
            given -= names
        names |= given
        return given

    def _fault(self, use: Use, isolated_at: int) -> str:
        value = use.value
        home = value.block
        depth, current = self._open[home.region]
        if depth < isolated_at:
            return "an operand is defined outside the function"
        if current is home and value in self._defined:
            return ""
        holder = home.region.op
        if holder is None or holder.form == "guessed" or not holder.name.startswith(_ORDERED):
            return ""
        if dominance := self._dominance.get(home.region):
            # MLIR does not look into a block that cannot be reached.
            if current not in dominance:
                return ""
            first, last = dominance.get(home, (0, -1))
            if first < dominance[current][0] <= last:
                return ""
        return "an operand does not dominate its use"
