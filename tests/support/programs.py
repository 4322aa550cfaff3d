"""Random valid MLIR that crowds few tensors with many reads, writes, regions and calls."""

import random

WHOLE, TILE = "tensor<8xf32>", "tensor<4xf32>"
SCALARS = "%f: f32, %v: vector<4xf32>, %m: vector<4xi1>, %i: index, %n: index, %c: i1"
SCALAR_NAMES, SCALAR_TYPES = "%f, %v, %m, %i, %n, %c", "f32, vector<4xf32>, vector<4xi1>, index, index, i1"
PRELUDE = [
    *(f"%c{number} = arith.constant {number} : index" for number in (0, 1, 2, 4)),
    "%j = arith.addi %i, %c4 : index",
    "%k = affine.apply affine_map<(d) -> (4 + d)>(%i)",
]
OFFSETS = ["0", "0", "4", "4", "%c0", "%c4", "2", "%i", "%j", "%k"]
INDICES = ["%c0", "%c0", "%c4", "%c2", "%i", "%j"]

PLAIN = [
    "empty",
    "constant",
    "fill",
    "fill",
    "insert",
    "insert",
    "extract",
    "extract",
    "generic",
    "generic",
    "cast",
    "select",
]
SUBSETS = ["extract_slice", "insert_slice", "tile", "tile", "transfer_read", "transfer_write"]
REGIONS = ["if_", "if_", "for_", "for_", "while_", "forall", "switch", "affine_for", "execute_region"]
RARE = ["call", "call", "call", "unknown", "materialize", "reshape", "copy", "copy", "masked", "to_buffer"]


def program(seed, forced_writes=True):
    """A module of up to four functions. A forced write makes One-Shot reject about every other program that has one."""
    return _Generator(seed, forced_writes).module()


