"""Totals in words: over files, over one cause, over one function, and before and after folding."""

from collections import Counter
from collections.abc import Iterator, Sequence

from whycopy.base import wording
from whycopy.base.causes import by_cause
from whycopy.base.findings import FileReport, Finding, Footprint
from whycopy.base.paths import quoted

_MOST_CAUSES = 5


def _bytes(byte_count: int, exact: bool, formula: str = "") -> str:
    """`formula` is what dynamic sizes add."""
    if wording.brief(formula):
        return f" ({wording.size(byte_count)} + {formula})" if byte_count else f" ({formula})"
    if not byte_count:
        return " of dynamic size" * bool(formula)
    return f" ({'' if exact else 'at least '}{wording.size(byte_count)})"


def totals(findings: Sequence[Finding]) -> str:
    costs = [finding.cost for finding in findings if finding.cost]
    if not costs:
        return "nothing is allocated or copied"
    parts = []
    if copying := [cost for cost in costs if cost.copies]:
        sizes = [
            (cost.bytes_per_run, cost.runs, (cost.part_formula or cost.formula) * (cost.copies == 1))
            for cost in copying
        ]
        size = _sum(sum(cost.copied_bytes for cost in copying), sizes)
        parts.append(wording.counted(sum(cost.copies for cost in copying), "copy", "copies") + size)
    if allocating := [cost for cost in costs if cost.allocations]:
        sizes = [(cost.bytes, cost.runs, cost.formula) for cost in allocating]
        size = _sum(sum(cost.allocated_bytes for cost in allocating), sizes)
        parts.append(wording.counted(sum(cost.allocations for cost in allocating), "allocation") + size)
    return ", ".join(parts)


def _sum(known: int, sizes: Sequence[tuple[int | None, int | None, str]]) -> str:
    """From the bytes, the runs and the formula of each cost."""
    if all(count is None for count, _, _ in sizes):
        formulas = {wording.brief(formula) for _, _, formula in sizes}
        return f" of {formulas.pop()} each" if len(formulas) == 1 and "" not in formulas else " of dynamic size"
    return _bytes(known, all(None not in size for size in sizes))


def group_headline(group: Sequence[Finding]) -> str:
    """Of several findings with one code and one cause."""
    code, cause = group[0].code, group[0].cause
    assert cause is not None
    if code in ("read-after-write", "not-writable", "parallel-region"):
        what = "operands are out of place because of"
    else:
        what = "implicit copies come from" if code == "implicit-copy" else "findings come from"
    price = f": {totals(group)}" if any(finding.cost for finding in group) else ""
    return f"{len(group):,} {what} `{cause.name}`, {cause.description}{price}"


def cause_lines(reports: Sequence[FileReport]) -> Iterator[str]:
    """The costliest of the causes that have several findings."""
    shared = [
        (report.path, group)
        for report in reports
        for group in by_cause([finding for finding in report.findings if finding.cost])
        if len(group) > 1
    ]
    shared.sort(key=lambda entry: -sum(finding.cost.copied_bytes for finding in entry[1] if finding.cost))
    for path, group in shared[:_MOST_CAUSES]:
        assert group[0].cause is not None
        yield f"{quoted(path)}:{group[0].cause.span.line}: {group_headline(group)}"
    if len(shared) > _MOST_CAUSES:
        yield f"`whycopy explain` shows these causes and {len(shared) - _MOST_CAUSES:,} more"


def combined(functions: Sequence[Footprint]) -> Footprint:
    """The sums, with the highest peak."""
    highest = max(functions, key=lambda each: each.peak_bytes, default=Footprint(function="", line=0))
    vague = [each for each in functions if not each.exact]
    return Footprint(
        function=highest.function,
        line=highest.line,
        allocations=sum(each.allocations for each in functions),
        copies=sum(each.copies for each in functions),
        identical_view_copies=sum(each.identical_view_copies for each in functions),
        allocated_bytes=sum(each.allocated_bytes for each in functions),
        copied_bytes=sum(each.copied_bytes for each in functions),
        peak_bytes=highest.peak_bytes,
        peak_line=highest.peak_line,
        exact=not vague,
        floor_bytes=highest.floor_bytes,
        # The names in a formula mean something only in its own function.
        allocated_formula=vague[0].allocated_formula if len(vague) == 1 else "",
        copied_formula=vague[0].copied_formula if len(vague) == 1 else "",
    )


def _costs_something(function: Footprint) -> bool:
    return bool(function.allocations or function.copies or function.identical_view_copies)


def _inserted(total: Footprint, *, with_peak: bool) -> str:
    text = (
        wording.counted(total.copies, "copy", "copies")
        + _bytes(total.copied_bytes, total.exact, total.copied_formula)
        + f", {wording.counted(total.allocations, 'allocation')}"
        + _bytes(total.allocated_bytes, total.exact, total.allocated_formula)
    )
    if with_peak and total.peak_bytes:
        text += f", peak {wording.size(total.peak_bytes)} at line {total.peak_line}"
    if total.identical_view_copies:
        text += f", and {wording.counted(total.identical_view_copies, 'copy', 'copies')} between identical views"
    return text


def function_lines(reports: Sequence[FileReport]) -> Iterator[str]:
    """One for each function that costs something, unless there is only one, which `summary` covers."""
    costly = [(report.path, each) for report in reports for each in report.functions if _costs_something(each)]
    for path, each in costly if len(costly) > 1 else ():
        yield f"{quoted(path)}:{each.line}: {function_name(each)}: {_inserted(each, with_peak=True)}"


def function_name(function: Footprint) -> str:
    return f"@{function.function}" if function.function else "the code outside functions"


def summary(reports: Sequence[FileReport]) -> str:
    bits = Counter(bit for report in reports for op in report.operations for bit in op.in_place)
    findings = [finding for report in reports for finding in report.findings]
    operands = wording.counted(bits[True] + bits[False], "tensor operand")
    parts = [f"{bits[False]:,} of {operands} out of place" if bits[False] else f"{operands}, all in place"]
    if costly := [each for report in reports for each in report.functions if _costs_something(each)]:
        parts.append(_inserted(combined(costly), with_peak=len(costly) == 1))
    extras = {
        "error": sum(finding.severity == "error" for finding in findings),
        "unknown op": sum(finding.code == "unknown-op" for finding in findings),
        "available fold": sum(finding.code == "fold-available" for finding in findings),
    }
    parts += [wording.counted(number, noun) for noun, number in extras.items() if number]
    if allowed := sum(len(report.allowed) for report in reports):
        parts.append(f"{allowed:,} allowed")
    return "; ".join(parts)


def before_and_after(before: Sequence[Footprint], after: Sequence[Footprint]) -> str:
    """Three lines that compare allocations, copies and the highest peak of any function."""
    rows = zip(("allocations", "copies", "peak"), _figures(combined(before)), _figures(combined(after)), strict=True)
    return "\n".join(
        f"{name + ':':<13}{old}, unchanged" if old == new else f"{name + ':':<13}{old} -> {new}"
        for name, old, new in rows
    )


def _figures(total: Footprint) -> tuple[str, str, str]:
    peak_is_known = total.peak_bytes or total.exact or not total.allocations
    return (
        f"{total.allocations:,}{_bytes(total.allocated_bytes, total.exact)}",
        f"{total.copies:,}{_bytes(total.copied_bytes, total.exact)}",
        wording.size(total.peak_bytes) if peak_is_known else "not static",
    )
