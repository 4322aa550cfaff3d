"""Readers of custom syntax, one module for each dialect. Importing a module registers its readers."""

from whycopy.frontend.dialects import (
    affine,
    arith,
    bufferization,
    cf,
    func,
    iree,
    linalg,
    memref,
    ml_program,
    scf,
    tensor,
    vector,
)
from whycopy.frontend.reader import READERS, Reader

__all__ = [
    "affine",
    "arith",
    "bufferization",
    "cf",
    "func",
    "iree",
    "linalg",
    "memref",
    "ml_program",
    "reader_for",
    "scf",
    "tensor",
    "vector",
]


def reader_for(name: str) -> Reader | None:
    return READERS.get(name) or READERS.get(name.partition(".")[0] + ".*")
