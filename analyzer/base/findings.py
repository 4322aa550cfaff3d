"""What an analysis reports. Plain data, which every format presents."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]

CODES = {
    "read-after-write": "An operand is out of place, because in place a write would spoil a later read.",
    "not-writable": "An operand is out of place, because a write would reach a buffer that may not be written.",
    "parallel-region": "An operand is out of place, because all threads of a loop would write one buffer.",
    "yield-not-equivalent": "A loop yields another buffer than it was given.",
    "unavoidable-conflict": "A write that has to be in place conflicts, so One-Shot rejects the function.",
    "not-bufferizable": "The pass fails, because it cannot turn this into memrefs.",
    "copy-before-write": "An operand is out of place, because an option of the pass skips the analysis.",
    "implicit-copy": "Bufferization copies here although every operand is in place.",
    "misplaced-result": "A result does not lie in the argument that was donated for it.",
    "needless-copy": "The compiler copies or allocates where it provably need not.",
    "unsafe-in-place": "The compiler writes in place although a later read needs the old contents.",
    "broken-promise": "The memory of a `restrict` tensor is also reached another way while the tensor is in use.",
    "undefined-read": "A result depends on elements of a `tensor.empty` that nothing has written.",
    "data-movement": "An operation only moves elements, as a transpose or a broadcast does.",
    "constant-work": "A tensor is computed from constants alone, again on each call.",
    "unknown-op": "An operation on tensors has no bufferization model, and is treated conservatively.",
    "unused-allow": "A `// whycopy: allow` comment accepts no finding.",
    "fold-available": "A fold is legal here.",
}


class Span(NamedTuple):
    """Lines and columns start at 1, columns count bytes, and the end is just past the last character."""

    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True, slots=True)
class Label:
    role: str
    """`definition`, `write`, `read`, `operand`, `loop`, `yield`, `source`, `op` or `evidence`."""
    span: Span
    text: str


@dataclass(frozen=True, slots=True)
class Step:
    """One value on an alias path, or one block on a control-flow path."""

    name: str
    span: Span
    via: str = ""
    """How it is tied to the step before: the operation, or the kind of edge."""
    backwards: bool = False
    """The step before is derived from this one, not the reverse."""


@dataclass(frozen=True, slots=True)
class Loop:
    name: str
    line: int
    trips: int | None


@dataclass(frozen=True, slots=True)
class Cost:
    """What bufferization inserts, each time the place runs."""

    allocations: int
    copies: int
    bytes: int | None
    """The size of one buffer, or its largest if it differs from run to run; None if it is not known."""
    type: str
    loops: tuple[Loop, ...] = ()
    """The enclosing loops, outermost first."""
    runs: int | None = 1
    """How often the place runs in one call of its function; None if that is not static."""
    part_bytes: int | None = None
    """What the copies move together, where each fills only a part of the buffer."""
    total_bytes: int | None = None
    """The sum of the buffer's sizes in one call, where they differ from run to run."""
    part_total_bytes: int | None = None
    formula: str = field(default="", compare=False)
    """The size, where it depends on something that only the run time knows."""
    part_formula: str = field(default="", compare=False)

    @property
    def copies_parts(self) -> bool:
        return self.part_bytes is not None or bool(self.part_formula)

    @property
    def bytes_per_run(self) -> int | None:
        """What the copies move together."""
        return self.part_bytes if self.copies_parts else self.bytes and self.copies * self.bytes

    @property
    def copied_bytes(self) -> int:
        """In one call, counting only what is static: an unknown size as 0, and an unknown number of runs as 1."""
        if self.copies_parts:
            return self._in_one_call(self.part_bytes, self.part_total_bytes)
        return self.copies * self._in_one_call(self.bytes, self.total_bytes)

    @property
    def allocated_bytes(self) -> int:
        return self.allocations * self._in_one_call(self.bytes, self.total_bytes)

    def _in_one_call(self, once: int | None, total: int | None) -> int:
        return (once or 0) * (1 if self.runs is None else self.runs) if total is None else total


@dataclass(frozen=True, slots=True, kw_only=True)
class Buffer:
    """One allocation, from where it is made to its last use."""

    name: str
    """The value that it is made for."""
    op: str
    span: Span
    type: str
    bytes: int | None
    formula: str
    last_line: int
    first: int
    """`first` and `last` count the ids from the function's own, which is a measure of the way through it."""
    last: int
    at_peak: bool = False
    help: str = ""
    """For a buffer at the peak: what it holds there, and what would shrink it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Footprint:
    """What bufferization inserts in one function, callees apart. Counts are of operations, bytes are for one call."""

    function: str
    line: int
    allocations: int = 0
    copies: int = 0
    """Without those between identical views."""
    identical_view_copies: int = 0
    """Copies of a buffer onto itself, which `--cse` and `--canonicalize` remove."""
    allocated_bytes: int = 0
    copied_bytes: int = 0
    peak_bytes: int = 0
    """The most that the function's allocations hold at once, if each is freed after its last use."""
    peak_line: int | None = None
    """None if nothing of a static size is allocated."""
    exact: bool = True
    """If False, the bytes count a dynamic size as 0, or an unknown number of trips as 1."""
    floor_bytes: int = field(default=0, compare=False)
    """An estimate of the lowest peak that the operations allow in their present order."""
    buffers: tuple[Buffer, ...] = field(default=(), compare=False, repr=False)
    allocated_formula: str = field(default="", compare=False)
    """What dynamic sizes add to `allocated_bytes`, if one formula can say it."""
    copied_formula: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Cause:
    """The value or operation that findings are grouped by."""

    name: str
    span: Span
    description: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    code: str
    severity: Severity
    span: Span
    message: str
    op: str
    """The name of the operation at `span`."""
    function: str = ""
    labels: tuple[Label, ...] = ()
    alias_path: tuple[Step, ...] = ()
    control_path: tuple[Step, ...] = ()
    cost: Cost | None = None
    cause: Cause | None = None
    notes: tuple[str, ...] = ()
    help: str = ""
    fold: str = ""
    """The fold that the finding is about."""
    work_bytes: int = 0
    """For `data-movement` and `constant-work`: the bytes that the operations write in one call."""
    origin: str = ""
    """The place in the user's own source that the operation's `loc(...)` names."""
    dump: str = ""
    """In a compiler's log, the title of the dump that holds the finding."""
    in_baseline: bool | None = None
    """None without a baseline."""

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def column(self) -> int:
        return self.span.column


class Decision(NamedTuple):
    """An operation with a tensor operand. `in_place` has an entry for each operand: None where it is no tensor."""

    name: str
    line: int
    column: int
    in_place: tuple[bool | None, ...]


@dataclass(frozen=True, slots=True)
class Problem:
    """Why a file, or one chunk of it, could not be analyzed."""

    line: int
    column: int
    message: str


@dataclass(kw_only=True)
class FileReport:
    path: str
    operations: list[Decision] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    allowed: list[Finding] = field(default_factory=list)
    """Those that a `// whycopy: allow` comment accepts, which are not among `findings`."""
    op_names: list[str] = field(default_factory=list)
    """With rule files: the name of every operation that occurs."""
    functions: list[Footprint] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    timed_out: bool = False

    @property
    def status(self) -> str:
        return "timeout" if self.timed_out else "error" if self.problems else "ok"

    @property
    def message(self) -> str:
        return "\n".join(f"{self.path}:{each.line}:{each.column}: {each.message}" for each in self.problems)
