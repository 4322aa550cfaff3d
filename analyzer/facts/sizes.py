"""Which tensors have equal types and sizes."""

from collections.abc import Hashable, Iterable

from whycopy.arithmetic.forms import Forms
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.facts.structure import tensors
from whycopy.frontend.ir import Value
from whycopy.frontend.program import Program


def _key(program: Program, tensor: Value) -> Hashable:
    if tensor.type.static_shape is not None:
        return tensor.type
    sizes = program.derived(Forms).sizes(tensor)
    return tensor if sizes is None else (tensor.type, *sizes)


@relation
def size_class(program: Program) -> Iterable[Row]:
    numbers: dict[Hashable, int] = {}
    return ((each.id, numbers.setdefault(_key(program, each), len(numbers))) for each in program.derived(tensors))
