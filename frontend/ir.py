"""MLIR's structure with a span on everything. `start` and `end` are offsets into the source text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from whycopy.frontend.source import Source
from whycopy.frontend.types import Type

Attribute = str | tuple[int, ...]
"""An attribute's text with aliases expanded, or the integers that a reader took from custom syntax."""

UNFAMILIAR = " (unfamiliar form)"
"""Ends the name of a known operation that could not be read as that, so that nothing takes it for a known one."""


# Until the parser has found what the field refers to.
_UNLINKED: Any = None


class _Node(Struct, eq=False):
    """A struct is built several times faster than a dataclass, and a file has one for every few tokens."""

    # The IR is cyclic.
    __repr__ = object.__repr__


class Value(_Node):
    name: str
    type: Type
    start: int
    end: int
    owner: Operation | Block = _UNLINKED
    index: int = 0
    uses: list[Use] = []
    id: int = 0

    @property
    def producer(self) -> Operation | None:
        return self.owner if isinstance(self.owner, Operation) else None

    @property
    def block(self) -> Block:
        return self.owner.block if isinstance(self.owner, Operation) else self.owner


class Use(_Node):
    """One operand of one operation."""

    name: str
    """As in `%r#1`, also where the span has blanks or comments before the number."""
    start: int
    end: int
    op: Operation
    index: int
    stated_type: Type | None = None
    """The type that the using operation's text gives, if it gives one."""
    value: Value = _UNLINKED
    id: int = 0


class Successor(_Node):
    label: str
    start: int
    operands: range
    """The indices of the operands that are passed to the block's arguments."""
    block: Block = _UNLINKED


class Operation(_Node):
    name: str
    start: int
    """The first character, which is that of the first result if there is one."""
    name_start: int
    name_end: int
    block: Block
    end: int = 0
    form: Literal["custom", "generic", "guessed", "implicit"] = "custom"
    """`guessed` is custom syntax that no reader knows; `implicit` is a terminator that the text leaves out."""
    operands: list[Use] = []
    results: list[Value] = []
    regions: tuple[Region, ...] = ()
    successors: tuple[Successor, ...] = ()
    attributes: dict[str, Attribute] = {}
    id: int = 0
    last: int = 0
    """The highest id among the operands and everything nested."""
    location_start: int = 0
    """Where the brackets of the `loc(...)` that ends its text open; 0 if it has none."""

    @property
    def written_name(self) -> str:
        return self.name.removesuffix(UNFAMILIAR)

    @property
    def parent(self) -> Operation | None:
        return self.block.region.op

    def ancestors(self) -> Iterator[Operation]:
        """The enclosing operations, innermost first."""
        op = self.parent
        while op is not None:
            yield op
            op = op.parent

    def ancestor_in(self, block: Block) -> Operation | None:
        """The operation of `block` that this one is or lies in."""
        return next((op for op in (self, *self.ancestors()) if op.block is block), None)


class Block(_Node):
    label: str
    start: int
    end: int
    region: Region
    arguments: list[Value] = []
    operations: list[Operation] = []
    id: int = 0
    last: int = 0

    @property
    def successors(self) -> list[Block]:
        return [successor.block for op in self.operations[-1:] for successor in op.successors]


class Region(_Node):
    op: Operation | None
    """None for the top level of a chunk."""
    start: int
    end: int
    blocks: list[Block] = []
    id: int = 0
    last: int = 0


class Chunk(_Node):
    """A part of a file that MLIR would parse alone."""

    source: Source
    body: Region
    aliases: dict[str, str]
    dump: str = ""
    """In a compiler's log, the number and title of the dump."""


Entity = Operation | Use | Value | Block | Region
