"""What a fold is made of, besides its rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from whycopy.datalog.engines import Table
from whycopy.facts.solver import Solver
from whycopy.folds.edits import Rewrite
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions


@dataclass(frozen=True, kw_only=True)
class Fold:
    name: str
    summary: str
    """What it does, as a phrase that follows its name."""
    may_apply: Callable[[Program], bool]
    """A quick look at operation names, so that the fold's rules do not run on programs without its pattern."""
    relations: Sequence[str]
    """What `rewrite` needs from the rules."""
    rewrite: Callable[[Program, Sequence[int], dict[str, Table]], Iterable[Rewrite]]
    """The edits for the sites that the rules found legal."""
    wording: Mapping[str, str]
    """Each reason in `refused` and `proof`, as a label for its witness."""
    answers: Callable[[Solver], dict[str, Table]] | None = None
    """Facts that answer the questions of arithmetic which the fold's rules ask."""
    may_pay: Callable[[Decisions], bool] | None = None
    """Marks a fold whose only purpose is to lower costs: a quick look at the decisions, like `may_apply`.

    Its rules may use `out_of_place`, and its rewrites are kept only where the analysis of their result shows a gain.
    It may give several rewrites for one site, of which the later are tried if the first does not pay.
    """

    @property
    def rule_file(self) -> str:
        return f"folds/{self.name.replace('-', '_')}.dl"
