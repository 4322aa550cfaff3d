"""A fold's verdict on one candidate, in words."""

from __future__ import annotations

from collections.abc import Sequence

from whycopy.base.findings import Finding, Label
from whycopy.facts.places import Places, holder
from whycopy.folds.base import Fold, Remark
from whycopy.frontend.ir import Use, Value

Evidence = Sequence[tuple[str, int]]
"""Reasons from `proof` or `refused`, each with its witness."""

_MOST_EVIDENCE = 8

KERNEL_WORDING = {
    "affine-symbol": "this has to be an affine dimension or symbol, and would no longer be one",
    "backed-by-memory": "this ties a tensor to memory, which would show that its writes happen elsewhere",
    "both-print": "both loops print, and merging them would interleave their output",
    "crosses-effect": "code would move past this, which prints or may stop the program",
    "crosses-memory-access": "code would move past this, which touches the same memory",
    "crosses-unknown-op": "code would move past this operation, whose effects are unknown",
    "destination-may-be-observed": "this lets a memref see what is written into the new destination",
    "different-ranges": "the induction variables of the two loops do not provably take the same values",
    "has-attributes": "its attributes may not hold of the merged loop",
    "has-effects": "this has an effect, so it can neither go nor run elsewhere",
    "inside-unknown-op": "the change would be inside this operation, whose meaning is unknown",
    "keeps-old-elements": "the result may depend on what this destination held",
    "malformed": "its inits, block arguments and yields do not match its results",
    "may-alias": "may overlap a buffer of the other loop, and one of the two is written",
    "no-such-place": "code cannot stand at this place, or this cannot leave its own",
    "not-defined-yet": "this needs a value that would not be defined by then",
    "not-equal": "this would get a value that is not provably equal to its own",
    "not-reindexable": "no indexing map lets this find its elements in the source",
    "not-tileable": "no slices of this operation's operands are known to give the tile",
    "other-contents": "this is read, and the new destination may have other elements",
    "other-size": "the new tensor may have other sizes than this",
    "other-storage": "an encoding or a memory space ties this to a buffer of its own kind",
    "outlives-destination": "the result is still needed here, when the memref may have changed again",
    "overwrites-input": "callers may still need this argument; `bufferization.writable = true` says that they do not",
    "reorders-accesses": "this would change places with another access",
    "reversed-dependence": "the second loop may touch an element in an earlier iteration than the first does",
    "seen-outside-tile": "this may see elements that the loop has not computed yet",
    "several-results": "the producer has several results",
    "shares-buffer": "this would come to share a buffer with a tensor that must keep its own",
    "still-needed": "an effect or another result depends on this",
    "unproven-dependence": "both loops touch this, and its layout or the number of accesses rules out a proof",
    "used-inside-unknown-op": "this use may have to be renamed, and it is inside an unknown operation",
}
NO_GAIN_WORDING = {
    "repeats-arithmetic": "this would be computed more often than it is now",
    "tiles-revisited": "two iterations may slice the same element, which would be computed again",
    "result-is-no-cheaper": "the result would copy, hold and allocate as much as this does",
    "result-costs-more": "the result would copy, hold or allocate more, here or in a caller",
    "too-many-trials": "it did not pay together with other sites, and there are too many to try each alone",
}
_TRIAL_WORDING = {
    "result-is-cheaper": "the analysis of the result shows fewer errors or copies, a lower peak or fewer allocations",
    "stays-miscompiled": "One-Shot miscompiles this function or a related one, so any change may alter its results",
    "result-has-new-error": "One-Shot would reject or miscompile something in the result that it does not here",
}


def reason_labels(fold: Fold, evidence: Evidence, places: Places, remark: Remark | None = None) -> list[Label]:
    wording = {**KERNEL_WORDING, **NO_GAIN_WORDING, **_TRIAL_WORDING, **fold.wording, **fold.no_gain}
    if remark:
        wording[remark.why] = remark.text
        evidence = [(why, remark.witness if why == remark.why else witness) for why, witness in evidence]
    return [
        places.label("evidence", places.program.entity(witness), f"{why}: {wording[why]}")
        for why, witness in evidence[:_MOST_EVIDENCE]
    ]


def _finding(
    code: str, fold: Fold, site: int, outcome: str, evidence: Evidence, places: Places, remark: Remark | None = None
) -> Finding:
    entity = places.program.entity(site)
    op = holder(entity)
    assert op is not None
    subject = f"`{entity.name}` of this `{op.name}`" if isinstance(entity, Value | Use) else f"this `{op.name}`"
    labels = reason_labels(fold, evidence, places, remark)
    message = f"`{fold.name}` {outcome.format(subject=subject)}"
    shown = labels or [places.label("op", entity, "")]
    return places.finding(code, "note", op, message, labels=tuple(shown), fold=fold.name)


def available_finding(fold: Fold, site: int, places: Places, others: int = 0) -> Finding:
    more = f" and {others} more like it" if others else ""
    return _finding("fold-available", fold, site, f"applies to {{subject}}{more}: it {fold.summary}", (), places)


def applied_finding(fold: Fold, site: int, proof: Evidence, places: Places) -> Finding:
    return _finding("fold-applied", fold, site, f"is proven for {{subject}}: it {fold.summary}", proof, places)


def costly_finding(fold: Fold, site: int, places: Places) -> Finding:
    outcome = "is applied to {subject} because `--only` names it, although the result costs more"
    return _finding("fold-costs-more", fold, site, outcome, (), places)


def refused_finding(fold: Fold, site: int, reasons: Evidence, places: Places, remark: Remark | None = None) -> Finding:
    whys = list(dict.fromkeys(why for why, _ in reasons))
    only_costs = all(why in NO_GAIN_WORDING or why in fold.no_gain for why in whys)
    ground = "as it would not pay" if only_costs else "as it is not proven safe"
    return _finding(
        "fold-refused", fold, site, f"is refused for {{subject}}, {ground}: {', '.join(whys)}", reasons, places, remark
    )
