"""Findings for where an LLVM model and `precise` differ: `unsafe-in-place` and `needless-copy`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from whycopy.base.findings import Finding
from whycopy.diagnosis.conflicts import Conflicts
from whycopy.diagnosis.paths import AliasForest
from whycopy.diagnosis.prices import Costs, price
from whycopy.facts.places import Places, holder
from whycopy.frontend.ir import Use
from whycopy.oneshot.audit import Audit
from whycopy.oneshot.decisions import Decisions
from whycopy.oneshot.replay import Conflict

_BLAME = {
    "matching-slice": "One-Shot matches a slice with its insertion only if both name the same tensor and bounds",
    "written-back": "One-Shot does not compose slices, so it misses that the value is inserted where it already is",
    "disjoint-subsets": "One-Shot does not notice that the read and the write touch different elements",
    "other-block": "One-Shot assumes that the read may follow the write, but the old contents are not live there",
    "back-edge": "One-Shot orders nothing in a cycle of blocks, although each trip defines the contents anew",
    "next-iteration": "One-Shot takes every `scf.for` to repeat, even with a single trip",
    "enclosing-op": "One-Shot does not see that an operation starts before what is defined inside it",
    "other-region": "One-Shot does not order the regions of one operation",
    "not-writable": "this compiler has no model for the operation that makes the tensor",
}
_OTHER_BLAME = "One-Shot's search for a matching slice gives up where paths join, or it assumes too much of a callee"


class _Miscompiles(Conflicts):
    def finding(self, conflict: Conflict, audit: Audit, model: str) -> Finding:
        story, hazard = self._story(conflict), conflict.hazard
        spans = {label.span for label in story.labels if label.role == "read"}
        reads = [read for read in self._program.value(conflict.other_side).uses if read.id in audit.assumed]
        doubts = [read.op for read in reads if self._places.span(read) in spans]
        doubts += [self._program.use(conflict.write).op] if conflict.write in audit.assumed else []
        loop = holder(self._program.entity(hazard.site)) if hazard and hazard.cause == "next-iteration" else None
        doubts += [loop] if loop and loop.id in audit.foreign else []
        unproven = f"it depends on what `{doubts[0].name}` does" if doubts else ""
        if hazard and conflict.write in audit.unsettled:
            unproven = unproven or "the tensor has too many slices to compare each with this write"
        if unproven:
            message = f"{model} writes in place here, which may change the result, as {story.because}"
            story.notes.append(f"not proven: {unproven}")
        else:
            message = f"{model} writes in place here although {story.because}: the result changes"
        story.help = "copy the destination first, with `bufferization.alloc_tensor() copy(...)`"
        finding = self._finding(conflict, story, message)
        return replace(finding, code="unsafe-in-place", severity="note" if unproven else "error", help=story.help)


def soundness_findings(
    decisions: Decisions, audit: Audit, places: Places, costs: Costs, refusals: dict[int, Finding]
) -> Iterator[tuple[int, Finding]]:
    """Each with the id of its operand. `refusals` has the finding of each out-of-place operand."""
    model = str(decisions.solver.options.model).replace("llvm-", "LLVM ").replace("iree", "IREE")
    unsafe: dict[int, Finding] = {}
    if audit.unsafe:
        miscompiles = _Miscompiles(audit.precise, places, costs, AliasForest(audit.precise))
        for conflict in audit.unsafe:
            if conflict.write not in unsafe or unsafe[conflict.write].severity != "error":
                finding = miscompiles.finding(conflict, audit, model)
                if conflict.write not in unsafe or finding.severity == "error":
                    unsafe[conflict.write] = finding
    yield from unsafe.items()

    exemptions = {}
    for row in audit.precise.tables.exempt if audit.needless else ():
        exemptions[decisions.program.use(row.read).value.id, row.write] = row.why
    for use in audit.needless:
        conflict, refusal = decisions.replay.out_of_place[use], refusals[use]
        if refusal.cost is not None:
            read = decisions.program.entity(conflict.other)
            why = exemptions.get((read.value.id if isinstance(read, Use) else read.id, conflict.write))
            blame = _BLAME.get(why or (conflict.hazard.cause if conflict.hazard else conflict.code), _OTHER_BLAME)
            message = f"{model} makes {price(refusal.cost)} for this write, but in place it would spoil nothing"
            # The refusal already carries the cost, which must not count twice.
            notes = (f"why the compiler copies: {blame}",)
            yield use, replace(refusal, code="needless-copy", severity="note", message=message, notes=notes, cost=None)
