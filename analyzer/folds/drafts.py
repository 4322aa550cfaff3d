"""A file while it is being folded. Its chunks change apart, so one that is finished is never read again."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from whycopy.base.findings import Footprint, Span
from whycopy.base.options import Aim, Options
from whycopy.costs import footprint
from whycopy.datalog.tables import Tables
from whycopy.facts.places import Places, offsets, span_in
from whycopy.facts.solver import Solver
from whycopy.folds.base import Fold
from whycopy.frontend.chunks import parts
from whycopy.frontend.editor.spans import Patch
from whycopy.frontend.ir import Entity, Operation
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.oneshot import audit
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
            offset = patch.nearest_origin(offset)
        return self.start + offset


@dataclass(frozen=True)
class Job:
    source: Source
    folds: Sequence[Fold]
    options: Options
    named: Collection[str] = ()
    """The folds that the user asked for by name."""
    explains: bool = False
    """Whether to account for the copies that are left."""
    shared: SharedInput | None = None

    @property
    def aim(self) -> Aim:
        return Aim(self.options.aim)

    def pieces(self) -> tuple[list[Piece], list[Piece]]:
        """The whole input cut into pieces, and those of them that are to be folded."""
        source, split = self.source, self.options.split_input_file
        if source.dump is None:
            spans = source.chunk_spans() if split else [(0, len(source.text))]
        else:
            # A dump is read together with its title, which may hold the options of its pass.
            spans = [(source.line_span(source.line_of(part.start))[0], part.end) for part in parts(source, split=False)]
        cuts = sorted({0, len(source.text), *(cut for span in spans for cut in span)})
        pieces = {span: Piece(span[0], source.text[span[0] : span[1]]) for span in (*pairwise(cuts), *spans)}
        return list(pieces.values()), [pieces[span] for span in spans]


class Draft:
    """Some pieces as one program, so that one run of the rules serves them all. Each analysis is made on demand."""

    def __init__(self, job: Job, texts: Mapping[Piece, str]) -> None:
        """Raises InputError."""
        self.job, self.texts = job, dict(texts)
        self._pieces = list(texts)
        self._starts = [0, *accumulate(map(len, texts.values()))][:-1]
        self.source = Source(job.source.path, "".join(texts.values()))
        chunks, errors = parse(self.source, split=job.options.split_input_file)
        if errors:
            raise errors[0]
        self.program = Program(chunks)
        self.solver = Solver(self.program, job.options)

    def for_job(self, job: Job, texts: Mapping[Piece, str]) -> Draft:
        """With all that is known of it, where `texts` has that job's pieces for the same texts."""
        draft = copy(self)
        draft.job, draft.texts, draft._pieces = job, dict(texts), list(texts)
        return draft

    def locate(self, id: int) -> tuple[Piece, int]:
        """The piece that holds an entity, and where that piece starts in `source`."""
        position = bisect_right(self._starts, self.program.chunk_of(id).body.start) - 1
        return self._pieces[position], self._starts[position]

    @cached_property
    def decisions(self) -> Decisions:
        return decide(self.solver, [audit.TRIGGER])

    @cached_property
    def costs(self) -> Tables:
        faults = ("pass_fails", "misplaced_result", "loses_elements", "unpaired_yield")
        return self.decisions.solve([*footprint.RELATIONS, *faults])

    @cached_property
    def footprints(self) -> dict[Operation, Footprint]:
        return footprint.tally(self.decisions, self.costs, Places(self.program))


class SharedInput:
    """Lets several jobs on the same source and options parse and analyze it once."""

    def __init__(self) -> None:
        self._draft: Draft | None = None

    def draft(self, job: Job, pieces: Sequence[Piece]) -> Draft:
        """Raises InputError."""
        texts = {piece: piece.text for piece in pieces}
        self._draft = self._draft.for_job(job, texts) if self._draft else Draft(job, texts)
        return self._draft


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
