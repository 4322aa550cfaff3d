"""`linalg`: operands against indexing maps, results against destinations, and the body against both."""

import operator
from collections.abc import Sequence
from functools import lru_cache

from whycopy.frontend import attributes
from whycopy.frontend.affine_map import AffineMap, Operator, affine_maps
from whycopy.frontend.indexing_maps import indexing_maps
from whycopy.frontend.ir import Operation
from whycopy.frontend.types import UNKNOWN, Shape, Type
from whycopy.frontend.verifier.checks import (
    Causes,
    all_index,
    body,
    checks,
    same_count,
    same_type,
    same_types,
    types_of,
    yields,
)

_ELEMENTWISE = frozenset(
    f"linalg.{name}"
    for name in (
        *("copy", "map", "select", "add", "sub", "mul", "div", "div_unsigned", "max", "min", "powf", "abs", "ceil"),
        *("floor", "negf", "round", "exp", "log", "sqrt", "rsqrt", "square", "tanh", "erf", "reciprocal"),
    )
)
_GROWING = {"+": operator.add, "*": operator.mul}


def _shape(type: Type) -> tuple[int | None, ...]:
    return (type.shape or ()) if type.kind in ("tensor", "memref") else ()


def _element(type: Type) -> Type:
    return type.element_type if type.kind in ("tensor", "memref") else type


@checks("linalg.index")
def index(op: Operation) -> Causes:
    parent, loop = op.parent, attributes.integer(op, "dim")
    if parent is None or (parent.form == "custom" and not parent.name.startswith("linalg.")):
        yield "it is not directly inside a structured operation"
    elif (loops := attributes.iterator_types(parent)) is not None and loop is not None and loop >= len(loops):
        yield "the operation around it has no such loop"


@checks("linalg.pack", "linalg.unpack", operands=2)
def pack(op: Operation) -> Causes:
    source, destination = types_of(op.operands[:2])
    yield from same_types("result", types_of(op.results), [destination] if destination.kind == "tensor" else [])
    yield from same_type("the element type", source.element_type, destination.element_type)
    plain, packed = (source, destination) if op.name == "linalg.pack" else (destination, source)
    tiles = attributes.integers(op, "static_inner_tiles")
    yield from all_index(op.operands[len(op.operands) - tiles.count(attributes.DYNAMIC) :])
    if plain.shape is not None and packed.shape is not None:
        yield from same_count("packed dimensions", len(packed.shape), len(plain.shape) + len(tiles))
        pairs = zip(packed.shape[len(plain.shape) :], tiles, strict=False)
        if any(size is not None and tile not in (size, attributes.DYNAMIC) for size, tile in pairs):
            yield f"its tiles do not give {packed.spelling}"
        yield from _outer_sizes(op, plain.shape, packed.shape, tiles)


def _outer_sizes(op: Operation, plain: Shape, packed: Shape, tiles: Sequence[int]) -> Causes:
    tiled, dimensions = attributes.integers(op, "inner_dims_pos"), list(range(len(plain)))
    order = attributes.optional_integers(op, "outer_dims_perm") or dimensions
    if sorted(order) != dimensions or not len(tiled) == len(tiles) == len(set(tiled) & set(dimensions)):
        yield "its tiled dimensions or their order do not fit its operands"
        return
    tile_of = dict(zip(tiled, tiles, strict=True))
    for count, dimension in zip(packed, order, strict=False):
        size, tile = plain[dimension], tile_of.get(dimension, 1)
        if count is not None and size is not None and tile > 0 and count * tile < size:
            yield "its tiles do not hold all elements"


@checks("linalg.*", operands=1)
def structured(op: Operation) -> Causes:
    types, groups = types_of(op.operands), attributes.segments(op)
    count = len(groups[1]) if len(groups) == 2 else len(op.results)
    outputs = types[len(types) - count :]
    if UNKNOWN in types:
        return
    yield from same_types("result", types_of(op.results), [type for type in outputs if type.kind == "tensor"])
    if op.name == "linalg.generic":
        yield from _generic(op, types, outputs)
    if (maps := indexing_maps(op, _ELEMENTWISE)) is not None:
        yield from filter(None, [_range_fault(tuple(types), tuple(maps))])
    elif op.name == "linalg.transpose":
        yield "its permutation does not fit its operands"


def _generic(op: Operation, types: Sequence[Type], outputs: Sequence[Type]) -> Causes:
    yield from same_count("indexing maps", len(attributes.elements(attributes.stated_maps(op))), len(types))
    if None in affine_maps(attributes.stated_maps(op)):
        yield "an indexing map cannot be read"
    loops = len(attributes.iterator_types(op) or ())
    if any(each.dimensions != loops or each.symbols for each in indexing_maps(op, ()) or ()):
        yield "an indexing map does not have one dimension for each loop"
    block = body(op) if op.regions else None
    yield from same_types("block argument", types_of(block.arguments if block else ()), list(map(_element, types)))
    yield from yields(block, "linalg.yield", list(map(_element, outputs)))


@lru_cache(maxsize=4096)
def _range_fault(types: tuple[Type, ...], maps: tuple[AffineMap, ...]) -> str:
    """As in MLIR, a loop's range is the first size that it indexes, and only static ranges are compared."""
    if any(
        len(indexing.results) != len(_shape(type)) and type.kind != "vector"
        for type, indexing in zip(types, maps, strict=True)
    ):
        return "the rank of an operand does not match its indexing map"
    indexed = [
        each
        for type, indexing in zip(types, maps, strict=True)
        for each in zip(indexing.results, _shape(type), strict=False)
    ]
    ranges = {index.input: size for index, size in reversed(indexed)}
    last = [size - 1 for loop in range(maps[0].dimensions) if (size := ranges.get(loop)) is not None]
    if any(indexing.dimensions + indexing.symbols != len(last) for indexing in maps) or -1 in last:
        return ""
    for index, size in indexed:
        highest = index.evaluate(last, int, _grow)
        if (
            size is not None
            and highest is not None
            and (highest >= size or (index.input is not None and highest != size - 1))
        ):
            return "the sizes of its operands do not agree with its indexing maps"
    return ""


def _grow(name: Operator, left: int, right: int) -> int | None:
    """None for an operator under which the last iteration need not give the highest index."""
    return _GROWING[name](left, right) if name in _GROWING and min(left, right) >= 0 else None
