"""A file while it is being folded. Its chunks change apart, so one that is finished is never read again."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from whycopy.base.findings import Footprint, Span
from whycopy.base.options import Options
from whycopy.costs import footprint
from whycopy.datalog.tables import Tables
from whycopy.facts.places import Places, offsets, span_in
from whycopy.facts.solver import Solver
from whycopy.folds.base import Fold
from whycopy.folds.edits import Edit, Patch, Rewrite
from whycopy.folds.judge import judge, promising
from whycopy.folds.leftovers import leftovers
from whycopy.frontend.ir import Entity, Operation
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import InputError, Source
from whycopy.oneshot.decisions import Decisions, decide


class FoldError(Exception):
    """A fold went wrong. The input is left as it was."""

    def __init__(self, path: str, cause: str) -> None:
        self.cause = cause
        super().__init__(f"{path}: {cause}")


@dataclass(eq=False)
class Piece:
    """One chunk of the input, and what has become of it."""

    start: int
    text: str
    patches: list[Patch] = field(default_factory=list)

    def original_offset(self, offset: int) -> int:
        for patch in reversed(self.patches):
            offset = patch.old_offset(offset)
        return self.start + offset


@dataclass(frozen=True)
class Job:
    source: Source
    folds: Sequence[Fold]
    options: Options


def verdict_relations(folds: Iterable[Fold]) -> list[str]:
    return ["legal", "refused", "proof", *(relation for fold in folds for relation in fold.relations)]


class Draft:
    """Some pieces as one program, so that one run of the rules serves them all. Each analysis is made on demand."""

    def __init__(self, job: Job, texts: Mapping[Piece, str], made_by: Iterable[str] = ()) -> None:
        self.job, self.texts = job, dict(texts)
        self._pieces = list(texts)
        self._starts = [0, *accumulate(map(len, texts.values()))][:-1]
        self.text = "".join(texts.values())
        chunks, errors = parse(Source(job.source.path, self.text), split=job.options.split_input_file)
        if errors:
            raise self._failure(errors[0], ", ".join(dict.fromkeys(made_by)))
        self.program = Program(chunks)
        self.solver = Solver(self.program, job.options)

    def _failure(self, error: InputError, folds: str) -> Exception:
        if folds:
            return FoldError(self.job.source.path, f"the result of {folds} does not parse: {error.cause}")
        return InputError(self.job.source, error.offset, error.cause)

    def locate(self, id: int) -> tuple[Piece, int]:
        """The piece that holds an entity, and where that piece starts in `text`."""
        position = bisect_right(self._starts, self.program.chunk_of(id).body.start) - 1
        return self._pieces[position], self._starts[position]

    def patches(self, rewrites: Iterable[Rewrite]) -> dict[Piece, Patch]:
        by_piece = defaultdict(list)
        for rewrite in rewrites:
            by_piece[self.locate(rewrite.site)].append(rewrite)
        patches = {}
        for (piece, start), own in by_piece.items():
            edits = [*(edit for rewrite in own for edit in rewrite.edits), *leftovers(self.text, own)]
            patches[piece] = Patch(self.texts[piece], (_shifted(edit, -start) for edit in edits))
        return patches

    @cached_property
    def decisions(self) -> Decisions:
        return decide(self.solver)

    @cached_property
    def paying_folds(self) -> list[Fold]:
        return promising(self.decisions, (fold for fold in self.job.folds if fold.may_pay))

    @cached_property
    def tables(self) -> Tables:
        """The costs, and the verdicts of `paying_folds`. A trial that succeeds has thus begun the next round."""
        wanted = [*footprint.RELATIONS, "yield_not_equivalent", *verdict_relations(self.paying_folds)]
        return judge(self.solver, self.paying_folds, wanted, **self.decisions.facts)

    @cached_property
    def footprints(self) -> dict[Operation, Footprint]:
        return footprint.tally(self.decisions, self.tables, Places(self.program))


def _shifted(edit: Edit, by: int) -> Edit:
    return Edit(edit.start + by, edit.end + by, edit.text, None if edit.origin is None else edit.origin + by)


class OriginalPlaces(Places):
    """Places in a draft, given as places in the input. They hold until the draft's pieces are patched again."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft.program)
        self._draft = draft

    def span(self, entity: Entity) -> Span:
        (piece, shift), (start, end) = self._draft.locate(entity.id), offsets(entity)
        first, last = (piece.original_offset(offset - shift) for offset in (start, max(end - 1, start)))
        original = self._draft.job.source
        return span_in(original, first, min(max(first, last) + 1, len(original.text)))
