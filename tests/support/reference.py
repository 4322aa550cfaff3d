"""One-Shot's decisions the slow and obvious way: every read against every write, at every operand.

What each operation reads, writes and aliases, and the exemptions for subsets, are taken from the rules. All that the
rules and the replay do to be fast is done here directly on the IR: order, loops, paths, definitions and classes.
"""

from collections import defaultdict

from whycopy.base.options import Heuristic
from whycopy.facts.solver import Solver
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.oneshot.decisions import decide
from whycopy.oneshot.order import decision_order

GIVEN = ["aliasing_operand", "is_origin", "undefined", "repetitive", "parallel", "subset_exempt", "elementwise_access"]


def chain(op):
    return [op, *op.ancestors()]


def inside(op, region):
    """`op` or the ancestor of it that is directly in `region`."""
    return next((outer for outer in chain(op) if outer.block.region is region), None)


def reachable(start, goal, barriers=()):
    seen, stack = set(barriers), list(start.successors)
    while stack:
        block = stack.pop()
        if block not in seen:
            if block is goal:
                return True
            seen.add(block)
            stack += block.successors
    return False


def dominates(a, b):
    """Whether the operation `a` properly dominates `b`."""
    b = inside(b, a.block.region)
    if b is None:
        return False
    if a.block is b.block:
        in_graph = a.parent is not None and a.parent.name == "scf.forall.in_parallel"
        return in_graph or a.block.operations.index(a) < a.block.operations.index(b)
    entry = a.block.region.blocks[0]
    return b.block is not entry and (a.block is entry or not reachable(entry, b.block, [a.block]))


class Reference:
    def __init__(self, text, options):
        self.program = Program(parse(Source("generated", text))[0])
        self.decisions = decide(Solver(self.program, options), GIVEN)
        self.relaxed, self.heuristic = options.model == "llvm-24", Heuristic(options.heuristic)
        self.rows = {
            name: {tuple(map(self.entity, row)) for row in rows}
            for name, rows in self.decisions.tables.items()
            if name != "hazard"
        }
        self.aliases, self.sources = defaultdict(list), defaultdict(list)
        for use, value in self.rows["aliases"]:
            self.aliases[use].append(value)
        for value, use in self.rows["aliasing_operand"]:
            self.sources[value].append(use.value)
        self.subsets = {(read, write) for read, write, _ in self.rows["subset_exempt"]}

    def entity(self, cell):
        return self.program.entity(cell) if isinstance(cell, int) else cell

    def holds(self, relation, *cells):
        return cells in self.rows[relation]

    def origins(self, value):
        return {value} if self.holds("is_origin", value) else set().union(*map(self.origins, self.sources[value]))

    def regions(self, block, kind):
        """The enclosing regions of this kind, innermost first."""
        blocks = [block, *(op.block for op in chain(block.region.op))] if block.region.op else [block]
        return [each.region for each in blocks if self.holds(kind, each.region)]

    def before(self, a, b, barriers=()):
        for outer in chain(a):
            if outer in b.ancestors():
                return False
            if dominates(outer, b):
                return True
            apart = outer.block is not b.block and outer.block.region is b.block.region
            if self.relaxed and apart and not reachable(b.block, outer.block, barriers):
                return True
        return False

    def order_is_usable(self, read, write, definitions):
        for definition in definitions:
            around = self.regions(definition.block, "repetitive")
            if any(loop.op in chain(write) for loop in self.regions(read.block, "repetitive") if loop not in around):
                return False
        outermost = min((definition.block.region for definition in definitions), key=lambda region: region.id)
        for reader in chain(read) if self.relaxed else [read] * (read.block.region is write.block.region):
            if writer := inside(write, reader.block.region):
                for barrier in ([definition.block] for definition in definitions):
                    if reachable(reader.block, writer.block, barrier) and reachable(
                        writer.block, reader.block, barrier
                    ):
                        return False
                if reader.block.region is outermost:
                    break
        return True

    def exclusive(self, a, b):
        choices = (op for op in a.ancestors() if op.name in ("scf.if", "scf.index_switch"))
        return any(inside(b, region) and not inside(a, region) for op in choices for region in op.regions)

    def follows(self, write, definition):
        if producer := definition.producer:
            return not self.before(write, producer) and producer not in write.ancestors()
        writer = inside(write, definition.block.region)
        return writer and (
            writer.block is definition.block or (self.relaxed and reachable(definition.block, writer.block))
        )

    def spoils(self, write, read):
        definitions = [origin for origin in self.origins(read.value) if not self.holds("undefined", origin)]
        if not definitions or (read, write) in self.subsets:
            return False
        if self.order_is_usable(read.op, write.op, definitions):
            barriers = [definition.block for definition in definitions if not definition.producer]
            in_order = read is write or self.before(read.op, write.op, barriers)
            if in_order or self.exclusive(read.op, write.op) or self.holds("elementwise_access", read, write):
                return False
        return any(self.follows(write.op, each) and self.aliases[write] != [each] for each in definitions)

    def races(self, write):
        own = self.regions(write.op.block, "parallel")[:1]
        return any(self.regions(origin.block, "parallel")[:1] != own for origin in self.origins(write.value))

    def out_of_place(self):
        """The ids of the operands that the plain analysis refuses."""
        order = decision_order(self.program, self.heuristic, self.decisions.tables)
        classes, in_place, refused = {}, set(), set()
        for use in sorted(order, key=lambda use: not self.holds("forced", use)):
            joined = set().union(*(classes.get(value, {value}) for value in (use.value, *self.aliases[use])))
            uses = [each for value in joined for each in value.uses]
            reads = [each for each in uses if self.holds("needs_contents", each)]
            writes = [each for each in uses if self.holds("writes", each) and (each is use or each in in_place)]
            if not self.holds("forced", use) and (
                (writes and any(self.holds("read_only", value) for value in joined))
                or (reads and any(map(self.races, writes)))
                or any(self.spoils(write, read) for write in writes for read in reads)
            ):
                refused.add(use.id)
            else:
                in_place.add(use)
                classes |= dict.fromkeys(joined, joined)
        return refused
