"""What `fold` does with each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from whycopy import folds
from whycopy.analysis.joint_folding import can_join, fold_jointly
from whycopy.base.findings import Finding, Footprint
from whycopy.batch.base import Failure, Task
from whycopy.folds.drafts import Job
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldError, FoldResult
from whycopy.frontend.parser import parse
from whycopy.frontend.source import InputError, Source


@dataclass
class Folded:
    """A `FoldResult` without the input, which the receiver has."""

    text: str | None
    applied: list[Finding]
    refused: list[Finding]
    remarks: list[Finding]
    before: list[Footprint]
    after: list[Footprint]
    failure: Failure | None = None
    leftovers: list[Finding] = field(default_factory=list)

    def of(self, source: Source) -> FoldResult:
        fields = {name: value for name, value in vars(self).items() if name not in ("text", "failure")}
        return FoldResult(source=source, text=source.text if self.text is None else self.text, **fields)


@dataclass(frozen=True)
class Fold(Task[Folded]):
    names: tuple[str, ...]
    named: tuple[str, ...] = ()
    """Those that `--only` names."""
    with_refusals: bool = True
    result_type = Folded

    @property
    def shares_work(self) -> bool:
        return not self.with_refusals

    def run(self, sources: Sequence[Source]) -> list[Folded]:
        how = [folds.all_folds()[name] for name in self.names], self.options, self.named
        results: dict[Source, Folded] = {}
        # A file that does not parse must not fail the others with it.
        for source in sources if len(sources) > 1 else ():
            if errors := parse(source, split=self.options.split_input_file)[1]:
                results[source] = Folded(None, [], [], [], [], [], Failure.of_error(errors[0]))
        joint = [source for source in sources if self.shares_work and source not in results and can_join(source, *how)]
        try:
            if len(joint) > 1:
                results |= {done.source: self._folded(done) for done in fold_jointly(joint, *how)}
            alone = (source for source in sources if source not in results)
            results |= {each: self._folded(fold_guarded(Job(each, *how, self.with_refusals))) for each in alone}
            return [results[source] for source in sources]
        except FoldError as error:
            raise InputError(sources[0], 0, f"{error.cause}. The file is left as it was") from error

    def _folded(self, done: FoldResult) -> Folded:
        text, refused = done.text if done.changed else None, done.refused if self.with_refusals else []
        return Folded(text, done.applied, refused, done.remarks, done.before, done.after, None, done.leftovers)