class _Generator:
    def __init__(self, seed, forced_writes):
        self.random = random.Random(seed)
        self.lines, self.count, self.functions = [], 0, []
        # Each program draws on some families only, so that their members meet often.
        self.kinds = PLAIN + [kind for family in (SUBSETS * 2, REGIONS, RARE) if self.chance(0.6) for kind in family]
        self.kinds = [kind for kind in self.kinds if forced_writes or kind != "materialize"]

    def chance(self, probability):
        return self.random.random() < probability

    def name(self):
        self.count += 1
        return f"%t{self.count}"

    def pick(self, scope, type=None):
        """A tensor in scope, more often a recent one."""
        fitting = [entry for entry in scope if type in (None, entry[1])]
        chosen = self.random.choice(fitting[-3:] if self.chance(0.6) else fitting)
        return chosen if type is None else chosen[0]

    def define(self, scope, types, text):
        names = [self.name() for _ in types]
        self.lines.append(f"{', '.join(names)} = {text}" if names else text)
        scope += zip(names, types, strict=True)
        return names[0] if names else None

    def types(self, fewest=0):
        return [self.random.choice([WHOLE, WHOLE, TILE]) for _ in range(self.random.randint(fewest, 2))]

    def passed(self, scope, types):
        return f"{', '.join(self.pick(scope, type) for type in types)} : {', '.join(types)}" if types else ""

    def module(self):
        count = self.random.randint(2, 4) if "call" in self.kinds else 1
        signatures = [(f"@f{number}", self.types()) for number in range(count)]
        for number, (name, results) in enumerate(signatures):
            self.functions = signatures if self.chance(0.1) else signatures[:number]
            marks = ["", "", "", "", " {bufferization.writable = false}"]
            marks += (
                [f' {{bufferization.access = "{access}"}}' for access in ("read", "write")] if self.chance(0.2) else []
            )
            scope = [(self.name(), type) for type in (WHOLE, WHOLE, TILE)]
            parameters = ", ".join(f"{value}: {type}{self.random.choice(marks)}" for value, type in scope)
            head = f"func.func private {name}({parameters}, {SCALARS}) -> ({', '.join(results)})"
            if number < count - 1 and self.chance(0.15):
                self.lines.append(head.replace(marks[4], ""))
                continue
            self.lines += [head + " {", *PRELUDE]
            self.region(scope, 0, "return", results, blocks=self.random.randint(2, 6) if self.chance(0.4) else 1)
            self.lines.append("}")
        return "\n".join(self.lines) + "\n"

    def operations(self, scope, depth, most):
        for _ in range(self.random.randint(most // 3, most)):
            kind = self.random.choice(self.kinds)
            if depth < 3 or kind not in REGIONS:
                getattr(self, kind)(scope, depth)

    def region(self, outer, depth, terminator, results, blocks=1):
        successors = [
            [number + 1, *([self.random.randint(1 if self.chance(0.4) else number + 1, blocks - 1)] * self.chance(0.7))]
            for number in range(blocks - 1)
        ]
        # An arm that skips its neighbour makes a diamond.
        for number in range(1, blocks - 2):
            if number + 1 in successors[number - 1] and self.chance(0.7):
                successors[number][0] = number + 2
        arguments = [[], *(self.types() if self.chance(0.6) else [] for _ in range(blocks - 1))]
        dominators, defined = _dominators([*successors, []]), []
        for number in range(blocks):
            own = [(self.name(), type) for type in arguments[number]]
            if number:
                self.lines.append(
                    f"^b{number}({', '.join(f'{name}: {type}' for name, type in own)}):".replace("()", "")
                )
            inherited = outer + [
                entry for block in sorted(dominators[number]) if block < number for entry in defined[block]
            ]
            scope = inherited + own
            self.operations(scope, depth, 8 if blocks == 1 and not depth else 3)
            defined.append(scope[len(inherited) :])
            if number == blocks - 1:
                self.lines.append(f"{terminator} {self.passed(scope, results)}")
                return
            targets = [f"^b{to}({self.passed(scope, arguments[to])})".replace("()", "") for to in successors[number]]
            self.lines.append(f"cf.br {targets[0]}" if len(targets) == 1 else f"cf.cond_br %c, {', '.join(targets)}")

    def empty(self, scope, depth):
        type = self.random.choice([WHOLE, TILE])
        self.define(
            scope, [type], f"{self.random.choice(['tensor.empty()', 'tensor.empty()', 'tensor.splat %f'])} : {type}"
        )

    def constant(self, scope, depth):
        if self.chance(0.3):
            self.define(scope, [WHOLE], f"arith.constant dense<1.0> : {WHOLE}")

    def fill(self, scope, depth):
        name, type = self.pick(scope)
        self.define(scope, [type], f"linalg.fill ins(%f : f32) outs({name} : {type}) -> {type}")

    def insert(self, scope, depth):
        name, type = self.pick(scope)
        self.define(scope, [type], f"tensor.insert %f into {name}[%i] : {type}")

    def extract(self, scope, depth):
        name, type = self.pick(scope)
        self.lines.append(f"{self.name()} = tensor.extract {name}[%i] : {type}")

    def generic(self, scope, depth):
        type, outputs = self.pick(scope)[1], self.random.choice([1, 1, 2])
        maps = [
            f"affine_map<(d) -> ({'d' if position or self.chance(0.8) else '0'})>" for position in range(1 + outputs)
        ]
        arguments = [self.name() for _ in maps]
        self.define(
            scope,
            [type] * outputs,
            f'linalg.generic {{indexing_maps = [{", ".join(maps)}], iterator_types = ["parallel"]}} '
            f"ins({self.passed(scope, [type])}) outs({self.passed(scope, [type] * outputs)}) {{\n"
            f"^bb0({', '.join(f'{name}: f32' for name in arguments)}):\n"
            f"linalg.yield {', '.join(self.random.choice([*arguments, arguments[0]]) for _ in range(outputs))} : "
            f"{', '.join(['f32'] * outputs)}\n}} -> ({', '.join([type] * outputs)})",
        )

    def cast(self, scope, depth):
        name, type = self.pick(scope)
        self.define(scope, [type], f"tensor.cast {name} : {type} to {type}")

    def select(self, scope, depth):
        name, type = self.pick(scope)
        self.define(scope, [type], f"arith.select %c, {name}, {self.pick(scope, type)} : {type}")

    def extract_slice(self, scope, depth, whole=None, offset=None):
        box = f"{whole or self.pick(scope, WHOLE)}[{offset or self.random.choice(OFFSETS)}] [4] [1]"
        self.define(scope, [TILE], f"tensor.extract_slice {box} : {WHOLE} to {TILE}")

    def insert_slice(self, scope, depth, whole=None, offset=None):
        box = f"{whole or self.pick(scope, WHOLE)}[{offset or self.random.choice(OFFSETS)}] [4] [1]"
        self.define(scope, [WHOLE], f"tensor.insert_slice {self.pick(scope, TILE)} into {box} : {TILE} into {WHOLE}")

    def tile(self, scope, depth):
        whole, offset = self.pick(scope, WHOLE), self.random.choice(OFFSETS)
        self.extract_slice(scope, depth, whole, offset)
        inner = [scope[-1], (whole, WHOLE)] if self.chance(0.7) else list(scope)
        self.operations(inner, depth + 1, 3)
        scope += [entry for entry in inner if entry not in scope]
        self.insert_slice(scope, depth, whole, offset if self.chance(0.8) else None)

    def transfer_read(self, scope, depth):
        name, type = self.pick(scope)
        self.lines.append(
            f"{self.name()} = vector.transfer_read {name}[{self.random.choice(INDICES)}], %f : {type}, vector<4xf32>"
        )

    def transfer_write(self, scope, depth):
        name, type = self.pick(scope)
        place = f"{name}[{self.random.choice(INDICES)}]{', %m' * self.chance(0.1)}"
        self.define(scope, [type], f"vector.transfer_write %v, {place} : vector<4xf32>, {type}")

    def masked(self, scope, depth):
        name, type = self.pick(scope)
        write = f"vector.transfer_write %v, {name}[%c0] : vector<4xf32>, {type}"
        self.define(scope, [type], f"vector.mask %m {{ {write} }} : vector<4xi1> -> {type}")

    def reshape(self, scope, depth):
        square, view = self.name(), f"{self.pick(scope, TILE)} [[0, 1]] output_shape [2, 2]"
        self.lines.append(f"{square} = tensor.expand_shape {view} : {TILE} into tensor<2x2xf32>")
        self.define(scope, [TILE], f"tensor.collapse_shape {square} [[0, 1]] : tensor<2x2xf32> into {TILE}")

    def copy(self, scope, depth):
        name, type = self.pick(scope)
        into = f"linalg.copy ins({name} : {type}) outs({self.pick(scope, type)} : {type}) -> {type}"
        self.define(scope, [type], into if self.chance(0.7) else f"bufferization.alloc_tensor() copy({name}) : {type}")

    def to_buffer(self, scope, depth):
        name, type = self.pick(scope)
        mark = " read_only" * self.chance(0.5)
        self.lines.append(
            f"{self.name()} = bufferization.to_buffer {name}{mark} : {type} to {type.replace('tensor', 'memref')}"
        )

    def materialize(self, scope, depth):
        name, type = self.pick(scope)
        text = (
            f"bufferization.materialize_in_destination {name} in {self.pick(scope, type)} : ({type}, {type}) -> {type}"
        )
        self.define(scope, [type], text)

    def unknown(self, scope, depth):
        (name, type), results = self.pick(scope), self.types() if self.chance(0.4) else []
        self.define(scope, results, f'"other.op"({name}) : ({type}) -> ({", ".join(results)})')

    def call(self, scope, depth):
        if self.functions:
            name, results = self.random.choice(self.functions)
            tensors = ", ".join(self.pick(scope, type) for type in (WHOLE, WHOLE, TILE))
            signature = f"({WHOLE}, {WHOLE}, {TILE}, {SCALAR_TYPES}) -> ({', '.join(results)})"
            self.define(scope, results, f"func.call {name}({tensors}, {SCALAR_NAMES}) : {signature}")

    def with_regions(self, scope, results, head, *parts):
        """`parts` are lines, or functions that add some. The results come into scope afterwards."""
        made = []
        self.define(made, results, head)
        for part in parts:
            part() if callable(part) else self.lines.append(part)
        scope += made

    def body(self, scope, depth, results, terminator="scf.yield", blocks=1):
        return lambda: self.region(scope, depth + 1, terminator, results, blocks)

    def if_(self, scope, depth):
        results = self.types()
        arm = self.body(scope, depth, results)
        self.with_regions(scope, results, f"scf.if %c -> ({', '.join(results)}) {{", arm, "} else {", arm, "}")

    def switch(self, scope, depth):
        results = self.types()
        arm, arrow = self.body(scope, depth, results), f" -> {', '.join(results)}" if results else ""
        self.with_regions(
            scope, results, f"scf.index_switch %i{arrow} case 0 {{", arm, "} case 1 {", arm, "} default {", arm, "}"
        )

    def execute_region(self, scope, depth):
        results = self.types()
        body = self.body(scope, depth, results, blocks=self.random.randint(1, 4))
        self.with_regions(scope, results, f"scf.execute_region -> ({', '.join(results)}) {{", body, "}")

    def carried(self, scope, results):
        arguments = [(self.name(), type) for type in results]
        return scope + arguments, ", ".join(f"{name} = {self.pick(scope, type)}" for name, type in arguments)

    def for_(self, scope, depth, dialect="scf"):
        results = self.types()
        inner, inits = self.carried(scope, results)
        bounds = f"%c0 to {self.random.choice(['%n', '%c4'])} step %c1" if dialect == "scf" else "0 to 4"
        head = f"{dialect}.for {self.name()} = {bounds}" + (
            f" iter_args({inits}) -> ({', '.join(results)})" if results else ""
        )
        self.with_regions(scope, results, head + " {", self.body(inner, depth, results, f"{dialect}.yield"), "}")

    def affine_for(self, scope, depth):
        self.for_(scope, depth, "affine")

    def while_(self, scope, depth):
        inputs = self.types(1)
        results = inputs if self.chance(0.8) else self.types(1)
        inner, inits = self.carried(scope, inputs)
        after = [(self.name(), type) for type in results]
        self.with_regions(
            scope,
            results,
            f"scf.while ({inits}) : ({', '.join(inputs)}) -> ({', '.join(results)}) {{",
            self.body(inner, depth, results, "scf.condition(%c)"),
            f"}} do {{\n^bb0({', '.join(f'{name}: {type}' for name, type in after)}):",
            self.body(scope + after, depth, inputs),
            "}",
        )

    def forall(self, scope, depth):
        results = [WHOLE] * self.random.randint(1, 2)
        inner, inits = self.carried(scope, results)
        shared, offset = [name for name, _ in inner[-len(results) :]], self.random.choice(OFFSETS)

        def body():
            if self.chance(0.7):
                self.extract_slice(inner, depth, shared[0], offset)
            self.operations(inner, depth + 1, 3)
            self.lines.append("scf.forall.in_parallel {")
            for name in shared:
                box = f"{name}[{offset}] [4] [1] : {TILE} into {WHOLE}"
                self.lines.append(f"tensor.parallel_insert_slice {self.pick(inner, TILE)} into {box}")

        head = f"scf.forall ({self.name()}) in ({self.random.choice(['1', '2', '%n'])}) shared_outs({inits})"
        self.with_regions(scope, results, f"{head} -> ({', '.join(results)}) {{", body, "}", "}")


def _dominators(successors):
    blocks = range(len(successors))
    dominators = [{0}, *(set(blocks) for _ in blocks[1:])]
    for _ in blocks:
        for block in blocks[1:]:
            before = [dominators[other] for other in blocks if block in successors[other]]
            dominators[block] = {block} | (set.intersection(*before) if before else set())
    return dominators
