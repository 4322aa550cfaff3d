"""Random options for the pass, and random programs whose copies depend on layouts and memory spaces."""

import math
import random

_PARALLEL_CHECK = {"llvm-22": "check-parallel-regions", "llvm-24": "may-have-parallel-regions"}
_DIALECTS = ["arith", "bufferization", "cf", "func", "linalg", "scf", "tensor", "vector"]
_SHAPES = [(4, 6), (2, 6), (4, 3), (2, 3), (1, 6), (4, 1), (24,), (12,), (6,), (2, 2, 6), (None, 6), (4, None)]
_SCALARS = "%f: f32, %i: index, %n: index, %c: i1"


def option_string(seed, model):
    draw = random.Random(seed)
    chances = {
        "bufferize-function-boundaries": 0.75,
        "allow-unknown-ops": 0.8,
        "allow-return-allocs-from-loops": 0.8,
        f"analysis-heuristic={draw.choice(['top-down', 'bottom-up-from-terminators'])}": 0.3,
        f"{_PARALLEL_CHECK[model]}=false": 0.2,
        f"function-boundary-type-conversion={draw.choice(['identity', 'identity', 'fully-dynamic'])}-layout-map": 0.5,
        "unknown-type-conversion=identity-layout-map": 0.4,
        draw.choice(["must-infer-memory-space", "use-encoding-for-memory-space"]): 0.1,
        f"dialect-filter={','.join(draw.sample(_DIALECTS, draw.randint(5, 7)))}": 0.15,
    }
    words = [word for word, chance in chances.items() if draw.random() < chance]
    if draw.random() < 0.2:
        has_functions = "bufferize-function-boundaries" in words
        words.append("no-analysis-func-filter=f0" if has_functions and draw.random() < 0.5 else "copy-before-write")
    return " ".join(words)


def view_program(seed):
    """Two functions that slice, reshape, merge, pass and return tensors."""
    return _Generator(seed).module()


def _sizes(shape):
    return "x".join("?" if size is None else str(size) for size in shape)


def _tensor(shape):
    return f"tensor<{_sizes(shape)}xf32>"


