"""The text of a linalg operation that computes one tile of its result."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from whycopy.arithmetic.presburger import slice_lists
from whycopy.arithmetic.tiling import Tiling, Window
from whycopy.folds.edits import Edit, edited
from whycopy.folds.printing import (
    fresh_names,
    indentation,
    line_end,
    list_entries,
    own_tokens,
    reindented,
    type_spelling,
)
from whycopy.frontend import attributes
from whycopy.frontend.ir import Block, Operation, Use, Value
from whycopy.frontend.program import Program
from whycopy.frontend.syntax import Item
from whycopy.frontend.types import Type, parse_type

_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|(?:\r?\n)?[ \t]*//[^\r\n]*')

Index = int | str
"""A literal, or the name of a value."""


class TileWriter:
    """Collects the operations that replace the slice `site` and stand before `anchor`, in the form that `site` has."""

    def __init__(self, program: Program, site: Operation, anchor: Operation) -> None:
        self._program, self._site, self._anchor = program, site, anchor
        self._text, self._names = program.chunk_of(site.id).source.text, fresh_names(program, site)
        self._known: dict[str, str] = {}
        self.operations: list[str] = []
        self.offsets, self.sizes, self.strides = (list(map(_index, entries)) for entries in slice_lists(site))

    def fresh(self, hint: str) -> str:
        return self._names.fresh(hint)

    def slice(self, whole: Value, hint: str) -> str:
        """The site's box of `whole`, at full rank."""
        return self._extract(whole.name, whole.type, [self.offsets, self.sizes, self.strides], hint)[0]

    def empty_tile(self, element: str) -> str:
        return self._empty(self.sizes, element)

    def empty_like(self, tensor: Value) -> str:
        sizes = [self._size(tensor, dimension) for dimension in range(len(tensor.type.shape or ()))]
        return self._empty(sizes, tensor.type.element)

    def drop_rank(self, tile: str, result: Value) -> None:
        """Define `result` as the tile without the dimensions of size 1 that the site leaves out."""
        lists: list[Sequence[Index]] = [[0] * len(self.sizes), self.sizes, [1] * len(self.sizes)]
        self.operations.append(
            f"{result.name} = {self._slice_text(tile, _tensor(self.sizes, result.type.element), lists, result.type)}"
        )

    def tiled(
        self, op: Operation, tiling: Tiling, destination: str, name: str, in_place: Collection[int], *, comments: bool
    ) -> None:
        """Define `name` as `op` on one tile. The operands with the ids `in_place` become the destination too."""
        tile_type = _tensor(self.sizes, op.results[0].type.element)
        operands = [
            (destination, tile_type) if use is op.operands[-1] or use.id in in_place else self._part(use, tiling)
            for use in op.operands
        ]
        edits = [Edit(use.start, use.end, new) for use, (new, _) in zip(op.operands, operands, strict=True)]
        types = zip(
            _type_places(self._text, op),
            [*(use.value.type for use in op.operands), op.results[0].type],
            [*(type for _, type in operands), tile_type],
            strict=False,
        )
        edits += [Edit(*place, self._spelled(new)) for place, old, new in types if old != new]
        edits += self._body_edits(op, tiling)
        text = edited(self._text, op.name_start, op.end, edits)
        text = text if comments else _COMMENT.sub(lambda found: found[1] or "", text)
        old, new = indentation(self._text, op.start), indentation(self._text, self._anchor.start)
        self.operations.append(f"{name} = {reindented(text, old, new)}")

    def _part(self, use: Use, tiling: Tiling) -> tuple[str, Type]:
        value, parts = use.value, tiling.operands[use.index]
        if not any(isinstance(part, Window) or part in tiling.cut_loops.values() for part in parts):
            return use.name, value.type
        extents: list[tuple[Index, Index, Index]] = []
        for dimension, part in enumerate(parts):
            if part is None:
                extents.append((0, self._size(value, dimension), 1))
            elif isinstance(part, Window):
                start: Index = 0
                for along, weight in sorted(part.weights.items()):
                    start = self._sum(start, self._product(self.offsets[along], weight))
                extents.append((start, part.size, 1))
            else:
                extents.append((self.offsets[part], self.sizes[part], self.strides[part]))
        return self._extract(use.name, value.type, list(zip(*extents, strict=True)), use.name)

    def _body_edits(self, op: Operation, tiling: Tiling) -> Iterator[Edit]:
        """Rename what would clash with a name around the tile, and let `linalg.index` count from the tile's offset."""
        blocks = [outer.block for outer in (self._anchor, *self._anchor.ancestors())]
        taken = [self._program.derived(_Definitions).of(block) for block in blocks]
        # By the span of a definition, which the members of a group share.
        renamed: dict[tuple[int, int], str] = {}
        for value in map(self._program.entity, range(op.id, op.last + 1)):
            if not isinstance(value, Value) or not self._text.startswith("%", value.start):
                continue
            name, hash, member = value.name.partition("#")
            place = (value.start, value.start + len(name))
            if any(names.get(name, self._anchor.end) < self._anchor.end for names in taken):
                if place not in renamed:
                    renamed[place] = self.fresh(name)
                name = renamed[place]
                yield from (Edit(use.start, use.end, name + hash + member) for use in value.uses if use.end > use.start)
            if shift := self._shift(value, name, op, tiling):
                renamed[place], text = shift
                end = value.owner.end
                gap = line_end(self._text, end) + indentation(self._text, value.start)
                starts_line = not self._text[self._text.rfind("\n", 0, value.start) + 1 : value.start].strip()
                yield Edit(end, end, "".join((gap if starts_line else " ") + each for each in text))
        yield from (Edit(*place, name) for place, name in renamed.items())

    def _shift(self, value: Value, name: str, op: Operation, tiling: Tiling) -> tuple[str, list[str]] | None:
        """A new name for a `linalg.index` of `op`, and the operations that give `name` its old value."""
        index = value.producer
        if index is None or index.name != "linalg.index":
            return None
        loop = attributes.integer(index, "dim")
        if next(outer for outer in index.ancestors() if outer.name.startswith("linalg.")) is not op:
            return None
        if loop not in tiling.cut_loops:
            return None
        offset, stride = self.offsets[tiling.cut_loops[loop]], self.strides[tiling.cut_loops[loop]]
        if (offset, stride) == (0, 1):
            return None
        local = scaled = self.fresh(name)
        steps = []
        if stride != 1:
            scaled = self.fresh(name)
            steps.append(f"{scaled} = {self._binary_text('arith.muli', local, self._named(stride))}")
        return local, [*steps, f"{name} = {self._binary_text('arith.addi', scaled, self._named(offset))}"]

    def _define(self, hint: str, text: str) -> str:
        if text not in self._known:
            self._known[text] = self.fresh(hint)
            self.operations.append(f"{self._known[text]} = {text}")
        return self._known[text]

    def _spelled(self, type: Type) -> str:
        return type_spelling(self._program, type, self._site)

    def _in_form(self, custom: str, generic: str) -> str:
        return generic if self._site.form == "generic" else custom

    def _named(self, index: Index) -> str:
        if isinstance(index, str):
            return index
        generic = f'"arith.constant"() <{{value = {index} : index}}> : () -> index'
        return self._define(f"c{index}", self._in_form(f"arith.constant {index} : index", generic))

    def _binary_text(self, name: str, left: str, right: str) -> str:
        return self._in_form(f"{name} {left}, {right} : index", f'"{name}"({left}, {right}) : (index, index) -> index')

    def _sum(self, left: Index, right: Index) -> Index:
        if isinstance(left, int) and isinstance(right, int):
            return left + right
        if 0 in (left, right):
            return left or right
        return self._define("offset", self._binary_text("arith.addi", self._named(left), self._named(right)))

    def _product(self, index: Index, factor: int) -> Index:
        if isinstance(index, int) or factor == 1:
            return index * factor
        return self._define("offset", self._binary_text("arith.muli", index, self._named(factor)))

    def _size(self, tensor: Value, dimension: int) -> Index:
        size = (tensor.type.shape or ())[dimension]
        if size is not None:
            return size
        operands, type = f"{tensor.name}, {self._named(dimension)}", self._spelled(tensor.type)
        generic = f'"tensor.dim"({operands}) : ({type}, index) -> index'
        return self._define("dim", self._in_form(f"tensor.dim {operands} : {type}", generic))

    def _empty(self, sizes: Sequence[Index], element: str) -> str:
        names, type = [size for size in sizes if isinstance(size, str)], self._spelled(_tensor(sizes, element))
        generic = f'"tensor.empty"({", ".join(names)}) : ({", ".join(["index"] * len(names))}) -> {type}'
        return self._define("empty", self._in_form(f"tensor.empty({', '.join(names)}) : {type}", generic))

    def _extract(self, source: str, type: Type, lists: Sequence[Sequence[Index]], hint: str) -> tuple[str, Type]:
        result = _tensor(lists[1], type.element)
        return self._define(f"{hint.partition('#')[0]}_tile", self._slice_text(source, type, lists, result)), result

    def _slice_text(self, source: str, type: Type, lists: Sequence[Sequence[Index]], result: Type) -> str:
        whole, part = self._spelled(type), self._spelled(result)
        if self._site.form != "generic":
            listed = " ".join(f"[{', '.join(map(str, entries))}]" for entries in lists)
            return f"tensor.extract_slice {source}{listed} : {whole} to {part}"
        dynamic = [[entry for entry in entries if isinstance(entry, str)] for entries in lists]
        operands = [name for names in dynamic for name in names]
        properties = [f"operandSegmentSizes = array<i32: 1, {', '.join(str(len(names)) for names in dynamic)}>"]
        for name, entries in zip(("offsets", "sizes", "strides"), lists, strict=True):
            numbers = ", ".join(str(attributes.DYNAMIC if isinstance(entry, str) else entry) for entry in entries)
            properties.append(f"static_{name} = array<i64{': ' * bool(numbers)}{numbers}>")
        signature = f"({', '.join([whole, *['index'] * len(operands)])}) -> {part}"
        return f'"tensor.extract_slice"({", ".join([source, *operands])}) <{{{", ".join(properties)}}}> : {signature}'


