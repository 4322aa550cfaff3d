"""Runs the programs of programs.py on buffers, with any choice of in-place operands, and records all that they read."""

import random
from itertools import count

from whycopy.arithmetic.loops import ranges
from whycopy.facts.subsets import accessed_extents
from whycopy.frontend import attributes
from whycopy.frontend.facts.calls import callees

UNDEFINED = None
LOOPS = ("scf.for", "affine.for", "scf.while", "scf.forall")


class Buffer:
    """A view: a list of cells, which other views share."""

    def __init__(self, cells):
        self.cells = cells

    @staticmethod
    def of(values):
        return Buffer([[value] for value in values])

    def load(self):
        return [cell[0] for cell in self.cells]

    def store(self, values, start=0):
        for cell, value in zip(self.cells[start:], values, strict=False):
            cell[0] = value

    def is_same(self, other):
        return len(self.cells) == len(other.cells) and all(map(lambda a, b: a is b, self.cells, other.cells))


class _OutOfFuel(Exception):
    pass


def observations(program, function, out_of_place, seed):
    """What `function` reads and returns. With `out_of_place` None, every operation gets copies: value semantics."""
    machine = _Machine(program, out_of_place, seed)
    arguments = [machine.fresh(value.type) for value in function.regions[0].blocks[0].arguments[:3]]
    try:
        for result in machine.call(function, arguments):
            machine.seen += result.load()
    except _OutOfFuel:
        pass
    return machine.seen


def differ(expected, actual):
    """Where value semantics leaves an element undefined, any value will do."""
    return any(wanted is not UNDEFINED and wanted != got for wanted, got in zip(expected, actual, strict=True))


