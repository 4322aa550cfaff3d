"""Findings for computations on elements that nothing has written."""

from __future__ import annotations

from collections.abc import Iterator

from whycopy.base.findings import Cause, Finding
from whycopy.facts.places import Places, describe
from whycopy.oneshot.decisions import Decisions

TRIGGER = "may_read_undefined"
"""What `undefined_reads` needs from the run of the rules that made the decisions."""


def undefined_reads(decisions: Decisions, places: Places) -> Iterator[tuple[int, Finding]]:
    """One for each operation, with the id of the first such operand."""
    if not decisions.tables.may_read_undefined:
        return
    program, tables, seen = decisions.program, decisions.solve(["undefined_read", "outs_operand"]), set()
    destinations = {row.use for row in tables.outs_operand}
    for row in tables.undefined_read:
        use, empty = program.use(row.use), program.value(row.empty)
        if use.op in seen:
            continue
        seen.add(use.op)
        verb = "accumulates into" if use.id in destinations else "reads"
        state = "some of whose elements nothing has written" if row.is_partial else "which nothing has written"
        if use.op.name == "tensor.extract":
            verb, state = "reads from", "at an element that nothing has written"
        help = f"give `{empty.name}` its first contents, for example with `linalg.fill`, and use that result here"
        finding = places.finding(
            "undefined-read",
            "warning",
            use.op,
            f"`{use.op.name}` {verb} `{use.name}`, {state}, so its result is undefined",
            labels=(
                places.label("read", use, "its elements are read here"),
                places.label("definition", empty, "this has a shape but no contents"),
            ),
            cause=Cause(empty.name, places.span(empty), describe(empty)),
            help=help,
        )
        yield use.id, finding
