"""Findings for `restrict` tensors whose memory is also reached another way."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from whycopy.arithmetic.shared_elements import touches
from whycopy.base.findings import Cause, Finding
from whycopy.base.options import Model
from whycopy.facts.places import Places, describe
from whycopy.frontend.ir import Entity, Use, Value
from whycopy.oneshot.decisions import Decisions

# Enough accesses to find one that overlaps among those that only share an origin, and few enough to stay linear.
_MOST_TRIED = 16


def broken_promises(decisions: Decisions, places: Places) -> Iterator[tuple[int, Finding]]:
    """One for each such tensor, at the first access that breaks the promise and with the id of its operand."""
    program = decisions.program
    if not any("restrict" in op.attributes for op in program.named("bufferization.to_tensor")):
        return
    if not decisions.solve(["contested"]).contested:
        return
    # What is really still in use, and not what the compiler takes to be.
    given = decisions.facts | {"model": [(str(Model.PRECISE),)]}
    tables = decisions.solver.solve(["contested", "other_way", "in_use", "written_in_place"], **given)
    written = {row.definition for row in tables.written_in_place}
    origins, ways = defaultdict(list), defaultdict(list)
    for contested in tables.contested:
        origins[contested.tensor].append(contested)
    for way in tables.other_way:
        ways[way.origin, way.mode].append(way)
    first: dict[int, tuple[Use, str, Entity]] = {}
    for needed in tables.in_use:
        modes = ("write", "read") if needed.definition in written else ("write",)
        for contested, mode in ((contested, mode) for contested in origins[needed.tensor] for mode in modes):
            listed = ways[contested.origin, mode]
            start = bisect_left(listed, needed.first, key=lambda way: way.use)
            for way in listed[start : start + _MOST_TRIED]:
                use, known = program.use(way.use), first.get(needed.tensor)
                if use.id > needed.last or (known and known[0].id <= use.id):
                    break
                is_other = way.through != needed.tensor and use.op.id != needed.site
                if is_other and touches(
                    use.op, program.value(way.memref), bool(way.is_whole), program.value(contested.memref)
                ):
                    first[needed.tensor] = (
                        use,
                        mode,
                        _later_use(program.entity(needed.group), program.entity(needed.site)),
                    )
    for tensor, (use, mode, later) in first.items():
        yield use.id, _finding(places, program.value(tensor), use, mode, later)


def _later_use(group: Entity, site: Entity) -> Entity:
    """The operand that still needs the tensor's contents. A group of reads is one operand, or a value."""
    uses = group.uses if isinstance(group, Value) else []
    return min((use for use in uses if use.id > site.id), key=lambda use: use.id, default=group)


def _finding(places: Places, tensor: Value, use: Use, mode: str, later: Entity) -> Finding:
    verb = "frees" if use.op.name == "memref.dealloc" else f"{mode}s"
    effect = "the tensor may see that" if mode == "write" else "what it reads depends on which writes are in place"
    return places.finding(
        "broken-promise",
        "warning",
        use.op,
        f"`{use.op.name}` {verb} the memory of `{tensor.name}` while that `restrict` tensor is in use, so {effect}",
        labels=(
            places.label("definition", tensor, "`restrict` promises that nothing else reaches this memory"),
            places.label("write" if mode == "write" else "read", use, f"this {verb} it"),
            places.label("read", later, "the tensor's contents are still needed here"),
        ),
        cause=Cause(tensor.name, places.span(tensor), describe(tensor)),
        help=f"move this to where `{tensor.name}` is not in use, or make that tensor from a copy of the memref",
    )
