"""The plans of `read-through`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from whycopy.arithmetic.rearrangements import COPYING_NAMES, source_dimensions
from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.rearrangements import ReadThrough, SourceView
from whycopy.folds.plans.steps import Replace
from whycopy.folds.plans.tiles import TilesCover
from whycopy.frontend.ir import Use
from whycopy.frontend.program import Program


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    views = {row.op for row in tables.keeps_element_order}
    loops = {row.loop: row for row in tables.copying_loop}
    readers = defaultdict[int, dict[int, list[Use]]](lambda: defaultdict(list))
    for row in tables.rearranged_use:
        readers[row.op][row.user].append(program.use(row.use))
    for site in sites:
        op, plan = program.operation(site), Plan([site])
        if loop := loops.get(site):
            plan.questions.append(TilesCover(program.operation(loop.insertion), program.use(loop.init)))
            plan.add(Replace(op.results[0], plan.add(SourceView(op, program.value(loop.source)))))
        elif site in views:
            plan.add(Replace(op.results[0], plan.add(SourceView(op, op.operands[0].value))))
        else:
            plan.steps += [ReadThrough(uses, op) for uses in readers[site].values()]
        yield plan


FOLD = Fold(
    name="read-through",
    summary="lets the readers of a transpose, a broadcast or a copy take their elements from its source",
    may_apply=lambda program: any(source_dimensions(op) is not None for op in program.named(*COPYING_NAMES)),
    relations=["keeps_element_order", "copying_loop", "rearranged_use"],
    plans=_plans,
    is_structural=True,
    wording={
        "only-copies": "each element of its result is one of its source",
        "reads-source": "can find its elements in the source",
        "source-may-change": "this ties the source or the copy to memory, which may change or show the difference",
    },
    no_gain={
        "result-is-written": "this changes the copy, which therefore needs a buffer of its own",
        "result-is-handed-on": "the copy is handed on here, and has to be there as it is",
        "destination-is-wanted": "the copy is how the elements get into this",
        "result-is-unused": "nothing reads the copy, so any cleanup removes it",
    },
)
