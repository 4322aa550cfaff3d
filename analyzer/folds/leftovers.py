"""Says of each copy that folding leaves which fold came nearest and what stopped it, or why the copy is needed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whycopy.base import wording
from whycopy.base.findings import Finding, Label, Span
from whycopy.folds.drafts import Draft, OriginalPlaces
from whycopy.frontend.ir import Operation, Use, Value

_VIEWS = ("tensor.extract_slice", "tensor.collapse_shape", "tensor.expand_shape", "tensor.cast")
_INSERTIONS = ("tensor.insert_slice", "tensor.parallel_insert_slice", "bufferization.materialize_in_destination")


class _Account(NamedTuple):
    folds: Sequence[str]
    """Those that remove such copies, the nearest first."""
    reason: str
    """Why the copy is needed if there are none, and otherwise why the first of them has no candidate here."""


def _underlying(value: Value) -> Value:
    while value.producer and value.producer.name in _VIEWS:
        value = value.producer.operands[0].value
    return value


def _out_of_place(draft: Draft, use: Use) -> _Account:
    code, origin = draft.decisions.replay.out_of_place[use.id].code, _underlying(use.value).producer
    if code == "not-writable" and origin and origin.name == "arith.constant":
        return _Account(["fill-constant"], "a constant is written, and its elements are not one plain number")
    if code == "not-writable":
        return _Account(["update-in-place", "reuse-destination"], "the write keeps elements of a read-only buffer")
    if code == "parallel-region":
        return _Account(["tile-scratch"], "each thread writes a tensor from outside, and needs its elements")
    if code != "read-after-write":
        return _Account([], "an option of the pass skips the analysis")
    folds = ["read-first", "update-in-place", "repeat-producer", "reuse-destination"]
    return _Account(
        folds, "the old and the new contents are needed at once, by no read that could move above the write"
    )


def _in_place(use: Use) -> _Account:
    op, source = use.op, _underlying(use.value).producer
    if op.name in ("tensor.pad", "tensor.concat"):
        return _Account(["final-place"], f"no write in this block gives `{use.name}`, so none can be pointed here")
    if op.name == "bufferization.materialize_in_destination" and _is_next_state(op):
        reason = "the loop keeps one buffer for this state, and the next state cannot be computed in the old one"
        return _Account([], reason)
    if op.name not in _INSERTIONS:
        return _Account([], f"`{op.name}` asks for it")
    if source is None or source.name in ("arith.constant", "bufferization.to_tensor"):
        return _Account([], f"`{use.name}` lies in another buffer already, and no write gives it")
    if use.value.producer and use.value.producer.name == "tensor.extract_slice":
        return _Account([], f"`{use.name}` is a part of another tensor, so its elements have to move")
    folds = ["reuse-destination", "branch-destination", "fill-constant"]
    return _Account(folds, f"no write in this block gives `{use.name}` without needing what its destination held")


def _is_next_state(op: Operation) -> bool:
    target = op.operands[1].value
    return target.producer is None and (loop := target.block.region.op) is not None and loop.name.startswith("scf.")


def _account(draft: Draft, use: Use, why: str) -> _Account:
    if why == "out-of-place":
        return _out_of_place(draft, use)
    if why == "layout":
        return _Account([], f"`{use.op.name}` cannot take the layout that the buffer of `{use.name}` has")
    if why == "yield":
        return _Account(["loop-destination", "loop-copy", "align-while"], "no iter_arg stands in this position")
    return _Account(["donation"], "no write gives the result") if why == "donation" else _in_place(use)


class _Leftovers:
    def __init__(self, draft: Draft, refused: Sequence[Finding], applied: Sequence[Finding]) -> None:
        self._draft, self._places = draft, OriginalPlaces(draft)
        self._tried = {fold.name for fold in draft.job.folds}
        self._refused: dict[tuple[str, Span], list[Finding]] = defaultdict(list)
        for finding in refused:
            self._refused[finding.fold, finding.span].append(finding)
        self._copying_loops = {finding.span: finding for finding in applied if finding.fold == "loop-copy"}

    def _refusal(self, use: Use, folds: Sequence[str], why: str) -> Finding | None:
        """A fold's site is the copying operation, what gives its operand, or for a yield the loop."""
        sites = [use.op.parent] if why == "yield" else [use.op, use.value.producer]
        spans = [self._places.span(op) for op in sites if op]
        found = [each for fold in folds for span in spans for each in self._refused[fold, span]]
        if why == "yield":
            position = use.index + (use.op.parent is not None and use.op.parent.name == "scf.for")
            name = use.op.block.arguments[position - (use.op.name == "scf.condition") :][:1]
            found = [
                each for each in found if each.fold == "align-while" or (name and f"`{name[0].name}`" in each.message)
            ]
        elif why == "donation":
            found = [each for each in found if f"`{use.name}`" in each.message]
        return next(iter(found), None)

    def finding(self, use: Use, value: Value, why: str, subject: str = "") -> Finding:
        folds, reason = _account(self._draft, use, why)
        size = wording.size(value.type.bytes) if value.type.bytes is not None else f"a `{value.type.text}`"
        subject, labels = subject or f"a copy of {size} stays", list[Label]()
        if refusal := self._refusal(use, folds, why):
            message, labels = f"{subject}; the nearest fold: {refusal.message}", list(refusal.labels)
        elif not folds:
            message = f"{subject}, and is needed: {reason}"
            loop = use.op.parent if use.op.name in _INSERTIONS and _is_next_state(use.op) else None
            stated = self._copying_loops.get(self._places.span(loop)) if loop else None
            labels = [label for label in (stated.labels if stated else ()) if label.text.startswith("cannot-be")]
        elif folds[0] in self._tried:
            message = f"{subject}; the nearest fold, `{folds[0]}`, has no candidate: {reason}"
        else:
            message = f"{subject}; the nearest fold, `{folds[0]}`, is left out by `--only` or `--skip`"
        fold = refusal.fold if refusal else next(iter(folds), "")
        labels.insert(0, self._places.label("operand", use, "this is copied" if why != "yield" else "another buffer"))
        return self._places.finding("copy-stays", "note", use.op, message, labels=tuple(labels), fold=fold)


def leftovers(draft: Draft, refused: Sequence[Finding], applied: Sequence[Finding]) -> Iterator[Finding]:
    """At their places in the input. `refused` and `applied` are the verdicts that led to `draft`."""
    program, tables, found = draft.program, draft.costs, _Leftovers(draft, refused, applied)
    rejected = [program.use(subject) for subject, code in tables.pass_fails if code == "yield-not-equivalent"]
    yield from (found.finding(use, use.value, "yield", "One-Shot still rejects this yield") for use in rejected)
    for use, value, why in tables.inserted_copy:
        if why != "identical-views" and not (why == "yield" and rejected):
            yield found.finding(program.use(use), program.value(value), why)
    for use, argument in tables.misplaced_result:
        yield found.finding(program.use(use), program.value(argument), "donation")
