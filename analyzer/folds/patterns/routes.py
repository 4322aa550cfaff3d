"""The plans that give the ends of a route its target: those of `loop-destination`, `donation` and their like."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from whycopy.arithmetic.linear import tied_operand
from whycopy.datalog.tables import Tables
from whycopy.folds.plans.contents import CopyInto, Splat
from whycopy.folds.plans.plan import Creation, Plan, Planned
from whycopy.folds.plans.rearrangements import Unreshaped
from whycopy.folds.plans.steps import Move, Redirect
from whycopy.frontend.forwarding import terminators
from whycopy.frontend.ir import Block, Operation, Use, Value
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions

RELATIONS = [
    *("goal", "routed_site", "route_step", "route_end", "old_contents_use", "write_before", "splat_of"),
    *("contents_ignored", "elementwise_operand"),
]
WORDING = {
    "overwrites-all": "the old contents of this destination do not matter to the result",
    "fills-instead": "all elements of this constant are the same, so a fill of the new destination gives it",
    "same-static-shape": "has the same sizes as the scratch tensor",
    "sinks-below": "the last reader of the old contents; the write moves below it",
    "reads-come-first": "no read of the old contents comes after this",
    "dynamic-size": "this scratch tensor may have another size than the new destination",
    "masked": "masked-off elements keep what the destination held",
    "result-needed-first": "the new value is needed here, before the last read of the old one",
    "writer-has-effects": "the write would have to move, but its effects and those of this must keep their order",
}
NO_GAIN = {
    "old-value-yielded": "the old contents are still needed here, at the end of the block",
    "old-value-escapes": "the old contents go where their readers cannot be followed",
    "writer-reads-old-value": "the write itself reads the old contents, and not element by element",
    "yielded-twice": "the same value is passed on here too, and cannot lie in two buffers",
    "lies-elsewhere": "this lies in another buffer, and no write on its way here could be pointed elsewhere",
    "update-is-copied": "this updates the right buffer, but its old contents are needed afterwards",
}

# How many operations may move down with a write, which keeps planning linear.
_MOST_SUNK = 256


class End(NamedTuple):
    use: Use
    kind: str


def following(program: Program, op: Operation) -> Operation:
    """The next operation of its block; a terminator gives itself."""
    return op if op is op.block.operations[-1] else program.operation(op.last + len(op.results) + 1)


class Routes:
    def __init__(self, program: Program, tables: Tables) -> None:
        self.program, use = program, program.use
        self.targets = {use(row.goal): program.value(row.target) for row in tables.goal}
        self.ends: dict[Use, list[End]] = defaultdict(list)
        self.readers: dict[Value, list[Use]] = defaultdict(list)
        self._later = {(use(row.goal), use(row.use)): use(row.later) for row in tables.route_step}
        self._before = {row.write: (program.value(row.value), use(row.earlier)) for row in tables.write_before}
        self._splats = {row.value: program.operation(row.constant) for row in tables.splat_of}
        self._ignored = {row.use for row in tables.contents_ignored}
        self._elementwise = {row.use for row in tables.elementwise_operand}
        self._sites = list(tables.routed_site)
        for end in tables.route_end:
            self.ends[use(end.goal)].append(End(use(end.use), end.kind))
        for old in tables.old_contents_use:
            self.readers[program.value(old.target)].append(use(old.use))

    def goals(self, fold: str, sites: Iterable[int]) -> list[tuple[int, Use]]:
        """Those of inner loops come first, since an outer route leads through them."""
        wanted = set(sites)
        found = sorted((row.goal, row.site) for row in self._sites if row.fold == fold and row.site in wanted)
        return [(site, self.program.use(goal)) for goal, site in found]

    def last_reader(self, goal: Use, block: Block) -> Operation | None:
        """The last operation of `block` that needs the old contents of the goal's target."""
        holders = (use.op.ancestor_in(block) for use in self.readers[self.targets[goal]] if use is not goal)
        return max(filter(None, holders), key=lambda op: op.id, default=None)

    def plans(self, site: int, goal: Use, view: Callable[[Operation], Creation] | None = None) -> Iterator[Plan]:
        """With the earlier writes that can go into the target too, and without them. `view` makes a part of it."""
        chains = {end.use: self._chain(goal, end) for end in self.ends[goal]}
        if any(chains.values()):
            yield self.plan(site, goal, view, chains)
        yield self.plan(site, goal, view, {})

    def plan(
        self,
        site: int,
        goal: Use,
        view: Callable[[Operation], Creation] | None,
        chains: dict[Use, list[tuple[Use, Value, Use]]],
    ) -> Plan:
        plan, ends, target = Plan([site]), self.ends[goal], self.targets[goal]
        starts = {end: chains[end.use][-1][2] if chains.get(end.use) else end.use for end in ends}
        whole: Planned = target
        first, needed = None, list[Planned]()
        if view:
            home = goal.value.block
            first = min(filter(None, (use.op.ancestor_in(home) for use in starts.values())), key=lambda op: op.id)
            needed = list(view(first).inputs())
        moved = self._sunk(goal, [use.op for use in starts.values()], needed)
        if view and first:
            whole = plan.add(view(moved.get(first, first)))
        for end, start in starts.items():
            anchor, destination = moved.get(start.op, start.op), whole
            for reshape in self._reshapes(goal, end.use):
                destination = plan.add(Unreshaped(anchor, destination, reshape))
            if end.kind == "splat":
                destination = plan.add(Splat(anchor, start.value, self._splats[start.value.id], destination))
            elif end.kind == "contents":
                destination = plan.add(CopyInto(anchor, start.value, destination))
            redirects = [(start, destination), *((use, value) for use, value, _ in chains.get(end.use, ()))]
            plan.steps += [Redirect(use, value) for use, value in redirects if value is not use.value]
        plan.steps += [Move(op, anchor) for op, anchor in sorted(moved.items(), key=lambda pair: pair[0].id)]
        return plan

    def arm(self, goal: Use, use: Use) -> Use | None:
        """The first operand on the way from `use` to the goal that an arm yields in the goal's shape."""
        while use is not goal and (use.op.name != "scf.yield" or self._reshapes(goal, use)):
            use = self._later[goal, use]
        return None if use is goal else use

    def _reshapes(self, goal: Use, use: Use) -> list[Operation]:
        """Those between the goal and `use`, beginning at the goal."""
        found, start = [], use
        while later := self._later.get((goal, use)):
            found += [use.op] * (use.op.name.endswith("_shape") and use is not start)
            use = later
        return found[::-1]

    def _chain(self, goal: Use, end: End) -> list[tuple[Use, Value, Use]]:
        """Back to the earliest write that finds the target free: each write, its new destination and what gave it."""
        chain, length, use = list[tuple[Use, Value, Use]](), 0, end.use
        reader = self.last_reader(goal, use.op.block) if use.id in self._before else None
        while use.id in self._before:
            value, earlier = self._before[use.id]
            if reader and (
                earlier.op.id < reader.id or (earlier.op is reader and not self._reads_in_step(goal, earlier))
            ):
                break
            chain.append((use, value, earlier))
            length, use = len(chain) if earlier.id in self._ignored else length, earlier
        return chain[:length]

    def _reads_in_step(self, goal: Use, write: Use) -> bool:
        op, target = write.op, self.targets[goal]
        reads = [use for use in self.readers[target] if op.id < use.id <= op.last]
        return all(use.id in self._elementwise for use in (write, *reads)) and {use.value for use in reads} == {target}

    def _sunk(self, goal: Use, writers: Sequence[Operation], needed: Sequence[Planned]) -> dict[Operation, Operation]:
        """The writes that come before a read of the old contents, and their users, each with its new place."""
        moved: dict[Operation, Operation] = {}
        for writer in writers:
            for op in (writer, *writer.ancestors()):
                definitions = [each.producer for each in needed if isinstance(each, Value) and each.block is op.block]
                limits = filter(None, [self.last_reader(goal, op.block), *definitions])
                if (last := max(limits, key=lambda each: each.id, default=op)).id > op.id:
                    moved |= dict.fromkeys(_with_users(op, last), following(self.program, last))
                if goal.op.ancestor_in(op.block):
                    break
        return moved


