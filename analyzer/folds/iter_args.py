"""The edits of `iter-args`; rules/folds/iter_args.dl says when they are legal."""

from collections.abc import Iterator, Sequence

from whycopy.datalog.engines import Table
from whycopy.folds import positions, pruning
from whycopy.folds.base import Fold
from whycopy.folds.edits import Rewrite
from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.program import Program


def _is_passed_on(use: Use, op: Operation) -> bool:
    """The yielded value was not computed inside `op`."""
    return use.value.id < op.id or use.value.producer is None


def _may_apply(program: Program) -> bool:
    loops = [loop for loop in program.named(positions.LOOP) if loop.results]
    yielded = [(use, loop) for loop in loops for end in positions.yields(loop) for use in end.operands]
    chosen = [(op, result.index) for op in program.named(*positions.CONDITIONALS) if loops for result in op.results]
    return (
        any(_is_passed_on(use, loop) for use, loop in yielded)
        or any(all(_is_passed_on(use, op) for use in positions.supplies(op, position)) for op, position in chosen)
        or positions.may_go_unused(result for loop in loops for result in loop.results)
    )


def _rewrite(program: Program, sites: Sequence[int], tables: dict[str, Table]) -> Iterator[Rewrite]:
    dead = {argument for (argument,) in tables["dead_iter_arg"]}
    return pruning.prune(program, sorted(sites), tables, invariant=set(sites) - dead)


FOLD = Fold(
    name="iter-args",
    summary="stops carrying a value that never changes, or that nothing needs",
    may_apply=_may_apply,
    relations=[*pruning.RELATIONS, "dead_iter_arg"],
    rewrite=_rewrite,
    wording={
        **pruning.WORDING,
        "starts-as": "it starts as this value, which is also the result after zero trips",
        "stays-the-same": "every trip yields that same value",
        "different-init": "it takes over from an iter_arg that starts as another value",
        "lags-behind": "it takes over from this iter_arg, which changes",
        "differs-at-zero-trips": "until a trip has run it is this, and not the value that is yielded",
        "still-needed": "the result is unused, but an effect or another result depends on this use",
    },
)
