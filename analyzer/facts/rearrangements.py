"""Which operations only move elements."""

from collections.abc import Hashable, Iterable

from whycopy.arithmetic.forms import Forms
from whycopy.arithmetic.rearrangements import COPYING_NAMES, keeps_order, source_dimensions
from whycopy.frontend import attributes
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Operation, Value
from whycopy.frontend.program import Program


def _rearrangements(program: Program) -> list[Operation]:
    return [op for op in program.named(*COPYING_NAMES) if source_dimensions(op) is not None]


@relation
def rearrangement(program: Program) -> Iterable[Row]:
    return ((op.id, op.operands[0].value.id, op.results[0].id) for op in program.derived(_rearrangements))


@relation
def keeps_element_order(program: Program) -> Iterable[Row]:
    return ((op.id,) for op in program.derived(_rearrangements) if keeps_order(op))


@relation
def inserts_own_tile(program: Program) -> Iterable[Row]:
    for op in program.derived(_rearrangements):
        cut = op.operands[0].value.producer
        if cut and cut.name == "tensor.extract_slice" and keeps_order(op):
            insertions = (
                use.op for use in op.results[0].uses if use.op.name.endswith("insert_slice") and not use.index
            )
            box = _proper_box(program, cut, cut.operands[0].value)
            yield from (
                (insertion.id, cut.operands[0].value.id)
                for insertion in insertions
                if box and box == _proper_box(program, insertion, insertion.operands[1].value)
            )


def _proper_box(program: Program, op: Operation, whole: Value) -> list[Hashable]:
    """The static size of `whole` and the cut of `op` along each dimension whose size is not 1."""
    forms, cuts = program.derived(Forms), zip(*attributes.slice_lists(op), strict=True)
    sized = zip(whole.type.static_shape or (), cuts, strict=False)
    return [(size, *map(forms.of, cut)) for size, cut in sized if (size, cut[1]) != (1, 1)]
