"""The indexing maps of `linalg` operations, whether they are written or follow from the name."""

import re
from collections.abc import Collection

from whycopy.frontend import attributes
from whycopy.frontend.affine_map import AffineMap, affine_map, affine_maps
from whycopy.frontend.ir import Operation, Use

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


def indexing_maps(op: Operation, elementwise: Collection[str]) -> list[AffineMap] | None:
    """One for each operand; None unless all are known. `elementwise` names the operations with identity maps."""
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
    loops = [f"d{loop}" for loop in range(max(_rank(use) for use in op.operands))]
    if op.name in elementwise or op.name in ("linalg.fill", "linalg.elementwise"):
        return [loops if _rank(use) else [] for use in op.operands]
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


def _rank(use: Use) -> int:
    return len(use.value.type.shape or ()) if use.value.type.kind in ("tensor", "memref") else 0