class _Machine:
    def __init__(self, program, out_of_place, seed):
        self.callees, self.out_of_place = program.derived(callees), out_of_place
        self.random, self.numbers = random.Random(seed), count(1)
        self.seen, self.constants, self.fuel, self.depth = [], {}, 600, 0
        self.i = self.random.choice([0, 0, 2, 4])

    def fresh(self, type):
        return Buffer.of([next(self.numbers) for _ in range(type.bytes // 4)])

    def call(self, function, tensors):
        self.depth += 1
        if self.depth > 12:
            raise _OutOfFuel
        results = self.region(function.regions[0], {}, [*tensors, None, None, None, self.i, 2, None])
        self.depth -= 1
        return results

    def region(self, region, values, arguments):
        block = region.blocks[0]
        while True:
            values.update(zip(block.arguments, arguments, strict=True))
            for op in block.operations:
                self.fuel -= 1
                if self.fuel < 0:
                    raise _OutOfFuel
                operands = [self.operand(use, values) for use in op.operands]
                if op.successors:
                    taken = self.random.choice(op.successors)
                    block, arguments = taken.block, [operands[index] for index in taken.operands]
                    break
                if op.name.endswith(("yield", "return", "condition")):
                    return [operand for operand in operands if isinstance(operand, Buffer)]
                values.update(zip(op.results, self.run(op, operands, values), strict=True))
            else:
                return []

    def operand(self, use, values):
        value = values.get(use.value)
        if not isinstance(value, Buffer) or (use.op.name == "tensor.parallel_insert_slice" and use.index == 1):
            return value
        return Buffer.of(value.load()) if self.out_of_place is None or use.id in self.out_of_place else value

    def start(self, use, values):
        offset = accessed_extents(use)[0][0]
        return offset if isinstance(offset, int) else values[offset.value]

    def run(self, op, operands, values):
        tensors = [operand for operand in operands if isinstance(operand, Buffer)]
        match op.name:
            case "arith.constant" if op.results[0].type.kind == "tensor":
                if op not in self.constants:
                    self.constants[op] = self.fresh(op.results[0].type)
                return [self.constants[op]]
            case "arith.constant":
                return [attributes.integer(op, "value")]
            case "arith.addi" | "affine.apply":
                return [self.i + 4]
            case "tensor.empty":
                return [Buffer.of([UNDEFINED] * (op.results[0].type.bytes // 4))]
            case "tensor.splat":
                return [self.fresh(op.results[0].type)]
            case "bufferization.alloc_tensor":
                return [Buffer.of(tensors[0].load())]
            case "tensor.cast" | "tensor.expand_shape" | "tensor.collapse_shape":
                return tensors
            case "arith.select":
                return [self.random.choice(tensors)]
            case "tensor.extract_slice":
                # A slice that sticks out is undefined behaviour; here it hangs over cells of its own.
                cells = tensors[0].cells[self.start(op.operands[0], values) :][:4]
                return [Buffer(cells + [[UNDEFINED] for _ in range(4 - len(cells))])]
            case "tensor.extract" | "vector.transfer_read":
                self.seen += tensors[0].load()[self.start(op.operands[0], values) :][
                    : 1 if op.name == "tensor.extract" else 4
                ]
                return [None]
            case "tensor.insert" | "vector.transfer_write":
                masked = op.name == "tensor.insert" or len(op.operands) > 3 or op.parent.name == "vector.mask"
                tensors[0].store(
                    [next(self.numbers) for _ in range(1 if masked else 4)], self.start(op.operands[1], values)
                )
                return tensors
            case name if name.endswith(("insert_slice", "materialize_in_destination", "linalg.copy")):
                start = self.start(op.operands[1], values) if op.name.startswith("tensor.") else 0
                for offset, cell in enumerate(tensors[0].cells):
                    tensors[1].store([cell[0]], start + offset)
                return tensors[1 : 1 + len(op.results)]
            case "linalg.fill":
                tensors[0].store(self.fresh(op.results[0].type).load())
                return tensors
            case "linalg.generic":
                return self.generic(op, tensors)
            case "scf.if" | "scf.index_switch" | "scf.execute_region" | "vector.mask" | "scf.forall.in_parallel":
                return self.region(self.random.choice(op.regions), values, [])
            case name if name in LOOPS:
                return self.loop(op, tensors, values)
            case "func.call" if self.callees[op][1].regions[0].blocks:
                return self.call(self.callees[op][1], tensors)
        return self.opaque(op, tensors)

    def opaque(self, op, tensors):
        """An operation without a body reads its tensors and then ruins them, as far as it is declared to."""
        declared = (
            attributes.elements(attributes.text(self.callees[op][1], "arg_attrs")) if op in self.callees else [""]
        )
        for tensor, access in zip(tensors, declared, strict=False):
            self.seen += tensor.load() if '"write"' not in access else []
        for tensor, access in zip(tensors, declared, strict=False):
            if '"read"' not in access and "read_only" not in op.attributes:
                tensor.store([-1] * len(tensor.cells))
        return [self.fresh(result.type) if result.type.kind == "tensor" else None for result in op.results]

    def generic(self, op, tensors):
        body = op.regions[0].blocks[0]
        first_only = "(0)" in attributes.text(op, "indexing_maps")
        for position in range(len(tensors[0].cells)):
            loaded = [
                tensor.cells[0 if first_only and not index else position][0] for index, tensor in enumerate(tensors)
            ]
            for output, use in zip(tensors[1:], body.operations[-1].operands, strict=True):
                element = loaded[use.value.index]
                output.store([element and element + 1000], position)
        return tensors[1:]

    def loop(self, op, carried, values):
        if op.name == "scf.while":
            while True:
                carried = self.trip(op.regions[0], values, [], carried)
                if self.random.random() < 0.4:
                    return carried
                carried = self.trip(op.regions[1], values, [], carried)
        for trip in range(min(ranges(op)[0][1] or self.random.choice([0, 2, 2]), 2)):
            if op.name == "scf.forall":
                self.region(op.regions[0], values, [trip, *carried])
            else:
                carried = self.trip(op.regions[0], values, [trip], carried)
        return carried

    def trip(self, region, values, counters, carried):
        """A region that yields another buffer than it was given passes on a copy."""
        yielded = self.region(region, values, [*counters, *carried])
        given = [*carried, None, None]
        return [
            new if old and new.is_same(old) else Buffer.of(new.load()) for new, old in zip(yielded, given, strict=False)
        ]
