"""Findings grouped by their root cause, so that one shared tensor is one item however many writers it has."""

from collections.abc import Sequence

from whycopy.base.findings import Finding


def by_cause(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Errors first, then the costliest."""
    groups: dict[object, list[Finding]] = {}
    for position, finding in enumerate(findings):
        groups.setdefault((finding.code, finding.cause.span) if finding.cause else position, []).append(finding)
    return sorted(groups.values(), key=urgency)


def by_kind(groups: Sequence[list[Finding]]) -> list[list[list[Finding]]]:
    """The groups of `by_cause`, with those together that have the same story and the same way out."""
    kinds: dict[object, list[list[Finding]]] = {}
    for group in groups:
        first = group[0]
        kind = first.code, first.severity, first.fold, _story(first)
        kinds.setdefault(kind, []).append(group)
    return sorted(kinds.values(), key=lambda kind: urgency([finding for group in kind for finding in group]))


def _story(finding: Finding) -> str:
    return finding.cause.description if finding.cause else "" if finding.work_bytes else finding.op


def urgency(group: Sequence[Finding]) -> tuple[int, ...]:
    """A key that sorts errors first, and then the costliest."""
    costs = [finding.cost for finding in group if finding.cost]
    return (
        ["error", "warning", "note"].index(group[0].severity),
        -sum(cost.copied_bytes for cost in costs),
        -sum(cost.copies for cost in costs),
        -sum(cost.allocated_bytes for cost in costs),
        -sum(finding.work_bytes for finding in group),
        -len(group),
    )
