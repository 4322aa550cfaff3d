"""Findings for what the pass cannot turn into memrefs: `not-bufferizable`."""

from __future__ import annotations

from collections.abc import Iterator

from whycopy.base.findings import Cause, Finding
from whycopy.datalog.tables import Tables
from whycopy.diagnosis import advice
from whycopy.facts.places import Places, holder
from whycopy.frontend.ir import Use, Value
from whycopy.oneshot.decisions import Decisions

RELATIONS = ["not_bufferizable"]
TRIGGER = "not_bufferizable"
"""What `may_fail` needs from the run of the rules that made the decisions."""

# For each reason: why the pass fails, and the remedy.
_WORDING = {
    "no-model": ("`{op}` has no bufferization model", ""),
    "several-yields": ("`{op}` has several yields", "branch to one block that yields"),
    "masked-write": (
        "`{name}` is out of place, and a copy cannot be made inside a `vector.mask`",
        "copy `{name}` before the mask with `bufferization.alloc_tensor() copy(...)`, "
        "or run `--lower-vector-mask` before bufferizing",
    ),
    "unranked-copy": (
        "`{name}` would have to be copied, and it has no rank",
        "cast it to a ranked tensor, or let One-Shot analyze this function",
    ),
    "select-by-tensor": (
        "the condition `{name}` of this select is a tensor",
        "run `--convert-elementwise-to-linalg` before bufferizing",
    ),
    "sparse": (
        "only the sparsifier can bufferize `{op}`",
        "run `--sparsification-and-bufferization` or the `--sparsifier` pipeline instead of this pass",
    ),
    "filtered-types": (
        "`dialect-filter` hides from it which layout the source of `{op}` has, so it makes a view of the wrong type",
        "add `bufferization` to `dialect-filter`",
    ),
    "filtered-insertion": (
        "it bufferizes the `scf.forall` around this `{op}`, which `dialect-filter` hides",
        "add `tensor` to `dialect-filter`",
    ),
    "global-without-value": (
        "this `{op}` has no initial value",
        "give it one, as in `@name(dense<0.0> : TYPE) : TYPE`",
    ),
    "function-value": (
        "it changes the type of a function with tensors, but not that of this reference to it",
        "call the function directly; `--canonicalize` does that where the callee is a constant",
    ),
    "repeated-edge": (
        "this branch has two edges to one block, and it takes the buffer types from the first alone",
        "run `--canonicalize` before bufferizing, or send one edge through a block of its own",
    ),
    "no-incoming-type": (
        "it cannot infer the buffer type of the block argument `{name}`",
        "run `--canonicalize`, which removes unreachable blocks and arguments that are only passed on, "
        "or `--lift-cf-to-scf` before bufferizing",
    ),
    "no-memory-space": (
        "it cannot infer the memory space of `{name}`",
        "make the tensor with `bufferization.alloc_tensor() {{memory_space = ...}}`, or drop `must-infer-memory-space`",
    ),
    "default-space-only": (
        "`{op}` can allocate only in the default memory space",
        "write into a `bufferization.alloc_tensor` with a linalg operation instead",
    ),
    "different-memory-spaces": (
        "`{name}` may be a buffer in either of two memory spaces",
        "copy one of them with `bufferization.alloc_tensor() copy(...) {{memory_space = ...}}`",
    ),
    "cannot-allocate": (
        "`{name}` has to be copied into a memref type with a dynamic offset or stride, which cannot be allocated",
        "give that memref the memory space and strides that the buffer has, or the identity layout; for a function's "
        "types, use `function-boundary-type-conversion=identity-layout-map`",
    ),
}


def may_fail(decisions: Decisions) -> bool:
    """Whether `RELATIONS` can have rows although all operands are in place."""
    return bool(decisions.tables.not_bufferizable or decisions.facts["buffer_type_failure"])


def failure_findings(tables: Tables, places: Places) -> Iterator[tuple[int, Finding]]:
    first_of_kind: dict[tuple[int, str, str], Cause] = {}
    for row in tables.not_bufferizable:
        subject = places.program.entity(row.subject)
        op = holder(subject)
        assert op is not None
        name = subject.name if isinstance(subject, Use | Value) else ""
        because, remedy = (text.format(op=op.name, name=name) for text in _WORDING[row.why])
        notes: tuple[str, ...] = ()
        if row.why == "no-model":
            remedy = advice.for_unknown_op(op.name)
            notes = ('it reports "op was not bufferized"; with `allow-unknown-ops` it leaves the operation as it is',)
        kind = id(places.source(op)), op.name, row.why
        cause = first_of_kind.setdefault(kind, Cause(op.name, places.span(op), "an operation"))
        label = places.label("operand" if isinstance(subject, Use) else "op", subject, "cannot be bufferized")
        message = f"the pass fails because {because}"
        details = {"labels": (label,), "cause": cause, "notes": notes, "help": remedy}
        yield subject.id, places.finding("not-bufferizable", "error", op, message, **details)
