"""Totals over findings, in one sentence."""

from collections import Counter
from collections.abc import Sequence

from whycopy import wording
from whycopy.findings import FileReport, Finding, Footprint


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


def before_and_after(before: Sequence[Footprint], after: Sequence[Footprint]) -> str:
    """Three lines that compare allocations, copies and the highest peak of any function."""
    rows = zip(("allocations", "copies", "peak"), _figures(before), _figures(after), strict=True)
    return "\n".join(
        f"{name + ':':<13}{old}, unchanged" if old == new else f"{name + ':':<13}{old} -> {new}"
        for name, old, new in rows
    )


def _figures(functions: Sequence[Footprint]) -> tuple[str, str, str]:
    bound = "" if all(function.exact for function in functions) else "at least "

    def amount(number: int, byte_count: int) -> str:
        return f"{number:,}" + (f" ({bound}{wording.size(byte_count)})" if byte_count else "")

    allocations = sum(each.allocations for each in functions)
    peak = max((each.peak_bytes for each in functions), default=0)
    return (
        amount(allocations, sum(each.allocated_bytes for each in functions)),
        amount(sum(each.copies for each in functions), sum(each.copied_bytes for each in functions)),
        "not static" if bound and allocations and not peak else f"{bound if peak else ''}{wording.size(peak)}",
    )
