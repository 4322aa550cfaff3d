"""Totals over findings, in one sentence."""

from collections import Counter
from collections.abc import Sequence

from whycopy import wording
from whycopy.findings import FileReport, Finding


def totals(findings: Sequence[Finding]) -> str:
    costs = [finding.cost for finding in findings if finding.cost]
    if not costs:
        return "nothing is allocated or copied"

    def amount(number: int, noun: str, plural: str, byte_count: int, inexact: bool) -> str:
        if not byte_count:
            return wording.counted(number, noun, plural)
        return f"{wording.counted(number, noun, plural)} ({'at least ' * inexact}{wording.size(byte_count)})"

    vague = [cost for cost in costs if cost.bytes is None or cost.runs is None]
    copies = amount(
        sum(cost.copies for cost in costs),
        "copy",
        "copies",
        sum(cost.copied_bytes for cost in costs),
        any(cost.copies for cost in vague),
    )
    allocations = amount(
        sum(cost.allocations for cost in costs),
        "allocation",
        "",
        sum(cost.allocated_bytes for cost in costs),
        bool(vague),
    )
    return f"{copies}, {allocations}"


def summary(reports: Sequence[FileReport]) -> str:
    bits = Counter(bit for report in reports for op in report.operations for bit in op.in_place)
    findings = [finding for report in reports for finding in report.findings]
    operands = wording.counted(bits[True] + bits[False], "tensor operand")
    text = (
        f"{bits[False]:,} of {operands} out of place: {totals(findings)}"
        if bits[False]
        else f"{operands}, all in place"
    )
    extras = {
        "error": sum(finding.severity == "error" for finding in findings),
        "unknown op": sum(finding.code == "unknown-op" for finding in findings),
        "available fold": sum(finding.code == "fold-available" for finding in findings),
    }
    return "; ".join([text, *(wording.counted(number, noun) for noun, number in extras.items() if number)])
