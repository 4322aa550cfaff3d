"""Why a write is in place: the exemption for each read of its buffer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from whycopy.base import wording
from whycopy.base.findings import Finding
from whycopy.diagnosis.paths import AliasForest
from whycopy.facts.places import Places
from whycopy.frontend.ir import Operation, Use
from whycopy.oneshot.decisions import Decisions

EXEMPTIONS = {
    "read-first": "the read is over before the write starts",
    "same-operand": "an operand is read before it is written",
    "elementwise": "each element is read before that same element is written",
    "exclusive-regions": "only one of the two regions runs",
    "simultaneous": "One-Shot takes the operations of an `scf.forall.in_parallel` to act together",
    "no-path": "no path leads from the write to the read",
    "matching-slice": "the write stays inside the slice that this insertion replaces",
    "written-back": "the insertion writes this value to where it already is",
    "disjoint-subsets": "the read takes only elements that the write leaves alone",
    "makes-definition": "the read expects the contents that this write produces",
    "inside-definition": "the write is inside the operation that produces what the read expects",
    "before-definition": "the read expects contents that are made after the write",
    "undefined-contents": "the contents are undefined, so nothing can spoil them",
    "outside-argument-block": "LLVM 22 overlooks writes outside the block of an argument, which can miscompile",
}
_SHOWN_READS = 2


def in_place_findings(decisions: Decisions, places: Places, operations: list[Operation]) -> Iterator[Finding]:
    """One for each operand of `operations` that is written in place."""
    replay, forest = decisions.replay, AliasForest(decisions)
    writes = [
        use for op in operations for use in op.operands if use.id in replay.writes and use.id not in replay.out_of_place
    ]
    reads = {row.use for row in decisions.tables.needs_contents}
    asked = [
        (use.id, write.id)
        for write in writes
        for value in forest.members(write.value)
        for use in value.uses
        if use.id in reads
    ]
    exempted: dict[int, dict[str, list[Use]]] = defaultdict(lambda: defaultdict(list))
    for row in decisions.solve(["exemption"], asked=asked, asked_by_user=[()]).exemption if asked else ():
        exempted[row.write][row.why].append(decisions.program.use(row.read))
    unavoidable = {conflict.write for conflict in replay.unavoidable}
    for write in writes:
        if write.id not in unavoidable:
            yield _finding(write, exempted[write.id], write.id in replay.forced, places)


def _finding(write: Use, exempted: dict[str, list[Use]], forced: bool, places: Places) -> Finding:
    labels, notes = [places.label("write", write, "written in place")], []
    for why in filter(exempted.__contains__, EXEMPTIONS):
        nearest = sorted(exempted[why], key=lambda read: abs(read.id - write.id))[:_SHOWN_READS]
        labels += [places.label("read", read, f"exempt: {why}") for read in nearest if read is not write]
        notes.append(f"{why} ({wording.counted(len(exempted[why]), 'read')}): {EXEMPTIONS[why]}")
    because = "it spoils no read of its buffer" if exempted else "nothing reads its buffer"
    if forced:
        notes.append(f"`{write.op.name}` has to be in place in any case")
    message = f"this write to `{write.name}` is in place because {because}"
    return places.finding("in-place", "note", write.op, message, labels=tuple(labels), notes=tuple(notes))
