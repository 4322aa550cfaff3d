"""What a fold is made of, besides its rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from whycopy.datalog.tables import Tables
from whycopy.folds.plans.plan import Plan
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions


class Remark(NamedTuple):
    """What a fold can say of one refusal, beyond its fixed wording."""

    site: int
    why: str
    witness: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Fold:
    name: str
    summary: str
    """What it does, as a phrase that follows its name."""
    may_apply: Callable[[Program], bool]
    """A quick look at operation names, so that the fold's rules do not run on programs without its pattern."""
    may_pay: Callable[[Decisions], bool] = lambda _: True
    """A quick look at the decisions, to the same end."""
    relations: Sequence[str]
    """What `plans` needs from the rules."""
    plans: Callable[[Program, Sequence[int], Tables], Iterable[Plan]]
    """For the `promising` sites. Where a site has several, a later one is tried if an earlier fails."""
    wording: Mapping[str, str]
    """Each of its own reasons in `proof`, and for being unproven, as a label for the witness."""
    no_gain: Mapping[str, str] = field(default_factory=dict)
    """The same for its reasons why a site would not pay."""
    remarks: Callable[[Program, Tables], Iterable[Remark]] = lambda *_: ()
    """From the rows of `relations`."""
    is_structural: bool = False
    """It leaves fewer loops, carried values or unfused producers, which is a gain even where the costs stay."""
    is_last_resort: bool = False
    """It adds copies, so after each of its rounds the other folds get their turn."""
    is_announced: bool = True
    """`analyze` reports where it is legal. It does not for a fold whose gain only weighing can tell."""
    may_cost_if_named: bool = False
    """`--only` applies it even where it costs."""
    costlier_name: str = ""
    """A reason of `no_gain` that it gives as well, where the result costs more."""

    @property
    def rule_file(self) -> str:
        return f"folds/{self.name.replace('-', '_')}.dl"
