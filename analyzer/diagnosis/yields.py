"""Findings for loops that yield another buffer than they were given."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from whycopy.base.findings import Cause, Finding, Label, Step
from whycopy.datalog.tables import Tables
from whycopy.diagnosis.prices import Costs
from whycopy.facts.places import Places, describe
from whycopy.frontend.ir import Use, Value
from whycopy.oneshot.decisions import Decisions

RELATIONS = ["yield_not_equivalent", "yield_cause", "iter_arg", "copied_yield", "while_copy_site"]
_BLAME_ORDER = ["out-of-place", "outside-loop", "other-buffer", "not-provably-same"]


def yield_findings(
    decisions: Decisions, tables: Tables, places: Places, costs: Costs, conflicts: dict[int, Finding]
) -> Iterator[tuple[int, Finding]]:
    """Each with the id of the yielded operand. `conflicts` has the finding of each out-of-place operand."""
    program, allowed = decisions.program, decisions.solver.pass_options.allow_return_allocs_from_loops
    arguments = {row.yield_: program.value(row.argument) for row in tables.iter_arg}
    copied = {row.yield_ for row in tables.copied_yield}
    copied_at = {row.blamed: row.yield_ for row in tables.while_copy_site}
    causes = defaultdict(list)
    for cause in tables.yield_cause:
        causes[cause.yield_].append((_BLAME_ORDER.index(cause.why), -cause.culprit))
    for row in tables.yield_not_equivalent:
        use, argument = program.use(row.yield_), arguments.get(row.yield_)
        own = f"`{argument.name}`" if argument else "a block argument"
        labels = [places.label("yield", use, f"not the buffer of {own}")]
        if argument:
            labels.append(places.label("source", argument, "each iteration is given this buffer"))
        because, notes = "the region has no argument at that position", []
        remedy = f"make {own} the destination of what is yielded"
        alias_path: tuple[Step, ...] = ()
        if argument and causes[use.id]:
            rank, culprit = min(causes[use.id])
            entity = program.entity(-culprit)
            assert isinstance(entity, Use | Value)
            if _BLAME_ORDER[rank] == "out-of-place":
                conflict = conflicts[entity.id]
                because = f"`{entity.name}` is out of place on line {places.line(entity)} ({conflict.code})"
                labels += [label for label in conflict.labels if label.span != labels[-1].span]
                notes.append(f"the conflict behind it: {conflict.message}")
                alias_path, remedy = conflict.alias_path, f"resolve the conflict on line {conflict.line}"
            else:
                because, label = _blame(_BLAME_ORDER[rank], entity, places)
                labels.append(label)
        elif argument:
            because = "it may be one of several buffers"
        if argument:
            copy = f"bufferization.materialize_in_destination {use.name} in {argument.name}"
            remedy += f", or yield the result of `{copy}`, which costs a copy"
        else:
            remedy = "give both regions the same arguments in the same order"
        cost, site = None, program.use(copied_at.get(use.id, use.id))
        if site.id in copied:
            # Both regions of an `scf.while` may be to blame for one copy.
            copied.remove(site.id)
            cost = costs.of_buffer(site.value, site.op, allocations=1, copies=1)
        if not allowed:
            rejected = "One-Shot rejects this loop unless it is run with `allow-return-allocs-from-loops`"
            notes.append(rejected + ", and then it has this cost" * bool(cost))
        loop = program.operation(row.loop)
        yield (
            use.id,
            places.finding(
                "yield-not-equivalent",
                "warning" if allowed else "error",
                use.op,
                f"`{loop.name}` yields `{use.name}` in another buffer than {own} because {because}",
                labels=tuple(labels),
                alias_path=alias_path,
                cost=cost,
                cause=Cause(use.name, places.span(use.value), describe(use.value)),
                notes=tuple(notes),
                help=remedy,
            ),
        )


def _blame(why: str, culprit: Use | Value, places: Places) -> tuple[str, Label]:
    if why == "outside-loop":
        return f"it comes from `{culprit.name}`, outside the loop", places.label(
            "definition", culprit, "the yielded buffer"
        )
    if why == "other-buffer":
        return f"it is the buffer of `{culprit.name}`", places.label("definition", culprit, "the yielded buffer")
    label = places.label("definition", culprit, "may be a part of the carried buffer, or another one")
    return f"One-Shot cannot tell that `{culprit.name}` is still that whole buffer", label
