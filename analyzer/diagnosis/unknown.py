"""Findings for operations that One-Shot has no model for, or rejects outright."""

from __future__ import annotations

import re
from collections.abc import Iterator

from whycopy.base.findings import Cause, Finding
from whycopy.base.options import Model
from whycopy.facts.destinations import destinations
from whycopy.facts.places import Places
from whycopy.frontend.ir import Operation
from whycopy.oneshot.decisions import Decisions

RELATIONS = ["unknown_op", "rejected", "misfit", "iree_model"]

IREE_ADVICE = "IREE has a model of its own for this op; to predict its bufferization, pass `--model iree`"
_ADVICE = "if it is true of this op, save this line in a file and pass it with `--rules`: "
_MISFITS = {
    "operand": "they say nothing of operand {}, which is a tensor",
    "destination": "no destination operand has the shape of result {}",
    "tie": "they tie result {} to an operand that is not a tensor",
    "result": "they tie an operand to result {}, which is not a tensor",
    "runs": "they must say in one line how its region runs: `op_runs_once`, `op_repeats` or `op_runs_in_parallel`",
    "blocks": "they tie values to its region, which takes a single region of a single block",
    "yield": "result {0} and operand {0} of its yield are not both tensors, or it is a parallel loop that yields one",
    "carried": "the tensor that it carries at position {} lacks an operand, an argument, a yield or a result",
    "memory": "they load from or store to operand {}, which must be no tensor, while the other side must be one",
    "region": "they pass no tensor operand to a tensor argument of region {}",
}
_QUOTABLE = re.compile(r"[A-Za-z0-9_.$-]{1,200}")


def unknown_findings(decisions: Decisions, places: Places) -> Iterator[tuple[int, Finding]]:
    first_of_name: dict[tuple[int, str], Cause] = {}
    misfits = {row.op: _MISFITS[row.why].format(row.index) for row in decisions.tables.misfit}
    is_iree = decisions.solver.options.model == Model.IREE
    of_iree = set() if is_iree else {row.name for row in decisions.tables.iree_model}
    for op_id in (row.op for row in decisions.tables.unknown_op):
        op = decisions.program.operation(op_id)
        cause = first_of_name.setdefault(
            (id(places.source(op)), op.name), Cause(op.name, places.span(op), "an operation")
        )
        notes = ["it is assumed to read and write all its tensor operands, and its results are not writable"]
        if op.form == "guessed":
            notes.append("its syntax is not known either; `--mlir-print-op-generic` output always reads exactly")
        if op_id in misfits:
            notes.insert(0, f"your rules do not fit it: {misfits[op_id]}")
        rule = "" if op_id in misfits else _likely_rule(op)
        help = IREE_ADVICE if op.name in of_iree else rule and _ADVICE + rule
        label = places.label("op", op, "treated conservatively")
        message = f"no bufferization model is known for `{op.name}`"
        details = {"labels": (label,), "cause": cause, "notes": tuple(notes), "help": help}
        yield op_id, places.finding("unknown-op", "note", op, message, **details)
    for op in (decisions.program.operation(row.op) for row in decisions.tables.rejected if row.why != "several-yields"):
        message = "without `restrict`, this tensor may alias any other, so One-Shot rejects the function"
        advice, labels = "add `restrict` if no other tensor is made from the same buffer", (places.label("op", op, ""),)
        yield op.id, places.finding("unavoidable-conflict", "error", op, message, labels=labels, help=advice)


def suggested_rule(finding: Finding) -> str:
    """The line that an `unknown-op` finding advises to write; empty if the vocabulary cannot describe the operation."""
    return finding.help.partition(_ADVICE)[2]


def _likely_rule(op: Operation) -> str:
    ends = {block.operations[-1].name for region in op.regions for block in region.blocks if block.operations}
    if (
        op.name.endswith(".func")
        and (end := op.name.removesuffix("func") + "return") in ends
        and _QUOTABLE.fullmatch(end)
    ):
        return f'op_is_function("{op.name}", "{end}").'
    arguments = (argument for region in op.regions for block in region.blocks for argument in block.arguments)
    if not _QUOTABLE.fullmatch(op.name) or any(argument.type.kind == "tensor" for argument in arguments):
        return ""
    # In generic form only `operandSegmentSizes` hints at `ins` and `outs`; a plain `add` has the same types.
    has_outs = "outs" in op.attributes or "operandSegmentSizes" in op.attributes
    return f'{"destination_passing" if has_outs and destinations(op) else "op_only_reads"}("{op.name}").'
