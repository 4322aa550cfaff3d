"""The unknown operations that matter most, as the rule file that would teach them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from whycopy.base import wording
from whycopy.base.findings import FileReport
from whycopy.datalog.rules import VERSION
from whycopy.diagnosis.unknown import IREE_ADVICE, suggested_rule
from whycopy.reports.terminal import printable

_MOST_LISTED = 8


def unknown_op_lines(reports: Sequence[FileReport]) -> Iterator[str]:
    """Those at which the most operands are out of place come first, then the commonest."""
    if any(finding.help == IREE_ADVICE for report in reports for finding in report.findings):
        yield ""
        yield "Some of the unknown ops are IREE's. To predict IREE's own bufferization of them, pass --model iree."
    times: Counter[str] = Counter()
    rules: dict[str, str] = {}
    for finding in (finding for report in reports for finding in report.findings if finding.code == "unknown-op"):
        if rule := suggested_rule(finding):
            times[finding.op] += 1
            rules.setdefault(finding.op, rule)
    if not rules:
        return
    refused: Counter[str] = Counter()
    for op in (op for report in reports for op in report.operations if op.name in rules):
        refused[op.name] += op.in_place.count(False)
    ranked = sorted(rules, key=lambda name: (-refused[name], -times[name], name))
    width = max(len(rules[name]) for name in ranked[:_MOST_LISTED])
    yield ""
    yield "whycopy does not know these ops. Correct its guesses below, save them in a file, and pass --rules FILE:"
    yield f"    vocabulary({VERSION})."
    for name in ranked[:_MOST_LISTED]:
        remark = f"{wording.counted(times[name], 'time')}, {wording.counted(refused[name], 'operand')} out of place"
        yield printable(f"    {rules[name]:<{width}}  // {remark}")
    if len(ranked) > _MOST_LISTED:
        yield f"    // and {len(ranked) - _MOST_LISTED:,} more"
    yield "Their operands are guessed from the text, unless you print them with `--mlir-print-op-generic`."
    yield ""
