"""New operations at one place, with their types built from parts."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence

from whycopy.frontend import attributes
from whycopy.frontend.editor.printer import Box, Index, NewOperation, NewValue, Operand
from whycopy.frontend.ir import Operation
from whycopy.frontend.types import INDEX, Type


def shape_of(sizes: Sequence[Index]) -> list[int | None]:
    return [size if isinstance(size, int) else None for size in sizes]


def unit_groups(short: Sequence[int | None], long: Sequence[int | None]) -> list[list[int]] | None:
    """The reassociation between the two, if `long` is `short` with more dimensions of size 1."""
    groups: list[list[int]] = [[]]
    for position, size in enumerate(long):
        groups[-1].append(position)
        if len(groups) <= len(short) and short[len(groups) - 1] == size:
            groups.append([])
        elif size != 1:
            return None
    rest = groups.pop()
    return [*groups[:-1], *(group + rest for group in groups[-1:])] if len(groups) == len(short) else None


class Builder:
    """Hands each operation to `add`. Index arithmetic and slices that it has made before are used again."""

    def __init__(self, add: Callable[[NewOperation], None]) -> None:
        self._add = add
        self._known: dict[Hashable, NewValue] = {}

    def operation(
        self,
        name: str,
        operands: Sequence[Operand],
        type: Type,
        hint: str,
        lists: Sequence[Sequence[Index]] = (),
        **stated: str,
    ) -> NewValue:
        key = (name, *operands, type, *map(tuple, lists), *stated.items())
        if key not in self._known or (type != INDEX and name != "tensor.extract_slice"):
            self._known[key] = NewValue(hint, type)
            self._add(NewOperation(name, operands, self._known[key], lists, stated))
        return self._known[key]

    def index(self, index: Index) -> Operand:
        if not isinstance(index, int):
            return index
        return self.operation("arith.constant", [], INDEX, f"c{index}", value=f"{index} : index")

    def sum(self, left: Index, right: Index) -> Index:
        if isinstance(left, int) and isinstance(right, int):
            return left + right
        if 0 in (left, right):
            return right if left == 0 else left
        return self.operation("arith.addi", [self.index(left), self.index(right)], INDEX, "offset")

    def product(self, left: Index, right: Index) -> Index:
        if isinstance(left, int) and isinstance(right, int):
            return left * right
        if 1 in (left, right):
            return right if left == 1 else left
        return self.operation("arith.muli", [self.index(left), self.index(right)], INDEX, "offset")

    def digit(self, index: Index, divisor: int, modulus: int) -> Index:
        """`index / divisor % modulus` of an index that is not negative. A modulus of 0 is left out."""
        if isinstance(index, int):
            return index // divisor % modulus if modulus else index // divisor
        for name, operand, neutral in (("arith.divui", divisor, 1), ("arith.remui", modulus, 0)):
            index = index if operand == neutral else self.operation(name, [index, self.index(operand)], INDEX, "offset")
        return index

    def sizes(self, tensor: Operand) -> list[Index]:
        assert tensor.type.shape is not None
        return [self.size(tensor, dimension) for dimension in range(len(tensor.type.shape))]

    def size(self, tensor: Operand, dimension: int) -> Index:
        assert tensor.type.shape is not None
        size = tensor.type.shape[dimension]
        return self.operation("tensor.dim", [tensor, self.index(dimension)], INDEX, "dim") if size is None else size

    def typed_sizes(self, sizes: Iterable[Index], type: Type) -> list[Index]:
        """Numbers where `type` is static, and values where it is dynamic."""
        pairs = zip(sizes, type.shape or (), strict=True)
        return [self.index(size) if static is None else static for size, static in pairs]

    def constant_like(self, constant: Operation) -> NewValue:
        type, value = constant.results[0].type, attributes.text(constant, "value")
        typed = value if ":" in value or value in ("true", "false") else f"{value} : {type.spelling}"
        return self.operation("arith.constant", [], type, constant.results[0].name, value=typed)

    def with_unit_dimensions(self, source: Operand, shape: Sequence[int | None]) -> Operand:
        """`source` in a shape that differs from its own only in dimensions of size 1."""
        own = source.type.shape or ()
        if own == tuple(shape):
            return source
        if (groups := unit_groups(shape, own)) is not None:
            return self.collapsed(source, groups, source.type.with_shape(shape), "view")
        if (groups := unit_groups(own, shape)) is None:
            core = self.with_unit_dimensions(source, [size for size in own if size != 1])
            return self.with_unit_dimensions(core, shape)
        sizes = [size for size in self.sizes(source) if size != 1]
        return self.expanded(source, groups, [1 if size == 1 else sizes.pop(0) for size in shape], "view")

    def slice(self, source: Operand, box: Box, hint: str, type: Type | None = None) -> NewValue:
        """At full rank, unless `type` leaves out dimensions of size 1."""
        type = type or source.type.with_shape(shape_of(box[1]))
        return self.operation("tensor.extract_slice", [source], type, hint, box)

    def expanded(self, source: Operand, groups: Sequence[Sequence[int]], sizes: Sequence[Index], hint: str) -> NewValue:
        type, listed = source.type.with_shape(shape_of(sizes)), str(list(map(list, groups)))
        return self.operation("tensor.expand_shape", [source], type, hint, [sizes], reassociation=listed)

    def collapsed(self, source: Operand, groups: Sequence[Sequence[int]], type: Type, hint: str) -> NewValue:
        return self.operation("tensor.collapse_shape", [source], type, hint, reassociation=str(list(map(list, groups))))