class _Definitions:
    """Where each block defines each of its names."""

    def __init__(self, _: Program) -> None:
        self._blocks: dict[Block, dict[str, int]] = {}

    def of(self, block: Block) -> dict[str, int]:
        if block not in self._blocks:
            # Names are scoped by region, whatever block defines them.
            self._blocks[block] = {
                value.name.partition("#")[0]: value.start
                for each in block.region.blocks
                for value in (*each.arguments, *(result for op in each.operations for result in op.results))
            }
        return self._blocks[block]


def _index(entry: int | Use) -> Index:
    return entry if isinstance(entry, int) else entry.name


def _tensor(sizes: Sequence[Index], element: str) -> Type:
    return parse_type(f"tensor<{''.join('?x' if isinstance(size, str) else f'{size}x' for size in sizes)}{element}>")


def _type_places(text: str, op: Operation) -> list[tuple[int, int]]:
    """Where a linalg operation states the type of each operand and then, if it does, of its result."""
    tokens = own_tokens(text, op)
    lists: list[Sequence[Item]] = []
    for before, item in pairwise(tokens):
        if before.value in ("ins", "outs") and item.type == "(":
            colons = [position for position, inner in enumerate(item.items) if inner.value == ":"]
            lists += [item.items[position + 1 :] for position in colons]
        elif before.value == "->" or (before.value == ":" and item.type == "(" and op.form == "generic"):
            lists.append(item.items if item.type == "(" else [item])
    return [place for items in lists for place in list_entries(items)]
