"""What came and went between two versions of a file, by function and cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Literal, NamedTuple

from whycopy.base.causes import by_cause
from whycopy.base.findings import FileReport, Finding, Footprint
from whycopy.frontend.source import Source
from whycopy.reports.matching import Matching, Record, match, record

Kind = Literal["came", "worsened", "went", "improved"]


@dataclass(frozen=True)
class Totals:
    """Bytes are for one call of each function. In a sum, the peak is the highest."""

    errors: int = 0
    copies: int = 0
    copied_bytes: int = 0
    allocations: int = 0
    allocated_bytes: int = 0
    peak_bytes: int = 0

    def __add__(self, other: Totals) -> Totals:
        summed = Totals(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))
        return replace(summed, peak_bytes=max(self.peak_bytes, other.peak_bytes))

    def __sub__(self, other: Totals) -> Totals:
        return Totals(*(mine - theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    @staticmethod
    def of_findings(findings: Iterable[Finding]) -> Totals:
        listed = list(findings)
        costs = [each.cost for each in listed if each.cost]
        return Totals(
            errors=sum(each.severity == "error" for each in listed),
            copies=sum(cost.copies for cost in costs),
            copied_bytes=sum(cost.copied_bytes for cost in costs),
            allocations=sum(cost.allocations for cost in costs),
            allocated_bytes=sum(cost.allocated_bytes for cost in costs),
        )

    @staticmethod
    def of_function(each: Footprint) -> Totals:
        return Totals(0, each.copies, each.copied_bytes, each.allocations, each.allocated_bytes, each.peak_bytes)


@dataclass(frozen=True)
class CauseChange:
    """The findings of one function that have one cause and changed in one way."""

    kind: Kind
    code: str
    severity: str
    path: str
    line: int
    """Of the first finding: in the earlier version if it went, and otherwise in the later."""
    description: str
    findings: int
    change: Totals


@dataclass(frozen=True)
class FunctionChange:
    path: str
    function: str
    before: Totals
    after: Totals
    worse: bool
    causes: list[CauseChange]


@dataclass
class Version:
    """All that is compared of a file. Functions of one name count as one."""

    path: str
    findings: list[Finding] = field(default_factory=list)
    """Without the notes that cost nothing."""
    records: list[Record] = field(default_factory=list)
    allowed: range = range(0)
    """The positions of the findings that a comment allows."""
    functions: dict[str, Totals] = field(default_factory=dict)

    @staticmethod
    def of(source: Source, report: FileReport) -> Version:
        own, allowed = (
            [each for each in found if each.cost or each.severity != "note"]
            for found in (report.findings, report.allowed)
        )
        functions: dict[str, Totals] = defaultdict(Totals)
        for function in report.functions:
            functions[function.function] += Totals.of_function(function)
        for finding in own:
            functions[finding.function] += Totals(errors=finding.severity == "error")
        findings = [*own, *allowed]
        records = [record(source, each) for each in findings]
        return Version(source.path, findings, records, range(len(own), len(findings)), dict(functions))

    @property
    def totals(self) -> Totals:
        return sum(self.functions.values(), Totals())


class _Changed(NamedTuple):
    kind: Kind
    finding: Finding
    change: Totals


def changes(before: Version, after: Version, matching: Matching | None = None) -> list[FunctionChange]:
    """The functions in which something changed."""
    changed: dict[str, list[_Changed]] = defaultdict(list)
    for each in _changed_findings(before, after, matching or match(before.records, after.records)):
        changed[each.finding.function].append(each)
    excused = _allowed_costs(before), _allowed_costs(after)
    found = []
    for name in dict.fromkeys([*after.functions, *before.functions, *changed]):
        old, new = (version.functions.get(name, Totals()) for version in (before, after))
        if old != new or changed[name]:
            allowed = excused[1][name] - excused[0][name]
            rise = new - old - replace(allowed, peak_bytes=max(allowed.allocated_bytes, 0))
            worse = max(astuple(rise)) > 0 or any(map(_is_bad_in_itself, changed[name]))
            causes = list(_by_cause(changed[name], before.path, after.path))
            found.append(FunctionChange(after.path, name, old, new, worse, causes))
    return found


def _changed_findings(before: Version, after: Version, matching: Matching) -> Iterator[_Changed]:
    for later in matching.came:
        if later not in after.allowed:
            yield _Changed("came", after.findings[later], Totals.of_findings([after.findings[later]]))
    for earlier in matching.went:
        if earlier not in before.allowed:
            yield _Changed("went", before.findings[earlier], Totals() - Totals.of_findings([before.findings[earlier]]))
    for later, earlier in sorted((matching.kept | matching.worsened).items()):
        old, new = before.findings[earlier], after.findings[later]
        if later not in after.allowed and before.records[earlier].weight != after.records[later].weight:
            change = Totals.of_findings([new]) - Totals.of_findings([old])
            yield _Changed("worsened" if later in matching.worsened else "improved", new, change)


def _is_bad_in_itself(changed: _Changed) -> bool:
    """A new copy may replace a larger one, so the function's totals judge it, unless its size is dynamic."""
    cost = changed.finding.cost
    is_measured = cost and None not in (cost.bytes, cost.runs) and changed.finding.severity != "error"
    return changed.kind == "worsened" or (
        changed.kind == "came" and not is_measured and changed.finding.severity != "note"
    )


def _allowed_costs(version: Version) -> dict[str, Totals]:
    costs: dict[str, Totals] = defaultdict(Totals)
    for finding in version.findings[version.allowed.start :] if version.allowed else ():
        costs[finding.function] += replace(Totals.of_findings([finding]), errors=0)
    return costs


def _by_cause(changed: Sequence[_Changed], old_path: str, new_path: str) -> Iterator[CauseChange]:
    kinds: tuple[Kind, ...] = ("came", "worsened", "went", "improved")
    for kind in kinds:
        change_of = {id(each.finding): each.change for each in changed if each.kind == kind}
        for group in by_cause([each.finding for each in changed if each.kind == kind]):
            first = group[0]
            cause = first.cause if first.cost and first.severity != "error" else None
            yield CauseChange(
                kind=kind,
                code=first.code,
                severity=first.severity,
                path=old_path if kind == "went" else new_path,
                line=first.line,
                description=f"`{cause.name}`, {cause.description}" if cause else first.message,
                findings=len(group),
                change=sum((change_of[id(each)] for each in group), Totals()),
            )


@dataclass
class PassChange:
    """What one pass of a log did, in all the functions that it ran on."""

    name: str
    """Empty if the log does not say."""
    line: int
    """Of the first dump that shows its result."""
    deed: str
    """What it did to the operations behind the new findings, as a phrase that follows its name."""
    before: Totals
    after: Totals
    functions: list[FunctionChange]
    lasting: Totals = Totals()
    """The costs of the findings that it brought and that are still there at the end."""


@dataclass
class Comparison:
    before: Totals = Totals()
    after: Totals = Totals()
    functions: list[FunctionChange] = field(default_factory=list)
    """From the first version to the last."""
    passes: list[PassChange] = field(default_factory=list)
    """For a log, those that changed a cost or a finding."""
    start: PassChange | None = None
    """For a log, what was there from the start. It has a name if a pass had run before the first dump."""
    dumps: int = 0
    problems: list[str] = field(default_factory=list)
    """What could not be analyzed, and is left out."""

    @property
    def worse(self) -> bool:
        return any(each.worse for each in self.functions)
