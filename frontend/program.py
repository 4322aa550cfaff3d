"""Chunks under one numbering, which is what the facts speak of.

Every region, block, operation, operand and value has an id. Ids grow in the order of execution: a block's arguments,
then for each operation itself, its operands, its regions and last its results. So whatever is nested in something has
an id between that thing's `id` and its `last`, and a definition has a lower id than all that it dominates.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from whycopy.frontend.cfg import ControlFlow, control_flow
from whycopy.frontend.ir import Block, Chunk, Entity, Operation, Region, Use, Value

T = TypeVar("T")


class Program:
    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self.chunks = list(chunks)
        # Id 0 stands for nothing.
        self._entities: list[Any] = [None]
        self.operations: list[Operation] = []
        self.blocks: list[Block] = []
        self.regions: list[Region] = []
        self.control_flow: dict[Region, ControlFlow] = {}
        self._named: dict[str, list[Operation]] = defaultdict(list)
        self._derived: dict[object, Any] = {}
        for chunk in chunks:
            # One generator for each open region, so that nesting never deepens the call stack.
            stack = [self._number(chunk.body)]
            while stack:
                if (nested := next(stack[-1], None)) is None:
                    stack.pop()
                else:
                    stack.append(self._number(nested))
        self.tensor_uses = [use for op in self.operations for use in op.operands if use.value.type.kind == "tensor"]

    def _number(self, region: Region) -> Iterator[Region]:
        entities = self._entities
        region.id = len(entities)
        entities.append(region)
        self.regions.append(region)
        blocks = region.blocks
        if len(blocks) > 1:
            self.control_flow[region] = control_flow(region)
            blocks = self.control_flow[region].order
        for block in blocks:
            self.blocks.append(block)
            block.id = len(entities)
            entities.append(block)
            for argument in block.arguments:
                argument.id = len(entities)
                entities.append(argument)
            self.operations += block.operations
            for op in block.operations:
                self._named[op.name].append(op)
                op.id = len(entities)
                entities.append(op)
                for use in op.operands:
                    use.id = len(entities)
                    entities.append(use)
                yield from op.regions
                op.last = len(entities) - 1
                for result in op.results:
                    result.id = len(entities)
                    entities.append(result)
            block.last = len(entities) - 1
        region.last = len(entities) - 1

    def named(self, *names: str) -> list[Operation]:
        return [op for name in names for op in self._named.get(name, ())]

    @property
    def operation_names(self) -> list[str]:
        return list(self._named)

    def derived(self, derive: Callable[[Program], T]) -> T:
        """`derive(self)`, computed once."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        result: T = self._derived[derive]
        return result

    @property
    def size(self) -> int:
        """One more than the highest id."""
        return len(self._entities)

    def entity(self, id: int) -> Entity:
        entity: Entity = self._entities[id]
        return entity

    def operation(self, id: int) -> Operation:
        op: Operation = self._entities[id]
        return op

    def use(self, id: int) -> Use:
        use: Use = self._entities[id]
        return use

    def value(self, id: int) -> Value:
        value: Value = self._entities[id]
        return value

    def chunk_of(self, id: int) -> Chunk:
        return self.chunks[bisect_right(self.chunks, id, key=lambda chunk: chunk.body.id) - 1]
