"""Where things are in the text, and what to call them."""

from __future__ import annotations

from typing import Any

from whycopy.arithmetic.loops import trip_count
from whycopy.base.findings import Finding, Label, Loop, Severity, Span
from whycopy.facts.roles import Roles
from whycopy.frontend import attributes
from whycopy.frontend.ir import Block, Entity, Operation, Region, Use, Value
from whycopy.frontend.locations import origin
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source

_LOOPS = ("scf.for", "scf.forall", "scf.parallel", "scf.while", "affine.for", "affine.parallel", "tensor.generate")
_MOST_LOOPS = 8


def offsets(entity: Entity) -> tuple[int, int]:
    """What to underline: an operation's name, a region's brace, or the thing itself."""
    if isinstance(entity, Operation):
        return entity.name_start, entity.name_end
    if isinstance(entity, Region) or (isinstance(entity, Block) and not entity.label):
        return entity.start, entity.start + 1
    return entity.start, entity.end


def span_in(source: Source, start: int, end: int) -> Span:
    return Span(*source.position(start), *source.position(end))


def holder(entity: Entity) -> Operation | None:
    """The operation that `entity` is, or belongs to."""
    if isinstance(entity, Operation):
        return entity
    if isinstance(entity, Use | Region):
        return entity.op
    return entity.region.op if isinstance(entity, Block) else entity.producer or entity.block.region.op


def describe(value: Value) -> str:
    op = holder(value)
    if op is None:
        return "a block argument"
    if value.producer:
        return f"the result of `{op.name}`"
    if value.block is not value.block.region.blocks[0]:
        return f"an argument of block `{value.block.label}`"
    return "a function argument" if op.name.endswith(".func") else f"a block argument of `{op.name}`"


class Places:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.roles = program.derived(Roles)
        self._surroundings: dict[Block, tuple[str, tuple[Loop, ...], int | None]] = {}

    def source(self, entity: Entity) -> Source:
        return self.program.chunk_of(entity.id).source

    def span(self, entity: Entity) -> Span:
        return span_in(self.source(entity), *offsets(entity))

    def line(self, entity: Entity) -> int:
        return self.source(entity).line_of(offsets(entity)[0])

    def label(self, role: str, entity: Entity, text: str) -> Label:
        return Label(role, self.span(entity), text)

    def finding(self, code: str, severity: Severity, op: Operation, message: str, **details: Any) -> Finding:
        function = attributes.symbol(op, "sym_name") if op in self.roles.functions else self.surroundings(op.block)[0]
        chunk = self.program.chunk_of(op.id)
        details = {"origin": origin(op, chunk), "dump": chunk.dump} | details
        return Finding(
            code=code, severity=severity, span=self.span(op), message=message, op=op.name, function=function, **details
        )

    def surroundings(self, block: Block) -> tuple[str, tuple[Loop, ...], int | None]:
        """The block's function, its innermost loops, and how often it runs in one call if that is static."""
        unseen = []
        outer: Block | None = block
        while outer is not None and outer not in self._surroundings:
            unseen.append(outer)
            outer = outer.region.op.block if outer.region.op else None
        function, loops, runs = self._surroundings[outer] if outer else ("", (), 1)
        for inner in reversed(unseen):
            op, flow = inner.region.op, self.program.control_flow.get(inner.region)
            entered = []
            if op and op in self.roles.functions:
                function, loops, runs = attributes.symbol(op, "sym_name"), (), 1
            elif op and (op.name in _LOOPS or op.name.startswith("linalg.") or op in self.roles.taught_loops):
                entered.append(Loop(op.name, self.line(op), trip_count(op)))
            if flow and (head := flow.cycle_head.get(inner)):
                entered.append(Loop(f"the cycle at {head.label}", self.line(head), None))
            for loop in entered:
                loops = (*loops, loop)[-_MOST_LOOPS:]
                known = runs is not None and loop.trips is not None and runs * loop.trips < 2**63
                runs = (runs or 0) * (loop.trips or 0) if known else None
            self._surroundings[inner] = function, loops, runs
        return function, loops, runs
