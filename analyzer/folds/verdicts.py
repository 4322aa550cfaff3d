"""A fold's verdict on one candidate, in words."""

from __future__ import annotations

from collections.abc import Sequence

from whycopy.base.findings import Finding
from whycopy.facts.places import Places, holder
from whycopy.folds.base import Fold
from whycopy.frontend.ir import Use, Value

Evidence = Sequence[tuple[str, int]]
"""Reasons from `proof` or `refused`, each with its witness."""

_MOST_EVIDENCE = 8
_TRIAL_WORDING = {
    "result-is-cheaper": "the analysis of the result shows fewer copied bytes or allocations, and no more of the other",
    "result-is-no-cheaper": "the result would allocate and copy as much as this does",
    "result-costs-more": "the result would allocate or copy more, here or in a caller",
    "result-has-new-error": "One-Shot would find an error in the result that it does not find here",
    "too-many-trials": "it did not pay together with other sites, and there are too many to try each alone",
}


def _finding(code: str, fold: Fold, site: int, outcome: str, evidence: Evidence, places: Places) -> Finding:
    entity = places.program.entity(site)
    op = holder(entity)
    assert op is not None
    subject = f"`{entity.name}` of this `{op.name}`" if isinstance(entity, Value | Use) else f"this `{op.name}`"
    labels = [
        places.label(
            "evidence", places.program.entity(witness), f"{why}: {_TRIAL_WORDING.get(why) or fold.wording[why]}"
        )
        for why, witness in evidence[:_MOST_EVIDENCE]
    ]
    message = f"`{fold.name}` {outcome.format(subject=subject)}"
    shown = labels or [places.label("op", entity, "")]
    return places.finding(code, "note", op, message, labels=tuple(shown), fold=fold.name)


def available_finding(fold: Fold, site: int, places: Places, others: int = 0) -> Finding:
    more = f" and {others} more like it" if others else ""
    return _finding("fold-available", fold, site, f"applies to {{subject}}{more}: it {fold.summary}", (), places)


def applied_finding(fold: Fold, site: int, proof: Evidence, places: Places) -> Finding:
    return _finding("fold-applied", fold, site, f"is proven for {{subject}}: it {fold.summary}", proof, places)


def refused_finding(fold: Fold, site: int, reasons: Evidence, places: Places) -> Finding:
    whys = ", ".join(dict.fromkeys(why for why, _ in reasons))
    return _finding("fold-refused", fold, site, f"is refused for {{subject}}: {whys}", reasons, places)
