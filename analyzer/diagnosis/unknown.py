"""Findings for operations that One-Shot has no model for, or rejects outright."""

from __future__ import annotations

from collections.abc import Iterator

from whycopy.decisions import Decisions
from whycopy.diagnosis.places import Places
from whycopy.findings import Cause, Finding

RELATIONS = ["unknown_op", "rejected"]

_REJECTIONS = {
    "to-tensor-without-restrict": (
        "unavoidable-conflict",
        "without `restrict`, this tensor may alias any other, so One-Shot rejects the function",
        "add `restrict` if no other tensor is made from the same buffer",
    ),
    "several-yields": (
        "unknown-op",
        "One-Shot has no model for an `scf.execute_region` with several yields, and rejects the function",
        "branch to one block that yields",
    ),
}


def unknown_findings(decisions: Decisions, places: Places) -> Iterator[tuple[int, Finding]]:
    first_of_name: dict[tuple[int, str], Cause] = {}
    for (op_id,) in decisions.tables["unknown_op"]:
        op = decisions.program.operation(op_id)
        cause = first_of_name.setdefault(
            (id(places.source(op)), op.name), Cause(op.name, places.span(op), "an operation")
        )
        notes = ["it is taken to read and write all its tensors, and its own tensors are taken as not writable"]
        if op.form == "guessed":
            notes.append("its syntax is not known either; `--mlir-print-op-generic` output always reads exactly")
        label = places.label("op", op, "treated conservatively")
        message = f"no bufferization model is known for `{op.name}`"
        yield op_id, places.finding("unknown-op", "note", op, message, labels=(label,), cause=cause, notes=tuple(notes))
    for op_id, why in decisions.tables["rejected"]:
        op, (code, message, advice) = decisions.program.operation(op_id), _REJECTIONS[why]
        yield op_id, places.finding(code, "error", op, message, labels=(places.label("op", op, ""),), help=advice)
