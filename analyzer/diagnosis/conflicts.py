"""Findings for operands that are out of place, or that conflict although they must be in place."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass, field, replace

from whycopy.base.findings import Cause, Finding, Label, Step
from whycopy.diagnosis import advice
from whycopy.diagnosis.paths import AliasForest, Hop, alias_steps, block_in, block_path, block_steps
from whycopy.diagnosis.prices import Costs, price
from whycopy.facts.places import Places, describe, holder
from whycopy.frontend.facts.calls import callees
from whycopy.frontend.ir import Block, Operation, Region, Use, Value
from whycopy.oneshot.decisions import Decisions
from whycopy.oneshot.hazards import Hazard, owner
from whycopy.oneshot.replay import UNANALYZED, Conflict

RELATIONS = ["own_read_group", "filtered"]

_READ_ONLY = {
    "arith.constant": (
        "is a constant",
        "start from a `tensor.empty` instead; if the contents are needed and are a splat, `linalg.fill` it first",
    ),
    "bufferization.to_tensor": ("is not marked `writable`", "add `writable` if the buffer may be overwritten"),
    "ml_program.global_load": (
        "is a global",
        "write into a tensor that is no longer needed, or pass the global in as an argument",
    ),
}
_ANALYZE = {
    "copy-before-write": "drop that option, and One-Shot copies only where it finds a conflict",
    "no-analysis-func-filter": "take this function off that list, and One-Shot copies only where it finds a conflict",
    "dialect-filter": "add `func` to that list, or drop `bufferize-function-boundaries`",
}
_NEVER_COPIED = {
    "no-model": "at an operation that it has no model for",
    "shared-output": "here: a `tensor.parallel_insert_slice` writes its shared output whatever is decided",
}
_NO_COPY = {
    "undefined-contents": "the contents are undefined",
    "overwritten": "the old contents are all overwritten",
    "never-read": "the old contents are never read through it",
}


@dataclass
class _Story:
    """The part of a finding that depends on the kind of conflict."""

    because: str
    start: Value
    """Where the alias path to the write begins."""
    labels: list[Label]
    write_text: str
    control_path: tuple[Step, ...] = ()
    notes: list[str] = field(default_factory=list)
    help: str = ""


class Conflicts:
    def __init__(self, decisions: Decisions, places: Places, costs: Costs, forest: AliasForest) -> None:
        self._decisions, self._program = decisions, decisions.program
        self._places, self._costs, self._forest = places, costs, forest
        own_groups = {row.read for row in decisions.tables.own_read_group}
        self._group_reads: dict[int, list[int]] = {}
        for read in (row.use for row in decisions.tables.needs_contents):
            group = read if read in own_groups else self._program.use(read).value.id
            self._group_reads.setdefault(group, []).append(read)
        self._parallel = {row.write: (row.origin, row.region) for row in decisions.tables.parallel_write}
        self._skipped_by = {row.use: row.option for row in decisions.tables.copied_unanalyzed}
        self._filtered = {row.name for row in decisions.tables.filtered}
        self._reading_blocks: dict[tuple[int, int], dict[Block | None, Use]] = {}

    def out_of_place(self, conflict: Conflict) -> Finding:
        use, write = self._program.use(conflict.use), self._program.use(conflict.write)
        story, cost = self._story(conflict), self._costs.of_operand(use)
        if cost is None:
            message = f"`{use.op.name}` cannot take `{use.name}` in place because {story.because}"
            story.notes.append(f"One-Shot inserts nothing {_NEVER_COPIED[self._costs.never_copied[use.id]]}")
        else:
            subject = "this write needs" if use is write else f"this write makes `{use.op.name}` need"
            subject = subject if write.id in self._decisions.replay.writes else f"`{use.op.name}` needs"
            message = f"{subject} {price(cost)} because {story.because}"
            if not cost.copies:
                story.notes.append(f"nothing is copied: {_NO_COPY[self._costs.allocation_only[use.id]]}")
        if use is not write:
            copied = "its result" if use.id in self._costs.copies_result else "it"
            action = "is copied" if cost and cost.copies else "gets a buffer of its own"
            story.labels.append(self._places.label("operand", use, f"out-of-place operand: {copied} {action} here"))
        return replace(self._finding(conflict, story, message), cost=cost)

    def unavoidable(self, conflict: Conflict) -> Finding:
        use, story = self._program.use(conflict.use), self._story(conflict)
        if use.id != conflict.write:
            story.labels.append(
                self._places.label("operand", use, "One-Shot takes the two for aliases because of this operand")
            )
        story.help = advice.KEEP_A_COPY if conflict.hazard else story.help
        story.notes.append("One-Shot rejects the function: not bufferizable under the given constraints")
        finding = self._finding(conflict, story, f"this write has to be in place, but {story.because}")
        return replace(finding, code="unavoidable-conflict", severity="error")

    def _finding(self, conflict: Conflict, story: _Story, message: str) -> Finding:
        write = self._program.use(conflict.write)
        if write.op.name in self._filtered:
            story.notes.append(f"the pass's options hide `{write.op.name}` from it, so it counts as a write")
            story.help = advice.for_filtered_op(write.op.name)
        elif write.id in self._costs.unknown_uses:
            story.notes.append(f"`{write.op.name}` has no bufferization model, so it counts as a write")
            story.help = advice.for_unknown_op(write.op.name)
        elif write.op.name in ("scf.for", "scf.forall", "scf.while"):
            story.notes.append("One-Shot counts a loop as writing each of its inits")
        elif write.op.name == "func.call":
            story.notes.append("the callee writes this argument in place, or is external or recursive")
            _, callee = self._program.derived(callees).get(write.op, (None, None))
            if callee and not any(region.blocks for region in callee.regions):
                story.help = advice.DECLARE_ACCESS
        hops = self._alias_path(conflict, story.start)
        root = min((value for value, _ in hops), key=lambda value: value.id)
        return self._places.finding(
            conflict.code,
            "warning",
            write.op,
            message,
            labels=(self._places.label("write", write, story.write_text), *story.labels),
            alias_path=alias_steps(hops, self._places),
            control_path=story.control_path,
            cause=Cause(root.name, self._places.span(root), describe(root)),
            notes=tuple(story.notes),
            help=story.help,
        )

    def _alias_path(self, conflict: Conflict, start: Value) -> list[Hop]:
        program, use, write = self._program, self._program.use(conflict.use), self._program.use(conflict.write)
        near, far = program.value(conflict.other_side), program.value(conflict.write_side)
        if conflict.code == "parallel-region":
            # This path starts at the buffer's origin, which lies behind the operand, not at the read.
            near = use.value
        hops = self._forest.path(start, near)
        if near is not far:
            hops.append((far, use))
        hops += self._forest.path(far, write.value)[1:]
        results = [program.value(alias) for alias in self._decisions.replay.aliases.get(write.id, ())]
        if len(results) == 1 and all(value is not results[0] for value, _ in hops):
            hops.append((results[0], write))
        return hops

    def _story(self, conflict: Conflict) -> _Story:
        if conflict.code == UNANALYZED:
            option, value = self._skipped_by[conflict.use], self._program.value(conflict.write_side)
            return _Story(f"`{option}` skips the analysis", value, [], "never in place", help=_ANALYZE[option])
        if conflict.hazard is not None:
            return self._read_after_write(conflict.hazard, self._program.use(conflict.write))
        return self._not_writable(conflict) if conflict.code == "not-writable" else self._parallel_region(conflict)

    def _not_writable(self, conflict: Conflict) -> _Story:
        value = self._program.value(conflict.other)
        op = holder(value)
        name = op.name if op else ""
        if name in _READ_ONLY:
            reason, remedy = _READ_ONLY[name]
        elif name in self._filtered:
            reason, remedy = f"belongs to `{name}`, which `dialect-filter` hides", advice.for_filtered_op(name)
        elif name.startswith("func.") and not self._decisions.solver.pass_options.function_boundaries:
            reason, remedy = (
                "comes from a function argument or a call, and function boundaries are not bufferized",
                "bufferize with `bufferize-function-boundaries`",
            )
        elif name == "func.func":
            reason, remedy = (
                "is marked `bufferization.writable = false`",
                "remove that attribute if callers allow the write",
            )
        elif name in ("func.call", "scf.forall"):
            reason, remedy = (
                "may be a constant" if name == "func.call" else "is a shared output that the loop returns unchanged",
                "",
            )
        else:
            reason, remedy = f"belongs to `{name}`, which has no bufferization model", advice.for_unknown_op(name)
        label = self._places.label("source", value, f"not writable: it {reason}")
        return _Story(
            f"`{value.name}` {reason}", value, [label], f"in place, this would write to `{value.name}`", help=remedy
        )

    def _parallel_region(self, conflict: Conflict) -> _Story:
        origin_id, region = self._parallel[conflict.write]
        origin, loop = self._program.value(origin_id), holder(self._program.entity(region))
        assert loop is not None
        labels = [
            self._places.label("definition", origin, "this one buffer comes from outside the loop"),
            self._places.label("loop", loop, "its iterations may run at the same time"),
        ]
        remedy = "write into a slice of a `shared_outs` argument, or into a `tensor.empty` inside the loop"
        because = f"all threads of the `{loop.name}` would share `{origin.name}`"
        return _Story(because, origin, labels, "in place, every thread would write here", help=remedy)

    def _read_after_write(self, found: Hazard, write: Use) -> _Story:
        hazard = self._nearest(found, write)
        definition, places = self._program.value(hazard.definition), self._places
        read, path = self._witness(hazard, write)
        story = _Story(
            f"`{read.name}` is read afterwards",
            read.value,
            [places.label("definition", definition, "contents defined here")],
            f"in place, this would overwrite `{definition.name}`",
        )
        read_text = "this later read needs the old contents"
        site = holder(self._program.entity(hazard.site))
        if hazard.cause == "next-iteration" and site is not None:
            story.because = f"the next iteration reads `{read.name}` again"
            read_text = "the next iteration needs the old contents here"
            story.labels.append(
                places.label("loop", site, "this loop repeats the write and the read, but not the definition")
            )
            stops = ((write.op, "the write", ""), (site, site.name, "next iteration"), (read.op, "the read", "body"))
            story.control_path = tuple(Step(name, places.span(op), via) for op, name, via in stops)
            story.help = advice.for_next_iteration(definition)
        elif hazard.cause in ("enclosing-op", "other-region"):
            story.because = (
                f"One-Shot cannot rule out that it runs between the definition and a read of `{definition.name}`"
            )
            read_text = "this read expects those contents"
            story.help = advice.OWN_DESTINATION
        elif hazard.cause == "occupied":
            story.because = f"`{read.op.name}` keeps its own data in the buffer of `{read.name}` meanwhile"
            read_text = "in use for as long as this operation runs"
        elif hazard.cause == "same-op":
            story.because = f"it would share a buffer with `{definition.name}`, another result that is read afterwards"
            story.help = "give each result a destination of its own"
        elif read.op is write.op:
            story.because = f"the same operation also reads `{read.name}`"
            read_text = "read while the write is under way"
            story.help = advice.for_same_operation(read, write)
        elif path:
            story.control_path = block_steps(path, places)
            if any(step.via == "back edge" for step in story.control_path):
                story.because = f"a back edge leads to a read of `{read.name}`"
        elif path is not None and hazard.cause == "other-block":
            story.because = f"a read of `{read.name}` does not dominate it"
            read_text = "no path leads here from the write, but One-Shot tests only dominance"
            story.help = "write the branches as an `scf.if`, whose arms One-Shot knows to exclude each other"
        story.help = story.help or self._general_advice(definition, write, read)
        story.labels.append(places.label("read", read, read_text))
        return story

    def _general_advice(self, definition: Value, write: Use, read: Use) -> str:
        if write.id in self._costs.allocation_only:
            return advice.for_new_buffer(read, self._places.line(read))
        if read.id in self._decisions.replay.writes:
            return advice.for_shared_start(definition, self._places.line(definition))
        return advice.for_later_read(read, write, self._places.line(read))

    def _nearest(self, found: Hazard, write: Use) -> Hazard:
        """The replay keeps the hazard of the last read; the first read after the write makes the better story."""
        hazards = self._decisions.replay.hazards[owner(self._program, found)]
        start = bisect_left(hazards, write.id, key=lambda hazard: hazard.last)
        return next((hazard for hazard in hazards[start : start + 32] if hazard.first <= write.id), found)

    def _witness(self, hazard: Hazard, write: Use) -> tuple[Use, list[Block] | None]:
        """A read of the hazard, and for one in another block the path to it."""
        site = self._program.entity(hazard.site)
        assert isinstance(site, Operation | Block | Region)
        # An operand that only occupies its buffer is a group without being a read.
        reads = self._group_reads.setdefault(hazard.group, [hazard.group])
        first = bisect_left(reads, site.id)
        inside = [self._program.use(read) for read in reads[first : first + 2] if read <= site.last]
        inside = inside or [self._program.use(reads[0])]
        # An operand that is both read and written spoils itself only in a loop.
        read = inside[-1] if inside[0] is write and hazard.cause == "later-read" else inside[0]
        region = site if isinstance(site, Region) else site.region if isinstance(site, Block) else site.block.region
        start = block_in(region, write.op) if hazard.cause in ("other-block", "back-edge") else None
        if start is None:
            return read, None
        goals = self._blocks_with_reads(hazard.group, region) if site is region else {block_in(region, read.op): read}
        path = block_path(start, goals, self._program.value(hazard.definition).block)
        if path == []:
            path = block_path(start, goals, start)
        return goals[path[-1]] if path else self._program.use(reads[-1]) if site is region else read, path

    def _blocks_with_reads(self, group: int, region: Region) -> dict[Block | None, Use]:
        if (group, region.id) not in self._reading_blocks:
            reads = map(self._program.use, reversed(self._group_reads[group]))
            self._reading_blocks[group, region.id] = {block_in(region, read.op): read for read in reads}
        return self._reading_blocks[group, region.id]
