"""Puts the kernel's questions about the accesses of merged loops to isl."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from whycopy.arithmetic.dependences import Access, conflicting_pairs, may_reverse
from whycopy.datalog.tables import Tables
from whycopy.folds.plans.plan import Fact
from whycopy.frontend.program import Program

QUESTIONS = ["dependence_question", "indexed_view"]

# Past this many pairs of distinct accesses to one buffer, a dependence stays unproven.
_MOST_PAIRS = 4096


def dependence_answers(program: Program, tables: Tables) -> Iterator[Fact]:
    views = {program.value(row.value): program.value(row.source) for row in tables.indexed_view}
    questions: dict[tuple[int, int], tuple[list[Access], list[Access]]] = defaultdict(lambda: ([], []))
    for row in tables.dependence_question:
        access = Access(program.use(row.use), program.operation(row.loop), row.mode == "write")
        questions[row.second, row.base][row.loop == row.second].append(access)
    for question, (early, late) in questions.items():
        pairs = list(islice(conflicting_pairs(program, early, late), _MOST_PAIRS + 1))
        if len(pairs) <= _MOST_PAIRS:
            found = next((pair for pair in pairs if may_reverse(program, *pair, views)), None)
            yield from (("order_reversed", (*question, access.use.id)) for access in found or ())
            yield from [("order_kept", question)] * (found is None)
