"""Which part of each operand a linalg operation needs for one slice of its result."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from whycopy.arithmetic.forms import Forms
from whycopy.arithmetic.linear import constant_of, unknown
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import AffineMap, affine_map, affine_maps
from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.program import Program

# One letter for each dimension of each operand.
_CONTRACTIONS = {
    "linalg.dot": "k,k,",
    "linalg.matvec": "mk,k,m",
    "linalg.vecmat": "k,kn,n",
    "linalg.matmul": "mk,kn,mn",
    "linalg.matmul_transpose_a": "km,kn,mn",
    "linalg.matmul_transpose_b": "mk,nk,mn",
    "linalg.quantized_matmul": "mk,kn,,,mn",
    "linalg.mmt4d": "mkac,nkbc,mnab",
    "linalg.batch_matvec": "bmk,bk,bm",
    "linalg.batch_vecmat": "bk,bkn,bn",
    "linalg.batch_matmul": "bmk,bkn,bmn",
    "linalg.batch_matmul_transpose_a": "bkm,bkn,bmn",
    "linalg.batch_matmul_transpose_b": "bmk,bnk,bmn",
    "linalg.quantized_batch_matmul": "bmk,bkn,,,bmn",
    "linalg.batch_reduce_matmul": "bmk,bkn,mn",
}
_CONVOLUTION = re.compile(r"linalg\.(?:depthwise_)?conv_\dd_(n[cdhw]+)_([cdfhw]+)")
_POOLING = re.compile(r"linalg\.pooling_(n[cdhw]+)_(?:sum|max|min)(?:_unsigned)?")


class Window(NamedTuple):
    """A range of an operand that starts at a weighted sum of the slice's offsets, as in a convolution."""

    weights: dict[int, int]
    """By dimension of the result."""
    size: int


Part = int | Window | None
"""One dimension of an operand: cut as this dimension of the result is, a window, or None for all of it."""


class Tiling(NamedTuple):
    operands: list[list[Part]]
    cut_loops: dict[int, int]
    """The dimension of the result for each loop that no longer runs over its whole range."""
    reduces: bool
    """Whether the loops and the elements of the result fail to pair off, so that the init can matter."""


def tiling(program: Program, op: Operation, slice: Operation, elementwise: Collection[str]) -> Tiling | None:
    """None if no slices of the operands give that slice. `elementwise` names the operations with identity maps."""
    maps, extents = _indexing_maps(op, elementwise), list(zip(*attributes.slice_lists(slice), strict=False))
    if not maps or len(op.results) != 1 or not all(map(_fits, op.operands, maps)):
        return None
    loops, shape = maps[-1].result_dimensions, op.results[0].type.shape or ()
    plain = [loop for loop in loops if loop >= 0]
    if len(set(plain)) < len(plain) or not len(loops) == len(extents) == len(shape):
        return None
    cut = {
        loop: dimension
        for dimension, (loop, (offset, size, stride)) in enumerate(zip(loops, extents, strict=True))
        if (constant_of(offset), size, constant_of(stride)) != (0, shape[dimension], 1)
    }
    # Only a dimension that stays whole may have another index, such as the 0 that a reduction keeps.
    if -1 in cut or any(index.inputs for index, loop in zip(maps[-1].results, loops, strict=True) if loop < 0):
        return None
    operands: list[list[Part]] = []
    for use, indexing in zip(op.operands, maps, strict=True):
        operands.append([])
        for index, loop, length in zip(indexing.results, indexing.result_dimensions, _shape(use), strict=True):
            if loop in plain or not index.inputs & cut.keys():
                operands[-1].append(loops.index(loop) if loop in plain else None)
                continue
            form = program.derived(Forms).expression(index, [unknown(each) for each in range(indexing.dimensions)])
            if form is None or length is None or not all(isinstance(name, int) for name, _ in form.terms):
                return None
            weights = {cut[name]: factor for name, factor in form.terms if isinstance(name, int) and name in cut}
            if (window := _window(weights, length, shape, extents)) is None:
                return None
            operands[-1].append(window)
    return Tiling(operands, cut, len(plain) < max(maps[-1].dimensions, len(loops)))