def _with_users(op: Operation, last: Operation) -> set[Operation]:
    """`op` and all that depends on it before `last`. Only `op` if `last` does too, so that the kernel names the use."""
    found, waiting = {op}, [op]
    while waiting and len(found) < _MOST_SUNK:
        users = {use.op.ancestor_in(op.block) for result in waiting.pop().results for use in result.uses}
        new = [user for user in users - found if user and user.id <= last.id]
        found.update(new)
        waiting += new
    return {op} if waiting or last in found else found


def plans(fold: str, program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    routes = Routes(program, tables)
    return (plan for site, goal in routes.goals(fold, sites) for plan in routes.plans(site, goal))


def may_yield_other_buffer(decisions: Decisions) -> bool:
    """A quick look: some loop yields a tensor that is not plainly its iter_arg, updated in place."""
    for end in (end for loop in decisions.program.named("scf.for", "scf.while") for end in terminators(loop)):
        arguments = end.block.arguments[end.parent is not None and end.parent.name == "scf.for" :]
        for position, use in enumerate(end.operands[end.name == "scf.condition" :]):
            value = use.value
            while value.producer and (tied := tied_operand(value)) and tied.id not in decisions.replay.out_of_place:
                value = tied.value
            if [value] != arguments[position : position + 1] and value.type.kind == "tensor":
                return True
    return False
