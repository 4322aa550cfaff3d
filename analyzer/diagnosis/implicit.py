"""Findings for copies that bufferization inserts although the operand is in place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from whycopy.base.findings import Cause, Cost, Finding, Label
from whycopy.datalog.tables import Tables
from whycopy.diagnosis import advice
from whycopy.diagnosis.prices import Costs, amount, price
from whycopy.facts.places import Places, describe
from whycopy.frontend.ir import Operation, Use, Value

RELATIONS = [
    "inserted_copy",
    "copied_from",
    "allocated_result",
    "first_value_in_buffer",
    "overwrites_destination",
    "copied_for_layout",
    "yield_not_equivalent",
]

_MOST_PARTS = 4


class ImplicitCopies:
    def __init__(self, tables: Tables, places: Places, costs: Costs, conflicts: dict[int, Finding]) -> None:
        """`conflicts` has the finding of each out-of-place operand."""
        self._tables, self._places, self._costs = tables, places, costs
        self._program = program = places.program
        self._starts = {row.use: program.value(row.first) for row in tables.copied_from}
        self._builders = {row.op for row in tables.allocated_result}
        self._whole = {row.op for row in tables.overwrites_destination}
        self._layout_reasons = {row.use: row.why for row in tables.copied_for_layout}
        self._displaced = {
            row.value: conflicts[row.site] for row in tables.first_value_in_buffer if row.site in conflicts
        }
        self._other_buffers = {row.yield_ for row in tables.yield_not_equivalent}
        self._charged: set[Value] = set()

    def findings(self) -> Iterator[tuple[int, Finding]]:
        """One for each operation, with the id of the first operand that it copies."""
        copied: dict[Operation, list[Use]] = defaultdict(list)
        for row in self._tables.inserted_copy:
            use = self._program.use(row.use)
            if row.why == "layout":
                yield use.id, self._relayout(use)
            elif row.why == "yield" and use.id not in self._other_buffers and use.op.name == "scf.yield":
                yield use.id, self._tied_yield(use)
            elif row.why == "implicit":
                copied[use.op].append(use)
        for op, uses in copied.items():
            if op.id in self._builders:
                yield uses[0].id, self._into_result(op, uses)
            else:
                yield uses[0].id, self._insertion(uses[0]) if len(op.operands) > 1 else self._into_global(uses[0])

    def _finding(
        self, op: Operation, message: str, labels: list[Label], cost: Cost, cause: Cause, help: str
    ) -> Finding:
        return self._places.finding(
            "implicit-copy", "warning", op, message, labels=tuple(labels), cost=cost, cause=cause, help=help
        )

    def _cause(self, value: Value) -> Cause:
        return Cause(value.name, self._places.span(value), describe(value))

    def _insertion(self, source: Use) -> Finding:
        op, places, destination = source.op, self._places, source.op.operands[1]
        start = self._starts.get(source.id, source.value)
        maker = start.producer
        cost = self._costs.of_buffer(source.value, op, allocations=0, copies=1)
        cause, notes = self._cause(start), []
        remedy = advice.for_insertion(
            source, destination, whole=op.id in self._whole, from_empty=bool(maker and maker.name == "tensor.empty")
        )
        if conflict := self._displaced.get(start.id):
            because = f"`{start.name}` is out of place on line {places.line(start)} ({conflict.code})"
            start_text, cause = "this is given a buffer of its own", conflict.cause or cause
            notes.append(f"the conflict behind it: {conflict.message}")
            remedy = conflict.help if conflict.cost and conflict.cost.copies else remedy
        elif maker and maker.id in self._builders:
            because, start_text = f"`{source.name}` is computed in a buffer of its own", "that buffer is allocated here"
            # `concat`, `pad` and a copying `alloc_tensor` have findings of their own, which count the buffer.
            if start not in self._charged and not any(use.id in self._starts for use in maker.operands):
                self._charged.add(start)
                scratch = self._costs.of_buffer(start, maker, allocations=1, copies=1)
                if (scratch.bytes, scratch.loops) == (cost.bytes, cost.loops):
                    cost = replace(cost, allocations=1)
        else:
            because, start_text = f"`{source.name}` is not computed where it is inserted", "it is in this buffer"
            if start is source.value:
                remedy = f"the copy is needed unless whatever makes `{source.name}` writes it straight to its place"
        labels = [
            places.label("operand", source, "copied from here"),
            places.label("write", destination, "into this" if op.id in self._whole else "into a slice of this"),
            places.label("source", start, start_text),
        ]
        message = f"`{op.name}` needs {price(cost)} because {because}"
        return replace(self._finding(op, message, labels, cost, cause, remedy), notes=tuple(notes))

    def _into_result(self, op: Operation, parts: list[Use]) -> Finding:
        result = op.results[0]
        cost = self._costs.of_buffer(result, op, allocations=1, copies=len(parts))
        cost = self._costs.sizes.with_parts(cost, [use.value for use in parts], op)
        what = f"`{parts[0].name}`" if len(parts) == 1 else f"its {len(parts):,} operands"
        size = amount(cost.part_bytes, cost.part_total_bytes, cost.part_formula)
        labels = [self._places.label("operand", use, "copied from here") for use in parts[:_MOST_PARTS]]
        labels.append(self._places.label("write", result, "into this new buffer"))
        remedy = {"tensor.concat": advice.CONCAT, "tensor.pad": advice.PAD}.get(
            op.name, f"use `{parts[0].name}` itself: One-Shot adds a copy where one is needed"
        )
        if op.name == "tensor.concat" and describe(parts[0].value) == "a function argument":
            remedy = advice.for_growing_argument(parts[0])
        message = f"`{op.name}` always copies {what}{size and f' ({size})'} into a new buffer"
        finding = self._finding(op, message, labels, cost, self._cause(result), remedy)
        if op.name == "tensor.pad" and "nofold" in op.attributes:
            return replace(finding, severity="note", notes=("`nofold` asks for this copy",), help="")
        return finding

    def _tied_yield(self, use: Use) -> Finding:
        cost = self._costs.of_buffer(use.value, use.op, allocations=1, copies=1)
        labels = [self._places.label("yield", use, "copied on each iteration")]
        message = f"this yield needs {price(cost)} because `{use.name}` may alias a tensor other than its own iter_arg"
        remedy = "do not let a select, a branch or a call in the loop choose between this iter_arg and another tensor"
        return self._finding(use.op, message, labels, cost, self._cause(use.value), remedy)

    def _into_global(self, use: Use) -> Finding:
        cost = self._costs.of_buffer(use.value, use.op, allocations=0, copies=1)
        labels = [self._places.label("operand", use, "copied into the global's buffer")]
        message = f"`{use.op.name}` needs {price(cost)} because a global has a buffer of its own"
        remedy = "pass the state in and out of the function as a tensor, which can be updated in place"
        return self._finding(use.op, message, labels, cost, self._cause(use.value), remedy)

    def _relayout(self, use: Use) -> Finding:
        op = use.op
        cost = self._costs.of_buffer(use.value, op, allocations=1, copies=1)
        why, into = self._layout_reasons[use.id], "a contiguous buffer"
        if why == "memory-space":
            because, into = f"`{use.name}` is in another memory space", "a buffer in the other memory space"
            remedy = "allocate it in that memory space, with `bufferization.alloc_tensor() {memory_space = ...}`"
        elif op.name in ("func.call", "func.return"):
            because = f"`{use.name}` does not have the offset and strides that the function's type states"
            remedy = advice.DYNAMIC_BOUNDARIES
        elif why == "argument-layout":
            because = f"`{use.name}` has the dynamic strides of a function argument"
            remedy = advice.IDENTITY_ARGUMENTS
        else:
            because = f"`{use.name}` is not known to be contiguous"
            remedy = "reshape the whole tensor and then slice it, or let the consumer take the shape as it is"
        if op.name.startswith("bufferization.") and why != "memory-space":
            because = because if why == "argument-layout" else f"`{use.name}` may not have this memref's layout"
            remedy = "give the memref type a dynamic layout, such as `strided<[?], offset: ?>`"
        labels = [self._places.label("operand", use, f"copied into {into}")]
        message = f"`{op.name}` needs {price(cost)} because {because}"
        return self._finding(op, message, labels, cost, self._cause(use.value), remedy)


def identical_view_findings(tables: Tables, places: Places, operations: list[Operation]) -> Iterator[Finding]:
    """For `explain` at a line. These copies cost nothing in the end, so `analyze` only counts them."""
    harmless = {row.use for row in tables.inserted_copy if row.why == "identical-views"}
    for use in (use for op in operations for use in op.operands if use.id in harmless):
        yield places.finding(
            "implicit-copy",
            "note",
            use.op,
            f"`{use.op.name}` becomes a copy between identical views",
            notes=("`--canonicalize --cse --canonicalize` removes it after bufferization",),
            labels=(places.label("operand", use, "this already is where it is inserted"),),
        )
