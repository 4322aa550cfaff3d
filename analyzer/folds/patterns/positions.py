"""The plans that `iter-args` and `dead-results` share: they drop results and iter_args, and what only fed them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from whycopy.datalog.tables import Tables
from whycopy.facts.twins import POSITIONAL, Twins
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import ClaimAlike, ClaimEqual, Drop, Erase, Replace
from whycopy.frontend.editor.names import scope_of
from whycopy.frontend.forwarding import forwarded
from whycopy.frontend.ir import Operation, Region, Use, Value
from whycopy.frontend.program import Program

RELATIONS = ["needless_position", "stand_in", "always_equals", "supplies"]
WORDING = {"never-needed": "no effect and no returned value depends on this"}


def may_be_needless(program: Program, *names: str) -> bool:
    """A quick look: some position passes on what was not computed for it, or a chain of first uses just ends."""
    if any(op.results and forwarded(op) is None for op in program.named(*names)) or program.derived(Twins).first:
        return True
    pairs = [(op, *pair) for op in program.named(*POSITIONAL) for pair in forwarded(op) or ()]
    targets = {use: value for _, use, value in pairs}
    yielded = [(op, use, value) for op, use, value in pairs if op.name in names and use.op is not op]
    made = {(use.op, use.value) for _, use, _ in yielded}
    if len(made) < len({use for _, use, _ in yielded}) or any(
        use.value.producer is None or use.value.id < op.id for op, use, _ in yielded
    ):
        return True
    seen: set[Value] = set()
    waiting = [value for _, _, value in yielded if value.producer]
    while waiting:
        if not (value := waiting.pop()).uses:
            return True
        if value not in seen:
            seen.add(value)
            user = _receiver(value.uses[0])
            if not user.results and user.name in POSITIONAL:
                return True
            waiting += [targets[value.uses[0]]] if value.uses[0] in targets else user.results[:1]
    return False


def _receiver(use: Use) -> Operation:
    """The operation that takes `use`: for a terminator, the one around it."""
    op = use.op
    while (
        not op.results
        and op.parent
        and op.name.endswith(("yield", "reduce", ".reduce.return", "parallel", "insert_slice"))
    ):
        op = op.parent
    return op


class _Positions:
    def __init__(self, program: Program, tables: Tables) -> None:
        self.targets: dict[Use, list[Value]] = defaultdict(list)
        self._suppliers: dict[Value, tuple[Use, Operation]] = {}
        for row in tables.supplies:
            self.targets[program.use(row.use)].append(program.value(row.value))
            self._suppliers[program.value(row.value)] = program.use(row.use), program.operation(row.op)

    def together(self, value: Value) -> list[Value]:
        """A loop's iter_arg and its result, or else just the value."""
        return self.targets[self._suppliers[value][0]]

    def drop(self, value: Value) -> list[Drop]:
        return [Drop(self._suppliers[value][1], value)] if value in self._suppliers else []

    def remove_dead(self, plan: Plan, values: Iterable[Value]) -> None:
        """Dead values feed each other, so they go together, with all their users."""
        seen, waiting, erased = set[Value](), list(values), set[Operation]()
        while waiting:
            if (value := waiting.pop()) not in seen:
                seen.add(value)
                plan.steps += self.drop(value)
                waiting += self.together(value) if value in self._suppliers else []
                for use in value.uses:
                    erased.update([] if use in self.targets else [_receiver(use)])
                    waiting += self.targets.get(use) or _receiver(use).results
        plan.steps += map(Erase, sorted(erased, key=lambda op: op.id))


def plans(name: str, program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    """One for the dead sites of each function, and one for the sites that equal each other value."""
    positions, wanted = _Positions(program, tables), set(sites)
    stand_ins = {row.site: program.value(row.other) for row in tables.stand_in}
    dead: dict[Region, list[Value]] = defaultdict(list)
    equal: dict[Value, list[Value]] = defaultdict(list)
    for row in tables.needless_position:
        if row.fold == name and row.site in wanted:
            group = dead[scope_of(program.operation(row.op))] if row.kind == "dead" else equal[stand_ins[row.site]]
            group.append(program.value(row.site))
    for values in dead.values():
        plan = Plan([value.id for value in values])
        positions.remove_dead(plan, values)
        yield plan
    lemmas = defaultdict(list)
    for known in tables.always_equals:
        lemmas[known.other].append(ClaimEqual(program.value(known.value), program.value(known.other)))
    for other, values in equal.items():
        plan = Plan([value.id for value in values], list(lemmas[other.id]))
        for site in values:
            members = positions.together(site)
            is_twin = other.owner is site.owner
            kept = positions.together(other) if is_twin else [other] * len(members)
            pairs = list(zip(members, kept, strict=True))
            claims = program.derived(Twins).lemmas(pairs) if is_twin else ((*pair, True) for pair in pairs)
            plan.steps += [(ClaimEqual if is_position else ClaimAlike)(a, b) for a, b, is_position in claims]
            for value, stand_in in pairs:
                plan.steps += [Replace(value, stand_in), *positions.drop(value)]
        yield plan
