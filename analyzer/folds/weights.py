"""The one measure by which every fold is weighed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from whycopy.base.options import Aim
from whycopy.facts.places import holder
from whycopy.folds.drafts import Draft, Piece
from whycopy.frontend.facts.calls import callees
from whycopy.frontend.ir import Operation
from whycopy.oneshot import audit

Function = tuple[Piece, int]
"""A function by its position in its piece, which no fold changes. Position 0 is the code outside all functions."""

ERROR = "result-has-new-error"
MISCOMPILED = "stays-miscompiled"
COSTLIER = "result-costs-more"
NO_CHEAPER = "result-is-no-cheaper"

# The first tier that differs decides, and within it nothing may rise. Copies are counted as well as measured, because
# a dynamic size counts as no bytes.
_ERRORS = ("failures", "miscompiles", "rejected_yields", "lossy_writes")
_COSTS = {Aim.COPIES: ("copies", "copied_bytes"), Aim.PEAK: ("peak_bytes",), Aim.ALLOCATIONS: ("allocations",)}


class Weight(NamedTuple):
    failures: int = 0
    miscompiles: int = 0
    copies: int = 0
    copied_bytes: int = 0
    peak_bytes: int = 0
    allocations: int = 0
    rejected_yields: int = 0
    """Apart from the other failures, so that no fold trades one of these for one of those."""
    lossy_writes: int = 0
    """Partial writes that a compiler takes for whole ones, and that are therefore right only in place."""

    def objection_to(self, new: Weight, aim: Aim = Aim.COPIES) -> str:
        """Why `new` is no improvement; empty if it is one."""
        # A miscompiled function may give the right values by luck, which any change can end.
        if 0 < self.miscompiles == new.miscompiles:
            return MISCOMPILED
        for tier in (_ERRORS, _COSTS[aim], *_COSTS.values()):
            rises = [getattr(new, name) - getattr(self, name) for name in tier]
            if any(rises):
                return "" if max(rises) <= 0 else ERROR if tier == _ERRORS else COSTLIER
        return NO_CHEAPER


def total(weights: Iterable[Weight]) -> Weight:
    return Weight(*map(sum, zip(*weights, strict=True)))


class Functions:
    """The functions of one draft, with what each weighs."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._positions: dict[Operation, Function] = {}
        seen: dict[Piece, int] = defaultdict(int)
        for op in sorted(draft.program.named("func.func"), key=lambda op: op.id):
            piece, _ = draft.locate(op.id)
            seen[piece] += 1
            self._positions[op] = piece, seen[piece]
        parts = defaultdict(list)
        for op, found in draft.footprints.items():
            costs = Weight(0, 0, found.copies, found.copied_bytes, found.peak_bytes, found.allocations)
            parts[self.around(op.id)].append(costs)
        # A yield that is out of step has to be given a position first, and then a buffer.
        unpaired = {row.yield_ for row in draft.costs.unpaired_yield}
        for subject, code in draft.costs.pass_fails:
            is_yield = code == "yield-not-equivalent"
            weight = Weight(rejected_yields=1 + (subject in unpaired)) if is_yield else Weight(failures=1)
            parts[self.around(subject)].append(weight)
        for lossy in draft.costs.loses_elements:
            parts[self.around(lossy.use)].append(Weight(lossy_writes=1))
        for write in audit.miscompiles(draft.decisions):
            parts[self.around(write)].append(Weight(miscompiles=1))
        # The caller copies a result that is not in the argument which it donated.
        for use, argument in draft.costs.misplaced_result:
            size = draft.program.value(argument).type.bytes or 0
            parts[self.around(use)].append(Weight(copies=1, copied_bytes=size))
        self.weights = defaultdict(Weight, {function: total(each) for function, each in parts.items()})

    def around(self, id: int) -> Function:
        op = holder(self._draft.program.entity(id))
        while op is not None and op not in self._positions:
            op = op.parent
        return self._positions[op] if op else (self._draft.locate(id)[0], 0)

    def families(self) -> dict[Function, list[Function]]:
        """For each function with a caller or callee, all that calls connect it with."""
        families: dict[Function, list[Function]] = {}
        for pair in self._draft.program.derived(callees).values():
            small, large = sorted(
                (families.setdefault(each, [each]) for each in map(self._positions.__getitem__, pair)), key=len
            )
            if small is not large:
                large += small
                families.update(dict.fromkeys(small, large))
        return families
