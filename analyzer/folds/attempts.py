"""Carries plans out on a draft's text, and verifies the result before anything else looks at it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial

from whycopy.folds.base import Fold
from whycopy.folds.drafts import Draft, FoldError, OriginalPlaces, Piece
from whycopy.folds.plans.plan import Made, Plan
from whycopy.frontend.editor.changes import Changes
from whycopy.frontend.editor.editor import edits_for
from whycopy.frontend.editor.spans import Patch
from whycopy.frontend.ir import Chunk, Operation, Value
from whycopy.frontend.source import InputError
from whycopy.frontend.verifier import violations
from whycopy.frontend.verifier.frame import Intent, departures


class Attempt:
    """Some plans of one fold, applied. Raises FoldError if the result is not what they say, or not valid."""

    def __init__(self, draft: Draft, fold: Fold, plans: Sequence[Plan], must_stay: Container[int]) -> None:
        self._draft, self._fold, self.plans = draft, fold, list(plans)
        by_piece: dict[tuple[Piece, int], list[Plan]] = defaultdict(list)
        for plan in sorted(plans, key=lambda plan: plan.sites[0]):
            by_piece[draft.locate(plan.sites[0])].append(plan)
        self.patches: dict[Piece, Patch] = {}
        self._changes: dict[Piece, Changes] = {}
        for (piece, start), own in by_piece.items():
            try:
                self._edit(piece, start, own, must_stay)
            except (AssertionError, LookupError, StopIteration, ValueError) as error:
                raise self._fault(f"cannot be written ({type(error).__name__}: {error})", (piece, 0)) from error
        try:
            self.result = Draft(draft.job, {piece: patch.text for piece, patch in self.patches.items()})
        except InputError as error:
            raise self._fault(f"does not parse: {error.cause}", self._piece_at(error.offset)) from error
        self._verify()

    def _edit(self, piece: Piece, start: int, plans: Sequence[Plan], must_stay: Container[int]) -> None:
        draft, made = self._draft, Made()
        changes = self._changes[piece] = Changes(draft.program)
        for step in (step for plan in plans for step in plan.steps):
            step.apply(changes, made)
        changes.sweep(must_stay)
        extent = start, start + len(draft.texts[piece])
        self.patches[piece] = Patch(draft.source.text, edits_for(changes, draft.source), extent)

    def _piece_at(self, offset: int) -> tuple[Piece, int]:
        *earlier, last = self.patches
        for piece in earlier:
            if offset < len(self.patches[piece].text):
                return piece, offset
            offset -= len(self.patches[piece].text)
        return last, offset

    def _verify(self) -> None:
        before, after = _chunks_by_piece(self._draft), _chunks_by_piece(self.result)
        for piece, chunks in after.items():
            start = self.result.locate(chunks[0].body.id)[1]
            origin = partial(_origin, self.patches[piece], start)
            for op, cause in _faults(before[piece], chunks, _intent(self._changes[piece]), origin):
                raise self._fault(f"is wrong at a `{op.name}`: {cause}", (piece, max(op.start - start, 0)))

    def _fault(self, what: str, where: tuple[Piece, int]) -> FoldError:
        """Blames the site of the piece that is nearest to the fault."""
        draft, name, (piece, offset) = self._draft, self._fold.name, where
        offset = self.patches[piece].nearest_origin(offset) if piece in self.patches else offset
        places, target = OriginalPlaces(draft), piece.original_offset(offset)
        sites = [site for plan in self.plans for site in plan.sites if draft.locate(site)[0] is piece]
        spans = [places.span(draft.program.entity(site)) for site in sites]
        span = min(spans, key=lambda span: abs(span.line - draft.job.source.line_of(target)))
        cause = f"the result of {name} at line {span.line}, column {span.column} {what}"
        return FoldError(
            draft.job.source.path, f"{cause}; this is a fault in whycopy, and `--skip {name}` gets past it"
        )


def _origin(patch: Patch, start: int, offset: int) -> int | None:
    return patch.origin(offset - start)


def _chunks_by_piece(draft: Draft) -> dict[Piece, list[Chunk]]:
    chunks = defaultdict(list)
    for chunk in draft.program.chunks:
        chunks[draft.locate(chunk.body.id)[0]].append(chunk)
    return chunks


def _intent(changes: Changes) -> Intent:
    uses = [*changes.operands, *(use for value in changes.replaced for use in value.uses)]
    operands = {use: value if isinstance(value := changes.operand_of(use), Value) else None for use in uses}
    dropped = {entry for entries in changes.dropped.values() for entry in entries}
    restated = {*changes.removed_attributes, *((op, "indexing_maps") for op in changes.reindexed)}
    return Intent(
        operands, changes.moved, changes.erased, dropped, changes.merged, restated, changes.carrying, changes.realigned
    )


def _faults(
    before: list[Chunk], after: list[Chunk], intent: Intent, origin: Callable[[int], int | None]
) -> Iterator[tuple[Operation, str]]:
    """The input need not be valid, so only what it did not have counts."""
    yield from departures(before, after, intent, origin)
    found = [violation for chunk in after for violation in violations(chunk)]
    known = Counter((each.op.name, each.cause) for chunk in (before if found else ()) for each in violations(chunk))
    names, causes = {name for name, _ in known}, Counter((each.op.name, each.cause) for each in found) - known
    if len(found) > known.total() or any(name not in names for name, _ in causes):
        yield from ((each.op, each.cause) for each in found if (each.op.name, each.cause) in causes)
