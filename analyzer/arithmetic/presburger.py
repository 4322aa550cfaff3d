"""The bridge to isl: questions about index values, the iterations of loops, and the elements of slices.

    question = Question(program)
    first, second = question.iteration(write, loop), question.iteration(read, loop)
    element = question.element(rank)
    question.never(first.before(second), first.touches(write, element), second.touches(read, element))

True means proven, and False only that it is not. A value that Presburger arithmetic cannot express may be any integer.
Narrow integers wrap. As in MLIR's own value bounds, arithmetic on `index` is taken not to wrap, unless its
constants are huge.
"""

from collections.abc import Iterable, Sequence

from whycopy.arithmetic.conditions import Condition, all_of, any_of, at_most, equal, less
from whycopy.arithmetic.iterations import Iteration, Question
from whycopy.arithmetic.linear import ONE, ZERO, constant_of
from whycopy.frontend.attributes import slice_lists
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program

__all__ = [
    "Condition",
    "Iteration",
    "Question",
    "all_of",
    "any_of",
    "at_most",
    "covers",
    "equal",
    "in_bounds",
    "less",
    "same_entries",
    "same_slice",
    "slice_lists",
    "visits_once",
]


def same_slice(program: Program, first: Operation, second: Operation) -> bool:
    """Whether two slices have equal offsets, sizes and strides, in one iteration of all loops around both."""
    mine, theirs = ([entry for part in slice_lists(op) for entry in part] for op in (first, second))
    return same_entries(program, mine, theirs)


def same_entries(program: Program, first: Sequence[int | Use], second: Sequence[int | Use]) -> bool:
    """Whether two lists of indices are equal, wherever all of them are defined."""
    question = Question(program)
    mine, theirs = ([question.outside.term(entry) for entry in entries] for entries in (first, second))
    if len(mine) != len(theirs):
        return False
    differences = [
        less(*pair)
        for one, other in zip(mine, theirs, strict=True)
        if one != other
        for pair in ((one, other), (other, one))
    ]
    return not differences or question.never(any_of(*differences))


def visits_once(program: Program, op: Operation, outermost: Operation, at: Operation | None = None) -> bool:
    """Whether no two iterations of the loops from `outermost` down to the slice `op` touch the same element.

    With `at`, the slice is taken to stand there, outside some of its loops.
    """
    question = Question(program)
    first, second = (question.iteration(at or op, outermost) for _ in range(2))
    element = question.element(len(slice_lists(op)[0]))
    return question.never(first.before(second), first.touches(op, element), second.touches(op, element))


def covers(
    program: Program,
    op: Operation,
    outermost: Operation,
    whole: Value,
    alike: Iterable[tuple[Value, int, int]] = (),
    at: Operation | None = None,
) -> bool:
    """Whether the slice `op`, over the loops from `outermost` down to it, touches every element of `whole`.

    `alike` has other tensors, each with one of its dimensions and the dimension of `whole` that is as long.
    """
    question = Question(program)
    element = question.element(len(slice_lists(op)[0]))
    shared = question.outside
    shared.facts += [equal(shared.size(other, its), shared.size(whole, own)) for other, its, own in alike]
    iteration = Iteration(question, outermost)
    iteration.aim(op, element)
    iteration.descend(at or op)
    return question.always(question.outside.within(whole, element), iteration, iteration.touches(op, element))


def in_bounds(program: Program, op: Operation) -> bool:
    """Whether the slice `op` lies within its source wherever its box is defined, even if it does not run."""
    question, faults = Question(program), list[Condition]()
    scope = question.outside
    for dimension, (offset, size, stride) in enumerate(zip(*slice_lists(op), strict=False)):
        first, count, step = scope.term(offset), scope.term(size), constant_of(stride)
        if step is None or step < 1:
            return False
        last = first.plus(count.plus(ONE, -1), step)
        faults += [less(first, ZERO), less(count, ZERO), at_most(scope.size(op.operands[0].value, dimension), last)]
    return not faults or question.never(any_of(*faults))
