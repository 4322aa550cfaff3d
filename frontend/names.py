"""Name resolution: from `%value` and `^block` to what they stand for."""

from itertools import pairwise

from whycopy.frontend.cursor import Cursor
from whycopy.frontend.ir import Block, Operation, Region, Use, Value
from whycopy.frontend.source import InputError, Source
from whycopy.frontend.types import UNKNOWN


class Names:
    """The values in scope. All names of a region are defined before any is looked up, for forward references."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._visible: dict[str, list[Value]] = {}
        # For each open region, what each of its names hid.
        self._hidden: list[dict[str, list[Value] | None]] = []
        self._open_blocks: set[Block] = set()
        self._scanned: Cursor | None = None
        self._results: dict[str, int] = {}

    def enter(self, region: Region) -> None:
        self._hidden.append({})
        if region.op is not None:
            self._open_blocks.add(region.op.block)

    def leave(self, region: Region) -> None:
        for name, hidden in self._hidden.pop().items():
            if hidden is None:
                del self._visible[name]
            else:
                self._visible[name] = hidden
        if region.op is not None:
            self._open_blocks.discard(region.op.block)

    def define(self, name: str, values: list[Value]) -> None:
        if name in self._hidden[-1]:
            line = self._source.line_of(self._visible[name][0].start)
            raise InputError(self._source, values[0].start, f"`{name}` is already defined, on line {line}")
        self._hidden[-1][name] = self._visible.get(name)
        self._visible[name] = values

    def value_before(self, spelling: str, offset: int) -> Value | None:
        """What `%a` or `%a#1` stands for, if it is defined before `offset`."""
        name, _, number = spelling.partition("#")
        values = self._visible.get(name)
        return values[min(int(number[:9] or 0), len(values) - 1)] if values and values[0].start < offset else None

    def is_defined_later(self, name: str, cursor: Cursor) -> bool:
        """Whether the region under `cursor`, or one around it, is a graph that goes on to define the value."""
        if self._scanned is not cursor:
            self._scanned, self._results = cursor, {}
            for item, after in pairwise(cursor.items):
                if item.type == "VALUE" and after.value == "=":
                    self._results[item.value] = item.start
        return name in self._visible or self._results.get(name, -1) >= cursor.next.start

    def resolve(self, region: Region) -> None:
        """Bind the operands and successors of the operations directly in `region`."""
        labels: dict[str, Block] = {}
        for block in region.blocks:
            if labels.setdefault(block.label, block) is not block:
                raise InputError(self._source, block.start, f"block `{block.label}` is already defined")
        for block in region.blocks:
            for op in block.operations:
                for use in op.operands:
                    self._bind(use)
                for successor in op.successors:
                    if successor.label not in labels:
                        raise InputError(self._source, successor.start, f"undefined block `{successor.label}`")
                    successor.block = labels[successor.label]

    def _bind(self, use: Use) -> None:
        values = self._visible.get(use.name)
        value = use.value = values[0] if values else self._numbered(use)
        value.uses.append(use)
        owner = value.owner
        if isinstance(owner, Operation) and owner.end > use.start:
            self._check_forward_reference(use, owner)
        if use.stated_type is not None and use.stated_type is not value.type:
            self._reconcile_types(use, value)

    def _numbered(self, use: Use) -> Value:
        name, _, number = use.name.partition("#")
        values = self._visible.get(name)
        if values is None:
            raise InputError(self._source, use.start, f"undefined value `{name}`")
        if int(number[:9]) >= len(values):
            raise InputError(self._source, use.start, f"`{name}` has no result #{number}: it has {len(values)}")
        return values[int(number[:9])]

    def _check_forward_reference(self, use: Use, producer: Operation) -> None:
        holder = producer.block.region.op
        # The body of a module, and perhaps of an unknown operation, is a graph, where order means nothing.
        ordered = holder is not None and holder.name.startswith(("func.", "scf.", "affine.", "linalg.", "tensor."))
        if ordered and (producer.block is use.op.block or producer.block in self._open_blocks):
            line = self._source.line_of(producer.start)
            raise InputError(self._source, use.start, f"`{use.name}` is used before its definition on line {line}")

    def _reconcile_types(self, use: Use, value: Value) -> None:
        stated = use.stated_type or value.type
        holder = value.owner if isinstance(value.owner, Operation) else value.owner.region.op
        if value.type is UNKNOWN or (holder is not None and holder.form == "guessed"):
            value.type = stated
        elif stated.kind != value.type.kind or stated.shape != value.type.shape:
            cause = f"`{use.name}` is used as {stated.text}, but it is {value.type.text}"
            raise InputError(self._source, use.start, cause)
