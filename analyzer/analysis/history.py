"""Which pass of a compiler's log brought each copy."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

from whycopy.analysis.analyze import Analysis, parse_into
from whycopy.analysis.snapshots import Dump, Snapshot, Step, read_dumps, steps
from whycopy.base import wording
from whycopy.base.findings import FileReport, Finding, Problem, Span
from whycopy.base.options import Options
from whycopy.frontend.ir import Chunk, Operation
from whycopy.frontend.source import InputError, Source
from whycopy.reports.comparison.changes import Comparison, PassChange, Totals, Version, changes
from whycopy.reports.matching import Matching, Record, match, weight

_BUFFERIZES = re.compile(r"(?:one-?shot|comprehensive|iree.*)-?bufferize", re.IGNORECASE)


@dataclass
class History:
    """A place in the log has an empty path, and one in the input file a negative line."""

    comparison: Comparison
    problems: list[Problem] = field(default_factory=list)


def history(log: Source, input_text: str | None, options: Options) -> History:
    """Raises InputError if `log` is no log. `input_text` is the program that the compiler was given."""
    dumps = list(read_dumps(log))
    if not dumps:
        advice = "`--mlir-print-ir-after-all 2> FILE` writes one, and two files are compared with each other"
        raise InputError(log, 0, f"this is no compiler's log, as it has no `// -----// IR Dump` with IR; {advice}")
    tracer = _Tracer(replace(options, split_input_file=True), dumps[0], has_input=input_text is not None)
    if input_text is not None:
        tracer.see(Snapshot(input_text, range(-1, -input_text.count("\n") - 2, -1), is_whole=True), None)
    for step in steps(_on_tensors(dumps)):
        tracer.see(tracer.snapshot.updated(step.dumps, tracer.chunks), step)
    return History(replace(tracer.comparison(), dumps=len(dumps)), tracer.problems)


def _on_tensors(dumps: Sequence[Dump]) -> list[Dump]:
    """Bufferization turns the predicted copies into real ones, so a function's history ends just before it."""
    kept, done, latest = [], set[str](), dict[tuple[str, str], Dump]()
    for dump in dumps:
        bufferizes = _BUFFERIZES.search(dump.pass_name)
        if bufferizes and dump.is_after:
            done |= dump.functions
        elif not done or not (dump.functions & done or "tensor<" not in dump.text):
            previous = latest.get((dump.op, dump.symbol))
            # A dump from before a pass announces it, even where nothing has changed.
            if not (dump.is_after and previous and previous.is_after and previous.text == dump.text):
                kept.append(dump)
            latest = {} if dump.is_whole else {key: each for key, each in latest.items() if not each.is_whole}
            latest[dump.op, dump.symbol] = dump
            done |= dump.functions if bufferizes else set()
    return kept


class _Tracer:
    def __init__(self, options: Options, first: Dump, *, has_input: bool) -> None:
        self._options = options
        self.snapshot, self.chunks = Snapshot(), list[Chunk]()
        self.problems: list[Problem] = []
        self._first, self._version = Version(""), Version("")
        name = first.pass_name if first.is_after and not has_input else ""
        self._start = PassChange(name, first.title_line, "", Totals(), Totals(), [])
        self._passes: list[PassChange] = []
        self._bringers: list[PassChange] = []
        """For each finding of the latest version."""
        self._op_counts: Counter[str] = Counter()

    def see(self, snapshot: Snapshot, step: Step | None) -> None:
        """A snapshot that does not parse is reported and passed over."""
        was_whole = self.snapshot.is_whole
        if snapshot.text == self.snapshot.text:
            self.snapshot = snapshot
            return
        source, report = Source("", snapshot.text), FileReport(path="")
        chunks = parse_into(source, report, self._options)
        if report.problems:
            self.problems += [replace(each, line=snapshot.lines[each.line - 1]) for each in report.problems]
            return
        analysis = Analysis(chunks, self._options)
        analysis.add_to({source: report})
        version = Version.of(source, report)
        version.findings = [
            replace(each, span=each.span._replace(line=snapshot.lines[each.line - 1])) for each in version.findings
        ]
        if not was_whole:
            self._adopt(version)
        producers = {
            analysis.places.span(op.results[0]): _kind(op)
            for op in analysis.program.operations
            if op.results and op.results[0].type.kind == "tensor"
        }
        if step:
            self._attribute(version, step, producers)
        self.snapshot, self.chunks, self._version = snapshot, chunks, version
        self._op_counts = Counter(producers.values())

    def _adopt(self, version: Version) -> None:
        """A function that the log shows for the first time was like that from the start, for all that is known."""
        names = version.functions.keys() - self._version.functions.keys()
        self._first = _with_functions(self._first, version, names)
        grown = _with_functions(self._version, version, names)
        self._bringers += [self._start] * (len(grown.findings) - len(self._version.findings))
        self._version = grown

    def _attribute(self, version: Version, step: Step, producers: dict[Span, str]) -> None:
        old = self._version
        matching = _through_rewrites(old, version)
        heirs = matching.kept | {
            later: earlier
            for later, earlier in matching.worsened.items()
            if not _is_new_harm(old, old.findings[earlier], version, version.findings[later])
        }
        brought = [each for at, each in enumerate(version.findings) if at not in heirs]
        deed, functions = _deed(brought, producers, self._op_counts), changes(old, version, matching)
        change = PassChange(step.name, step.dumps[0].title_line, deed, old.totals, version.totals, functions)
        self._bringers = [self._bringers[heirs[at]] if at in heirs else change for at in range(len(version.findings))]
        if brought or any(each.before != each.after for each in functions):
            self._passes.append(change)

    def comparison(self) -> Comparison:
        first, last = self._first, self._version
        for bringer, finding in zip(self._bringers, last.findings, strict=True):
            bringer.lasting += Totals.of_findings([finding])
        self._start.after = first.totals
        return Comparison(first.totals, last.totals, changes(first, last), self._passes, self._start)


