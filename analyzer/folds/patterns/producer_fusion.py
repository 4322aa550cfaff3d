"""The plans of `producer-fusion`: one for each place in which the tile could be computed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from whycopy.arithmetic.linear import tied_operand
from whycopy.arithmetic.presburger import same_slice
from whycopy.arithmetic.reshaped_boxes import RESHAPES
from whycopy.arithmetic.tiling import Obstacle
from whycopy.datalog.tables import Tables
from whycopy.folds.base import Fold, Remark
from whycopy.folds.patterns.routes import following
from whycopy.folds.plans.creations import Empty, Slice
from whycopy.folds.plans.gathering import Gathered, Gatherer, Inserted
from whycopy.folds.plans.plan import Plan, Planned, only
from whycopy.folds.plans.steps import Erase, Redirect, Replace
from whycopy.folds.plans.tiles import (
    InBounds,
    SameBox,
    Tile,
    TilesCover,
    TilesCoverSource,
    TilesDisjoint,
    reshape_between,
    tiling_for,
)
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program

# A round for each fusion takes quadratic time on a long chain. In a shorter one, each is weighed by itself.
_SHORTEST_CHAIN = 4
# If the whole chain is refused, these shares of it are tried.
_CHAIN_DIVISORS = (1, 4, 16, 64)


def _may_apply(program: Program) -> bool:
    for slice in program.named("tensor.extract_slice") if program.named("scf.for", "scf.forall") else ():
        value = slice.operands[0].value if slice.operands else None
        while value and value.producer is None and (init := tied_operand(value)) and init.value.id < value.id:
            value = init.value
        if value and value.producer and value.producer.name in RESHAPES:
            value = value.producer.operands[0].value
        if value and value.producer and value.producer.name.startswith("linalg.") and value.block is not slice.block:
            return True
    return False


class _Planner:
    def __init__(self, program: Program, tables: Tables) -> None:
        self._program, op = program, program.operation
        self._elementwise = frozenset(row.name for row in tables.named_elementwise)
        self._seeds = {row.site: op(row.seed) for row in tables.fused_seed}
        self._inits = {row.site: program.use(row.init) for row in tables.carried_init}
        self._links = {op(row.op): program.value(row.value) for row in tables.chain_link}
        self._twins: dict[int, list[Operation]] = defaultdict(list)
        self._insertions: dict[int, dict[int, Operation]] = defaultdict(dict)
        self._invariant_in: dict[int, list[Operation]] = defaultdict(list)
        self._later_uses: dict[int, list[Use]] = defaultdict(list)
        for row in tables.invariant_in:
            self._invariant_in[row.site].insert(0, op(row.loop))
        for later in tables.later_use:
            self._later_uses[later.site].append(program.use(later.use))
        for twin in tables.twin_slice:
            self._twins[twin.site].append(op(twin.slice))
        for update in tables.nearby_update:
            self._insertions[update.site][update.argument] = op(update.insertion)

    def plans(self, site: Operation, producer: Operation, outermost: Operation, way: str, place: int) -> Iterator[Plan]:
        if way == "argument" and not same_slice(self._program, site, self._insertions[site.id][place]):
            return
        # An input that the loop overwrites would be copied, unless the tile reads it from its own destination.
        overwritten = {producer.operands[-1].value, *(use.value for use in outermost.operands)}
        inputs = tuple(use for use in producer.operands[:-1] if use.value.type.shape and use.value in overwritten)
        for chain in self._chains(site, producer) if way == "slot" else ():
            yield self._plan(site, producer, outermost, way, place, _inputs_that_are(producer, chain[-1]), chain)
        for in_destination in dict.fromkeys([inputs, ()]):
            yield self._plan(site, producer, outermost, way, place, in_destination)

    def _chains(self, site: Operation, producer: Operation) -> Iterator[list[Value]]:
        """The results that lead up to `producer`, each computed over the one before. The longest comes first."""
        chain: list[Value] = []
        op: Operation | None = producer
        if len(site.results[0].type.shape or ()) == len(producer.results[0].type.shape or ()):
            while op in self._links:
                chain.append(self._links[op])
                op = chain[-1].producer
        lengths = (len(chain) // divisor for divisor in _CHAIN_DIVISORS)
        return (chain[length - 1 :: -1] for length in lengths if length >= _SHORTEST_CHAIN)

    def _plan(
        self,
        site: Operation,
        producer: Operation,
        outermost: Operation,
        way: str,
        place: int,
        inputs: Sequence[Use],
        chain: Sequence[Value] = (),
    ) -> Plan:
        program, plan, init = self._program, Plan([site.id]), producer.operands[-1].value
        others = [*self._twins[site.id], *self._insertions[site.id].values()]
        anchor, whole, destination = site, site.operands[0].value, None
        if start := self._inits.get(site.id):
            plan.add(Redirect(start, plan.add(Empty(start.op, init)) if way == "new" else init))
            plan.questions += [TilesCover(site, start, self._elementwise), TilesDisjoint(site, start.op)]
        elif way == "slot":
            anchor, destination = program.use(place).op, program.use(place).value
            others += [op for op in [destination.producer] if op and op.name == "tensor.extract_slice"]
        elif way != "new":
            whole = program.value(place)
            plan.claims += only(whole) * (way == "argument")
        plan.questions += [TilesDisjoint(site, outermost), *(SameBox(site, other) for other in others)]
        is_new = way == "new" and not start
        tile: Planned = destination or plan.add(
            Empty(anchor, site.results[0]) if is_new else Slice(anchor, whole, site, f"{whole.name}_tile")
        )
        for earlier, value in pairwise([None, *chain]):
            assert value and value.producer
            over = _inputs_that_are(value.producer, earlier)
            tile = plan.add(Tile(anchor, value.producer, site, tile, self._elementwise, over, f"{value.name}_tile"))
            plan.followers.append(value.id)
        tile = self._compute(plan, anchor, site, producer, tile, inputs)
        plan.steps += [Redirect(program.use(place), tile)] if way == "slot" else []
        self._replace_slices(plan, site, producer, tile)
        return plan

    def _compute(
        self, plan: Plan, anchor: Operation, site: Operation, producer: Operation, tile: Planned, inputs: Sequence[Use]
    ) -> Planned:
        if seed := self._seeds.get(site.id):
            tile = plan.add(Tile(anchor, seed, site, tile, self._elementwise))
        tile = plan.add(Tile(anchor, producer, site, tile, self._elementwise, inputs))
        init = producer.operands[-1].value
        # Asking a fused link of a chain for its sizes would keep it.
        while init.id in plan.followers and init.producer:
            init = init.producer.operands[-1].value
        plan.steps += [Redirect(use, init) for use in producer.results[0].uses if use.op.name == "tensor.dim"]
        return tile

    def _replace_slices(self, plan: Plan, site: Operation, producer: Operation, tile: Planned) -> None:
        twins, reshape = self._twins[site.id], reshape_between(producer, site)
        plan.steps += [Replace(twin.results[0], tile) for twin in twins]
        plan.questions += [SameBox(site, twin) for twin in twins]
        if reshape and all(use.op in twins for use in reshape.results[0].uses):
            plan.steps += map(Erase, [*twins, reshape])

    def outside_inner_loops(self, site: Operation, producer: Operation, outermost: Operation) -> Iterator[Plan]:
        """For a tile that an inner loop, such as one over a reduction, would compute in each trip. Deepest first."""
        init, start = producer.operands[-1].value, self._inits.get(site.id)
        for loop in self._invariant_in[site.id]:
            questions = [InBounds(site), TilesDisjoint(site, outermost, loop)]
            if start is None:
                plan = Plan([site.id], questions=questions)
                tile = self._compute(plan, loop, site, producer, plan.add(Empty(loop, site.results[0])), ())
                self._replace_slices(plan, site, producer, tile)
                yield plan
            elif (inner := _init_of(loop, site.operands[0].value)) and inner is not start:
                others = [*self._twins[site.id], *self._insertions[site.id].values()]
                questions += [TilesDisjoint(site, start.op, loop), TilesCover(site, start, self._elementwise, loop)]
                questions += [SameBox(site, other) for other in others]
                for keeps_init in (True, False):
                    plan = Plan([site.id], questions=questions)
                    plan.add(Redirect(start, init if keeps_init else plan.add(Empty(start.op, init))))
                    tile = self._compute(plan, loop, site, producer, plan.add(Slice(loop, inner.value, site)), ())
                    plan.add(Redirect(inner, plan.add(Inserted(loop, tile, inner.value, site))))
                    yield plan

    def yielding_tiles(self, site: Operation, producer: Operation, outermost: Operation) -> Iterator[Plan]:
        """For a result that is needed whole after the nest."""
        init, later = producer.operands[-1].value, self._later_uses[site.id]
        if seed := self._seeds.get(site.id):
            init = seed.operands[-1].value
        for keeps_init in (True, False) if later else ():
            plan = Plan([site.id], questions=[TilesDisjoint(site, outermost)])
            plan.questions.append(TilesCoverSource(site, outermost, self._elementwise))
            gatherer = plan.add(Gatherer(site, outermost, init if keeps_init else plan.add(Empty(outermost, init))))
            tile = self._compute(plan, site, site, producer, plan.add(Slice(site, gatherer, site)), ())
            self._replace_slices(plan, site, producer, tile)
            whole = plan.add(Gathered(following(self._program, outermost), gatherer, tile))
            plan.steps += [Redirect(use, whole) for use in later]
            yield plan


def _inputs_that_are(op: Operation, value: Value | None) -> list[Use]:
    return [use for use in op.operands[:-1] if use.value is value]


def _init_of(loop: Operation, argument: Value) -> Use | None:
    """The operand of `loop` that a block argument of it, or of a loop inside it, starts from."""
    use = tied_operand(argument)
    while use and use.op is not loop:
        use = None if use.value.producer else tied_operand(use.value)
    return use


def _stopping_indices(program: Program, tables: Tables) -> Iterator[Remark]:
    names = {row.name for row in tables.named_elementwise}
    for row in tables.fusion_site:
        found = tiling_for(program, program.operation(row.producer), program.operation(row.site), names)
        if isinstance(found, Obstacle):
            text = f"indexed by `{found.expression.spelling}`, for which no slice is known to give the tile"
            yield Remark(row.site, "not-tileable", found.use.id, text)


def _plans(program: Program, sites: Sequence[int], tables: Tables) -> Iterator[Plan]:
    planner, op, wanted = _Planner(program, tables), program.operation, set(sites)
    found = {row.site: (op(row.site), op(row.producer), op(row.outermost)) for row in tables.fusion_site}
    for row in tables.tile_destination:
        yield from planner.plans(*found[row.site], row.way, row.place) if row.site in wanted else ()
    for site in sites:
        yield from planner.outside_inner_loops(*found[site])
        yield from planner.yielding_tiles(*found[site])


FOLD = Fold(
    name="producer-fusion",
    summary="computes the producer tile by tile, inside the loop that slices its result",
    may_apply=_may_apply,
    relations=[
        *("fusion_site", "twin_slice", "carried_init", "fused_seed", "nearby_update", "tile_destination"),
        *("invariant_in", "later_use", "chain_link", "named_elementwise"),
    ],
    plans=_plans,
    remarks=_stopping_indices,
    is_structural=True,
    may_cost_if_named=True,
    costlier_name="adds-allocation",
    wording={
        "pure-and-tileable": "has no effects, and slices of its operands give any tile of its result",
        "next-in-chain": "is its only user and is fused too, so its tile is computed over that of the producer",
        "tiles-disjoint": "no two iterations slice the same element",
        "tiles-cover": "the tiles that are written back cover this whole tensor",
        "init-ignored": "its contents do not matter, so any destination of the tile's size will do",
        "init-fused-too": "is made from scalars, by an operation that is fused too",
        "init-intact": "the tile's destination still has these elements",
        "outside-inner-loop": "each trip of this loop takes the same tile, which is computed once before it",
        "tiles-yielded": "this needs the whole result, which the nest now puts together from its tiles",
        "original-stays": "the whole producer, which only stores values, stays for this user",
        "producer-has-effects": "the producer would have to move, but this is a side effect",
        "other-region": "the producer would move into this operation, which is no `scf.for`, `scf.forall` or `scf.if`",
        "buffer-may-change": "an operand of the producer is also a memref, which this may change or show",
        "not-covered": "the loop may not run, or leave out elements of this that must have the producer's value",
        "not-written-back": "each iteration must yield this tensor with just its one tile inserted",
        "other-tile": "this is not provably the same tile",
        "init-overwritten": "the producer reads this, and the tile's destination may no longer have its elements",
    },
    no_gain={
        "input-overwritten": "this overwrites an input of the producer, which would then need a copy",
        "many-users": "the result has another user, so this would be computed twice",
        "adds-allocation": "no buffer is free for the tile, so it would be allocated or copied",
    },
)