def _window(
    weights: dict[int, int], length: int, shape: Sequence[int | None], extents: Sequence[tuple[int | Use, ...]]
) -> Window | None:
    # The operand shrinks by as much as the result does, times the weight.
    for dimension, weight in weights.items():
        whole, (_, size, stride) = shape[dimension], extents[dimension]
        if whole is None or not isinstance(size, int) or size < 1 or weight < 0 or constant_of(stride) != 1:
            return None
        length -= weight * (whole - size)
    return Window(weights, length) if length > 0 else None


def _shape(use: Use) -> tuple[int | None, ...]:
    return (use.value.type.shape or ()) if use.value.type.kind == "tensor" else ()


def _fits(use: Use, indexing: AffineMap) -> bool:
    type = use.value.type
    # An encoding may tie a tensor to its shape.
    plain = type.kind != "tensor" or (type.shape is not None and not type.encoding)
    return plain and not indexing.symbols and len(indexing.results) == len(_shape(use))


def _indexing_maps(op: Operation, elementwise: Collection[str]) -> list[AffineMap] | None:
    # MLIR believes these cached maps, whatever the name and the other attributes say.
    if "linalg.memoized_indexing_maps" in op.attributes:
        return None
    if stated := attributes.stated_maps(op):
        maps = list(affine_maps(stated))
    else:
        indices = _indices(op, elementwise) if op.operands else []
        # The loops are numbered as the operand of the highest rank has them, which is what `linalg.index` sees.
        widest_first = " ".join(index for each in sorted(indices, key=len)[::-1] for index in each)
        loops = ", ".join(dict.fromkeys(re.findall(r"[A-Za-z]\w*", widest_first)))
        maps = [affine_map(f"affine_map<({loops}) -> ({', '.join(each)})>") for each in indices]
    readable = [each for each in maps if each is not None]
    return readable if len(readable) == len(maps) == len(op.operands) else None


def _indices(op: Operation, elementwise: Collection[str]) -> list[list[str]]:
    """How a named operation indexes each operand; nothing if that is not known."""
    if op.name in _CONTRACTIONS:
        return [list(letters) for letters in _CONTRACTIONS[op.name].split(",")]
    if found := _CONVOLUTION.fullmatch(op.name) or _POOLING.fullmatch(op.name):
        image = found[1]
        return _sliding(op, image, found[2] if found.lastindex == 2 else re.sub("[nc]", "", image))
    loops = [f"d{loop}" for loop in range(max(len(_shape(use)) for use in op.operands))]
    if op.name in elementwise or op.name in ("linalg.fill", "linalg.elementwise"):
        return [loops if _shape(use) else [] for use in op.operands]
    if op.name == "linalg.transpose":
        permutation = attributes.integers(op, "permutation")
        if sorted(permutation) == list(range(len(loops))):
            return [[loops[permutation.index(position)] for position in range(len(loops))], loops]
    kept = [loop for position, loop in enumerate(loops) if position not in attributes.integers(op, "dimensions")]
    return {"linalg.broadcast": [kept, loops], "linalg.reduce": [loops, kept]}.get(op.name, [])


def _sliding(op: Operation, image: str, kernel: str) -> list[list[str]]:
    """The indices of a convolution or pooling, from the layouts in its name. A capital is a position in the kernel."""
    spatial = re.sub("[nc]", "", image)
    strides, dilations = (
        attributes.integers(op, name) if name in op.attributes else (1,) * len(spatial)
        for name in ("strides", "dilations")
    )
    if not len(strides) == len(dilations) == len(spatial):
        return []
    moving = {
        letter: f"{letter} * {stride} + {letter.upper()} * {dilation}"
        for letter, stride, dilation in zip(spatial, strides, dilations, strict=True)
    }
    return [
        [moving.get(letter, letter) for letter in image],
        [letter.upper() if letter in spatial else letter for letter in kernel],
        list(image.replace("c", "f") if "f" in kernel else image),
    ]
