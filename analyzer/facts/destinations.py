"""Which operands would be the destinations of an operation that a user says is in destination-passing style."""

from collections.abc import Iterable

from whycopy.frontend import attributes
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program


def destinations(op: Operation) -> list[tuple[Use, Value]]:
    """The tensors in `outs(...)`, or else the last tensor operands, if each has the shape of its result."""
    results = [result for result in op.results if result.type.kind == "tensor"]
    listed = attributes.integers(op, "outs") if op.form == "guessed" else ()
    tensors = [use for use in op.operands if use.value.type.kind == "tensor" and (not listed or use.index in listed)]
    pairs = list(zip(tensors[-len(results) :], results, strict=False))
    fits = len(pairs) == len(results) and all(use.value.type.shape == result.type.shape for use, result in pairs)
    return pairs if fits else []


@relation
def apparent_destination(program: Program) -> Iterable[Row]:
    unread = (op for op in program.operations if op.results and op.form != "custom")
    return ((use.id, result.id) for op in unread for use, result in destinations(op))
