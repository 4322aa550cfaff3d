"""MLIR's verifier, as far as a rewrite of tensor programs can break it, without an MLIR tool.

It is silent about what it cannot read: unknown operations, and the types that were guessed for their values.
"""

from typing import NamedTuple

from whycopy.frontend.ir import UNFAMILIAR, Chunk, Operation
from whycopy.frontend.verifier import affine, control, linalg, scalars, scopes, shapes, symbols
from whycopy.frontend.verifier.checks import CHECKS, common_faults

__all__ = ["Violation", "control", "linalg", "scalars", "shapes", "violations"]


class Violation(NamedTuple):
    op: Operation
    cause: str
    """Free of positions and of the names of values, so that it can be compared before and after a rewrite."""


def violations(chunk: Chunk) -> list[Violation]:
    """In the order of the text. Takes linear time, and leaves the chunk as it is."""
    operations, found = scopes.walk(chunk)
    for op in operations:
        if op.name.endswith(UNFAMILIAR):
            found.append((op, "it is not written in a known form"))
        elif faults := list(common_faults(op)):
            found += ((op, cause) for cause in faults)
        elif op.form != "guessed" and (check := CHECKS.get(op.name) or CHECKS.get(op.name.partition(".")[0] + ".*")):
            found += ((op, cause) for cause in check(op))
    found += [*symbols.faults(operations), *affine.faults(operations)]
    return [Violation(*each) for each in sorted(found, key=lambda each: each[0].name_start)]
