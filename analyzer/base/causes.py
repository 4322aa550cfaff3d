"""Findings grouped by their root cause, so that one shared tensor is one item however many writers it has."""

from collections.abc import Sequence

from whycopy.base.findings import Finding


def by_cause(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Errors first, then the costliest."""
    groups: dict[object, list[Finding]] = {}
    for position, finding in enumerate(findings):
        groups.setdefault((finding.code, finding.cause.span) if finding.cause else position, []).append(finding)
    return sorted(groups.values(), key=_urgency)


def _urgency(group: list[Finding]) -> tuple[int, ...]:
    costs = [finding.cost for finding in group if finding.cost]
    return (
        ["error", "warning", "note"].index(group[0].severity),
        -sum(cost.copied_bytes for cost in costs),
        -sum(cost.copies for cost in costs),
        -sum(cost.allocated_bytes for cost in costs),
        -len(group),
    )
