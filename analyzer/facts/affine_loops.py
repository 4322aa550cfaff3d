"""The `affine.for` loops of a block: their order, their ranges and their attributes."""

from collections.abc import Hashable, Iterable

from whycopy.arithmetic.forms import Forms
from whycopy.arithmetic.linear import Linear
from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Block, Operation, Use
from whycopy.frontend.program import Program

_INHERENT = frozenset({"lowerBoundMap", "upperBoundMap", "step", "operandSegmentSizes"})


def affine_yield(loop: Operation) -> Operation | None:
    """The terminator of the loop, which custom form may leave out."""
    return next((op for op in loop.regions[0].blocks[0].operations[-1:] if op.name == "affine.yield"), None)


def _is_well_formed(loop: Operation) -> bool:
    groups = attributes.segments(loop)
    if len(groups) != 3 or [len(region.blocks) for region in loop.regions] != [1]:
        return False
    terminator = affine_yield(loop)
    carried = len(loop.regions[0].blocks[0].arguments) - 1
    return len(loop.results) == len(groups[2]) == carried == len(terminator.operands if terminator else ())


def neighbouring_loops(program: Program) -> dict[Block, list[Operation]]:
    """The well-formed `affine.for` loops of each block that has several, in order."""
    loops: dict[Block, list[Operation]] = {}
    for loop in filter(_is_well_formed, program.named("affine.for")):
        loops.setdefault(loop.block, []).append(loop)
    return {block: listed for block, listed in loops.items() if len(listed) > 1}


def _loops(program: Program) -> list[Operation]:
    return [loop for loops in program.derived(neighbouring_loops).values() for loop in loops]


def _bound(forms: Forms, text: str, operands: list[Use]) -> set[Linear] | None:
    """The terms whose greatest or least is the bound."""
    bound = affine_map(text)
    if bound is None or bound.dimensions + bound.symbols != len(operands):
        return None
    inputs = [forms.of(use) for use in operands]
    terms = [forms.expression(result, inputs) for result in bound.results]
    return {term for term in terms if term} if all(terms) else None


def _range(forms: Forms, loop: Operation) -> Hashable:
    """Equal for two loops only if their induction variables take the same values."""
    lower_operands, upper_operands, _ = attributes.segments(loop)
    lower = _bound(forms, attributes.text(loop, "lowerBoundMap"), lower_operands)
    upper = _bound(forms, attributes.text(loop, "upperBoundMap"), upper_operands)
    step = attributes.integer(loop, "step")
    if not lower or not upper or not step:
        return loop
    if any(term.terms for term in lower | upper):
        return frozenset(lower), frozenset(upper), step
    # `0 to 7 step 2` is `0 to 8 step 2`.
    return range(max(term.constant for term in lower), min(term.constant for term in upper), step)


@relation
def follows_loop(program: Program) -> Iterable[Row]:
    for block, loops in program.derived(neighbouring_loops).items():
        members, latest = set(loops), loops[0]
        for op in block.operations:
            if loops[0].id < op.id <= loops[-1].id:
                yield op.id, latest.id
                latest = op if op in members else latest


@relation
def affine_range(program: Program) -> Iterable[Row]:
    ranges: dict[Hashable, int] = {}
    steps: dict[int | None, int] = {}
    for loop in _loops(program):
        number = ranges.setdefault(_range(program.derived(Forms), loop), len(ranges))
        yield loop.id, number, steps.setdefault(attributes.integer(loop, "step"), len(steps))


@relation
def annotated_loop(program: Program) -> Iterable[Row]:
    return ((loop.id,) for loop in _loops(program) if loop.attributes.keys() - _INHERENT)