def _with_functions(version: Version, other: Version, names: set[str]) -> Version:
    taken = [at for at, each in enumerate(other.findings) if each.function in names]
    findings = [*version.findings, *(other.findings[at] for at in taken)]
    records = [*version.records, *(other.records[at] for at in taken)]
    functions = version.functions | {name: totals for name, totals in other.functions.items() if name in names}
    return Version("", findings, records, functions=functions)


def _through_rewrites(old: Version, new: Version) -> Matching:
    """Inlining or reshaping an operation makes one finding go and another come, but brings no new copy."""
    kept, worsened, came, went = match(old.records, new.records)
    likenesses: list[Callable[[Record], Hashable]] = [
        lambda each: (each.identity.function, each.identity.type),
        lambda each: (each.identity.function, each.weight),
        lambda each: each.identity.type,
        lambda each: each.identity.function,
    ]
    for likeness in likenesses:
        offers = defaultdict(list)
        for earlier in reversed(went):
            gone = old.records[earlier]
            offers[gone.identity.code, gone.identity.copies, likeness(gone)].append(earlier)
        for later in came:
            come = new.records[later]
            if alike := offers[come.identity.code, come.identity.copies, likeness(come)]:
                earlier = alike.pop()
                is_worse = weight(new.findings[later]).exceeds(weight(old.findings[earlier]))
                (worsened if is_worse else kept)[later] = earlier
        came = [later for later in came if later not in kept and later not in worsened]
        went = sorted(earlier for alike in offers.values() for earlier in alike)
    return Matching(kept, worsened, came, went)


def _is_new_harm(before: Version, old: Finding, after: Version, new: Finding) -> bool:
    """Tiling makes a copy run more often on less, and so does not become the pass that brought it."""
    change = Totals.of_findings([new]) - Totals.of_findings([old])
    in_function = after.functions.get(new.function, Totals()) - before.functions.get(new.function, Totals())
    return max(change.errors, change.copies, min(change.copied_bytes, in_function.copied_bytes)) > 0


def _kind(op: Operation) -> str:
    """In the words of a message. A `linalg.generic` without a tensor input is a fill too."""
    has_one_tensor = sum(use.value.type.kind == "tensor" for use in op.operands) == 1
    return "fill" if op.name in ("linalg.fill", "linalg.generic") and has_one_tensor else f"`{op.name}` op"


def _deed(brought: Sequence[Finding], producers: dict[Span, str], before: Counter[str]) -> str:
    """What happened to the kind of operation that causes the most new copies."""
    by_kind = defaultdict(list)
    for finding in brought:
        if finding.cause and finding.cause.span in producers:
            by_kind[producers[finding.cause.span]].append(finding)
    if not by_kind:
        return ""
    kind, findings = max(by_kind.items(), key=lambda entry: Totals.of_findings(entry[1]).copies)
    now = Counter(producers.values())[kind]
    if now > before[kind]:
        return f"added {wording.counted(now - before[kind], kind)}"
    is_merged = now < before[kind] and any(each.code == "read-after-write" for each in findings)
    return f"merged {wording.counted(before[kind], kind)} into {now:,}" * is_merged
