"""`unsafe-in-place` for the writes that lose their copy if the compiler takes a region for a graph."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from whycopy.base.findings import Finding
from whycopy.base.options import Model
from whycopy.facts.places import Places
from whycopy.frontend.ir import Block, Operation
from whycopy.oneshot.decisions import Decisions, decide

RELATIONS = ["possible_graph_block"]


def graph_findings(decisions: Decisions, places: Places, refusals: dict[int, Finding]) -> Iterator[tuple[int, Finding]]:
    """Each with the id of its write. `refusals` has the finding of each out-of-place operand."""
    program, graphs = decisions.program, {row.block for row in decisions.tables.possible_graph_block}
    if not graphs or decisions.solver.options.model == Model.PRECISE:
        return
    owners: dict[Block, Operation] = {}
    for block in program.blocks:
        if (op := block.region.op) and (block.id in graphs or op.block in owners):
            owners[block] = op if block.id in graphs else owners[op.block]
    # Where nothing is copied even now, the graph changes nothing.
    inside = {
        use: conflict.write
        for use, conflict in decisions.replay.out_of_place.items()
        if conflict.hazard and refusals[use].cost and program.use(conflict.write).op.block in owners
    }
    if not inside:
        return
    as_graphs = decide(decisions.solver.assuming(foreign_dialects_unregistered=[()])).replay.out_of_place
    still_copied = {*as_graphs, *(conflict.write for conflict in as_graphs.values())}
    for use, write in inside.items():
        if use in still_copied or write in still_copied:
            continue
        owner = owners[program.use(write).op.block]
        message = (
            f"a compiler that does not know `{owner.name}` writes in place here, which may change the result, "
            "as it takes that operation's region for a graph"
        )
        yield (
            write,
            replace(
                refusals[use],
                code="unsafe-in-place",
                severity="note",
                message=message,
                labels=(*refusals[use].labels, places.label("op", owner, "in a graph, no read follows a write")),
                notes=("a compiler that has the dialect sees the conflict, and copies",),
                help=f"register the dialect of `{owner.name}` in the tool that bufferizes, or lower it first",
                cost=None,
            ),
        )