class _Generator:
    def __init__(self, seed):
        self.random, self.lines, self.count, self.callee = random.Random(seed), [], 0, None
        self.has_spaces = self.random.random() < 0.15

    def module(self):
        for name in ("f0", "f1"):
            scope = [(self.name(), self.random.choice(_SHAPES)) for _ in range(2)]
            arguments = ", ".join(f"{value}: {_tensor(shape)}{self.layout_mark(shape)}" for value, shape in scope)
            head, shapes = len(self.lines), [shape for _, shape in scope]
            self.operations(scope, 0, self.random.randint(2, 7))
            value, shape = self.pick(scope)
            self.lines.insert(head, f"func.func @{name}({arguments}, {_SCALARS}) -> {_tensor(shape)} {{")
            self.lines += [f"return {value} : {_tensor(shape)}", "}"]
            self.callee = shapes, shape
        return "\n".join(self.lines) + "\n"

    def layout_mark(self, shape):
        if self.random.random() > 0.1:
            return ""
        dimensions = ", ".join(f"d{dimension}" for dimension in range(len(shape)))
        return f" {{bufferization.buffer_layout = affine_map<({dimensions}) -> ({dimensions})>}}"

    def name(self):
        self.count += 1
        return f"%t{self.count}"

    def pick(self, scope):
        return self.random.choice(scope[-2:] if self.random.random() < 0.7 else scope)

    def of_shape(self, scope, shape):
        fitting = [value for value, each in scope if each == shape]
        return self.random.choice(fitting) if fitting and self.random.random() < 0.85 else self.new(scope, 0, shape)

    def define(self, scope, shape, text):
        scope.append((self.name(), shape))
        self.lines.append(f"{scope[-1][0]} = {text}")
        return scope[-1][0]

    def operations(self, scope, depth, count):
        kinds = [self.new, self.fill, self.slice, self.slice, self.slice, self.collapse, self.collapse, self.expand]
        kinds += [self.cast, self.select, self.call, self.to_buffer, self.to_tensor, self.reshape, self.pad]
        for _ in range(count):
            self.random.choice(kinds + [self.branch, self.loop] * (depth < 2))(scope, depth)

    def space(self):
        return self.has_spaces and self.random.random() < 0.5

    def new(self, scope, depth, shape=None):
        shape = shape or self.random.choice(_SHAPES)
        sizes = ", ".join("%n" for size in shape if size is None)
        makers = [
            f"tensor.empty({sizes})",
            f"bufferization.alloc_tensor({sizes})" + " {memory_space = 1}" * self.space(),
        ]
        makers += ["tensor.splat %f", "arith.constant dense<1.0>"] * (not sizes)
        return self.define(scope, shape, f"{self.random.choice(makers)} : {_tensor(shape)}")

    def fill(self, scope, depth):
        value, shape = self.pick(scope)
        self.define(scope, shape, f"linalg.fill ins(%f : f32) outs({value} : {_tensor(shape)}) -> {_tensor(shape)}")

    def slice(self, scope, depth):
        value, shape = self.pick(scope)
        extents = []
        for size in shape:
            half = max((size or 4) // 2, 1)
            parts = [
                (0, half, 1),
                (0, 1, 1),
                (0, None, 1),
                ("%i", half, 1),
                (0, half, 2),
                ((size or 4) - half, half, 1),
            ]
            extents.append((0, size, 1) if self.random.random() < 0.5 else self.random.choice(parts))
        result = tuple(size for _, size, _ in extents)
        if result[0] == 1 and len(result) > 1 and self.random.random() < 0.5:
            result = result[1:]
        lists = " ".join(
            f"[{', '.join('%n' if e is None else str(e) for e in each)}]" for each in zip(*extents, strict=True)
        )
        self.define(scope, result, f"tensor.extract_slice {value}{lists} : {_tensor(shape)} to {_tensor(result)}")

    def collapse(self, scope, depth):
        value, shape = self.pick(scope)
        if len(shape) > 1:
            at = self.random.randrange(len(shape) - 1)
            groups = [[each] for each in range(at)] + [[at, at + 1]] + [[each] for each in range(at + 2, len(shape))]
            merged = None if None in shape[at : at + 2] else shape[at] * shape[at + 1]
            result = (*shape[:at], merged, *shape[at + 2 :])
            self.define(
                scope, result, f"tensor.collapse_shape {value} {groups} : {_tensor(shape)} into {_tensor(result)}"
            )

    def expand(self, scope, depth):
        value, shape = self.pick(scope)
        if None not in shape and len(shape) < 3:
            outer = 2 if shape[0] % 2 == 0 else 1
            result, groups = (outer, shape[0] // outer, *shape[1:]), [[0, 1], [2]][: len(shape)]
            text = f"{value} {groups} output_shape {list(result)} : {_tensor(shape)} into {_tensor(result)}"
            self.define(scope, result, f"tensor.expand_shape {text}")

    def cast(self, scope, depth):
        value, shape = self.pick(scope)
        result = (*shape[:-1], None) if self.random.random() < 0.5 else (None, *shape[1:])
        self.define(scope, result, f"tensor.cast {value} : {_tensor(shape)} to {_tensor(result)}")

    def reshape(self, scope, depth):
        value, shape = self.pick(scope)
        if None not in shape:
            result, sizes = (math.prod(shape),), self.name()
            self.lines.append(f"{sizes} = arith.constant dense<{result[0]}> : tensor<1xi64>")
            signature = f"({_tensor(shape)}, tensor<1xi64>) -> {_tensor(result)}"
            self.define(scope, result, f"tensor.reshape {value}({sizes}) : {signature}")

    def pad(self, scope, depth):
        value, shape = self.pick(scope)
        if None not in shape and self.random.random() < 0.3:
            result = tuple(size + 2 for size in shape)
            indices = ", ".join(f"{self.name()}: index" for _ in shape)
            text = f"low{[1] * len(shape)} high{[1] * len(shape)} {{ ^bb0({indices}): tensor.yield %f : f32 }}"
            self.define(scope, result, f"tensor.pad {value} {text} : {_tensor(shape)} to {_tensor(result)}")

    def select(self, scope, depth):
        value, shape = self.pick(scope)
        self.define(scope, shape, f"arith.select %c, {value}, {self.of_shape(scope, shape)} : {_tensor(shape)}")

    def memref(self, shape):
        strides = ", ".join(str(8 ** (len(shape) - 1 - dimension)) for dimension in range(len(shape)))
        dynamic = f", strided<[{', '.join('?' * len(shape))}], offset: ?>"
        layout = self.random.choice(["", "", dynamic, f", strided<[{strides}]>", f", strided<[{strides}], offset: 6>"])
        return f"memref<{_sizes(shape)}xf32{layout}{', 1' * self.space()}>"

    def to_buffer(self, scope, depth):
        value, shape = self.pick(scope)
        buffer, type = self.name(), self.memref(shape)
        self.lines.append(f"{buffer} = bufferization.to_buffer {value} read_only : {_tensor(shape)} to {type}")
        self.lines.append(f"{self.name()} = memref.load {buffer}[{', '.join('%i' for _ in shape)}] : {type}")

    def to_tensor(self, scope, depth):
        shape, buffer = self.random.choice(_SHAPES), self.name()
        type = self.memref(shape)
        self.lines.append(f"{buffer} = ub.poison : {type}")
        self.define(scope, shape, f"bufferization.to_tensor {buffer} restrict writable : {type} to {_tensor(shape)}")

    def call(self, scope, depth):
        if self.callee:
            shapes, result = self.callee
            passed = ", ".join([self.of_shape(scope, shape) for shape in shapes])
            types = f"({', '.join(map(_tensor, shapes))}, f32, index, index, i1) -> {_tensor(result)}"
            self.define(scope, result, f"func.call @f0({passed}, %f, %i, %n, %c) : {types}")

    def body(self, scope, depth, shape, last=None):
        inner = list(scope)
        self.operations(inner, depth + 1, self.random.randint(0, 2))
        self.lines.append(f"scf.yield {last or self.of_shape(inner, shape)} : {_tensor(shape)}")

    def branch(self, scope, depth):
        shape, made = self.pick(scope)[1], []
        self.define(made, shape, f"scf.if %c -> {_tensor(shape)} {{")
        for ending in ("} else {", "}"):
            self.body(scope, depth, shape)
            self.lines.append(ending)
        scope += made

    def loop(self, scope, depth):
        (value, shape), argument, made = self.pick(scope), self.name(), []
        head = f"{self.name()} = %i to %n step %n iter_args({argument} = {value}) -> {_tensor(shape)}"
        self.define(made, shape, f"scf.for {head} {{")
        self.body([*scope, (argument, shape)], depth, shape, argument if self.random.random() < 0.7 else None)
        self.lines.append("}")
        scope += made
