"""Long inputs of any size, each hard for One-Shot or for whycopy in its own way.

Usage: python -m bench.shapes SHAPE SIZE
"""

import sys

ROW, SQUARE, TILE = "tensor<32xf32>", "tensor<16x16xf32>", "tensor<8xf32>"
SCALARS = "%at: index, %x: f32, %flag: i1"
SHAPES = {}


def shape(lines):
    SHAPES[lines.__name__.replace("_", "-")] = lambda size: "\n".join(lines(size)) + "\n"
    return lines


def function(parameters, result, body, returned, name="main"):
    return [f"func.func @{name}({parameters}, {SCALARS}) -> {result} {{", *body, f"  return {returned} : {result}", "}"]


def update(result, tensor):
    return f"  {result} = tensor.insert %x into {tensor}[%at] : {ROW}"


def load(result, tensor):
    return f"  {result} = tensor.extract {tensor}[%at] : {ROW}"


def negate(result, source, destination, type=ROW):
    traits = 'indexing_maps = [affine_map<(d) -> (d)>, affine_map<(d) -> (d)>], iterator_types = ["parallel"]'
    body = "^bb0(%in: f32, %old: f32):\n    %negated = arith.negf %in : f32\n    linalg.yield %negated : f32"
    operands = f"ins({source} : {type}) outs({destination} : {type})"
    return f"  {result} = linalg.generic {{{traits}}} {operands} {{\n  {body}\n  }} -> {type}"


def repeat(size, step):
    return [line for number in range(size) for line in step(number)]


@shape
def chain(size):
    """Each step reads the latest row and updates it."""
    return function(
        f"%row0: {ROW}",
        ROW,
        repeat(size, lambda n: [load(f"%old{n}", f"%row{n}"), update(f"%row{n + 1}", f"%row{n}")]),
        f"%row{size}",
    )


@shape
def shared(size):
    """All layers accumulate into one fill, and transpose into one scratch tensor."""

    def layer(n):
        yield f"  %sum{n} = linalg.matmul ins(%in{n}, %w : {SQUARE}, {SQUARE}) outs(%filled : {SQUARE}) -> {SQUARE}"
        yield f"  %in{n + 1} = linalg.transpose ins(%sum{n} : {SQUARE}) outs(%blank : {SQUARE}) permutation = [1, 0]"

    start = [
        f"  %blank = tensor.empty() : {SQUARE}",
        f"  %filled = linalg.fill ins(%x : f32) outs(%blank : {SQUARE}) -> {SQUARE}",
    ]
    return function(f"%in0: {SQUARE}, %w: {SQUARE}", SQUARE, start + repeat(size, layer), f"%in{size}")


def put_tile(n, whole):
    return f"  %all{n + 1} = tensor.insert_slice %tile{n} into %all{n}[{8 * n}] [8] [1] : {TILE} into {whole}"


def fill_tile(n, destination):
    return f"  %tile{n} = linalg.fill ins(%x : f32) outs({destination} : {TILE}) -> {TILE}"


@shape
def slices(size):
    """Each step takes a tile, fills it and puts it back."""
    whole = f"tensor<{8 * size}xf32>"

    def step(n):
        yield f"  %part{n} = tensor.extract_slice %all{n}[{8 * n}] [8] [1] : {whole} to {TILE}"
        yield from (fill_tile(n, f"%part{n}"), put_tile(n, whole))

    return function(f"%all0: {whole}", whole, repeat(size, step), f"%all{size}")


@shape
def concat(size):
    """All tiles are made in one scratch tensor before the first is inserted."""
    whole = f"tensor<{8 * size}xf32>"
    fills, puts = [fill_tile(n, "%blank") for n in range(size)], [put_tile(n, whole) for n in range(size)]
    return function(f"%all0: {whole}", whole, [f"  %blank = tensor.empty() : {TILE}", *fills, *puts], f"%all{size}")


@shape
def ladder(size):
    """Diamonds of blocks, with a read on one side and a write on the other."""

    def diamond(n):
        yield f"  cf.cond_br %flag, ^look{n}, ^change{n}\n^look{n}:"
        yield from (load(f"%old{n}", f"%row{n}"), f"  cf.br ^join{n}(%row{n} : {ROW})\n^change{n}:")
        yield from (update(f"%new{n}", f"%row{n}"), f"  cf.br ^join{n}(%new{n} : {ROW})\n^join{n}(%row{n + 1}: {ROW}):")

    return function(f"%row0: {ROW}", ROW, repeat(size, diamond), f"%row{size}")


@shape
def block_loops(size):
    """Loops made of blocks, one after another."""

    def loop(n):
        yield f"  cf.br ^loop{n}(%row{n} : {ROW})\n^loop{n}(%carried{n}: {ROW}):"
        yield from (load(f"%old{n}", f"%carried{n}"), update(f"%row{n + 1}", f"%carried{n}"))
        yield f"  cf.cond_br %flag, ^loop{n}(%row{n + 1} : {ROW}), ^after{n}\n^after{n}:"

    return function(f"%row0: {ROW}", ROW, repeat(size, loop), f"%row{size}")


def call_graph(size, callee):
    for n in range(size):
        call = f"  %back = func.call @f{callee(n)}(%row, %at, %x, %flag) : ({ROW}, index, f32, i1) -> {ROW}"
        body = [call, update("%new", "%back")] if n else [update("%new", "%row")]
        yield from function(f"%row: {ROW}", ROW, body, "%new", f"f{n}")


@shape
def calls(size):
    """A binary tree of callers."""
    return call_graph(size, lambda n: n // 2)


@shape
def call_chain(size):
    return call_graph(size, lambda n: n - 1)


@shape
def functions(size):
    """Tiny functions with one copy each."""
    return repeat(
        size, lambda n: function(f"%row: {ROW}", ROW, [update("%new", "%row"), load("%old", "%row")], "%new", f"f{n}")
    )


@shape
def readers(size):
    """One write, then many reads of what it would overwrite."""
    return function(
        f"%row: {ROW}", ROW, [update("%new", "%row"), *(load(f"%old{n}", "%row") for n in range(size))], "%new"
    )


@shape
def loop_nest(size):
    """Each loop updates its iter_arg and hands it to the next one in."""

    def opening(n):
        yield f"  %done{n} = scf.for %i{n} = %at to %at step %at iter_args(%carried{n} = %row{n}) -> {ROW} {{"
        yield update(f"%row{n + 1}", f"%carried{n}")

    closing = [f"  scf.yield {f'%done{n + 1}' if n + 1 < size else f'%row{size}'} : {ROW}\n  }}" for n in range(size)]
    return function(f"%row0: {ROW}", ROW, repeat(size, opening) + closing[::-1], "%done0")


@shape
def if_nest(size):
    """A chain of else-ifs, each of which updates the same tensor."""

    def opening(n):
        yield from (f"  %done{n} = scf.if %flag -> {ROW} {{", update(f"%new{n}", "%row"))
        yield f"  scf.yield %new{n} : {ROW}\n  }} else {{"

    closing = [f"  scf.yield {f'%done{n + 1}' if n + 1 < size else '%row'} : {ROW}\n  }}" for n in range(size)]
    return function(f"%row: {ROW}", ROW, repeat(size, opening) + closing[::-1], "%done0")


@shape
def guarded_updates(size):
    """Conditional updates of a slice, one after another, which is then put back."""

    def step(n):
        yield from (f"  %row{n + 1} = scf.if %flag -> {ROW} {{", update(f"%new{n}", f"%row{n}"))
        yield f"  scf.yield %new{n} : {ROW}\n  }} else {{\n  scf.yield %row{n} : {ROW}\n  }}"

    take = f"  %row0 = tensor.extract_slice %all[0] [32] [1] : tensor<64xf32> to {ROW}"
    put = f"  %result = tensor.insert_slice %row{size} into %all[0] [32] [1] : {ROW} into tensor<64xf32>"
    return function("%all: tensor<64xf32>", "tensor<64xf32>", [take, *repeat(size, step), put], "%result")


@shape
def write_backs(size):
    """Each step updates a tensor and copies the result back into it."""

    def step(n):
        yield update(f"%new{n}", f"%row{n}")
        yield f"  %row{n + 1} = linalg.copy ins(%new{n} : {ROW}) outs(%row{n} : {ROW}) -> {ROW}"

    return function(f"%row0: {ROW}", ROW, repeat(size, step), f"%row{size}")


@shape
def scratch_loops(size):
    """Loops that each yield a write into one scratch tensor, which `loop-destination` folds."""

    def loop(n):
        yield f"  %row{n + 1} = scf.for %i{n} = %c0 to %at step %at iter_args(%carried{n} = %row{n}) -> {ROW} {{"
        yield f"    %old{n} = vector.transfer_read %carried{n}[%c0], %x : {ROW}, vector<32xf32>"
        yield f"    %new{n} = vector.transfer_write %old{n}, %blank[%c0] : vector<32xf32>, {ROW}"
        yield f"    scf.yield %new{n} : {ROW}\n  }}"

    start = ["  %c0 = arith.constant 0 : index", f"  %blank = tensor.empty() : {ROW}"]
    return function(f"%row0: {ROW}", ROW, start + repeat(size, loop), f"%row{size}")


@shape
def carried(size):
    """One loop that carries many rows, and updates each where it is."""
    types = ", ".join([ROW] * size)
    rows, inits, news, results = (
        ", ".join(form.format(n) for n in range(size))
        for form in ("%row{0}: " + ROW, "%old{0} = %row{0}", "%new{0}", "%all#{0}")
    )
    body = [f"  %all:{size} = scf.for %i = %at to %at step %at iter_args({inits}) -> ({types}) {{"]
    body += [negate(f"%new{n}", f"%old{n}", f"%old{n}") for n in range(size)]
    body += [f"    scf.yield {news} : {types}", "  }"]
    return [f"func.func @main({rows}, {SCALARS}) -> ({types}) {{", *body, f"  return {results} : {types}", "}"]


def fresh_row(result, source):
    yield f"  {result}_blank = tensor.empty() : {ROW}"
    yield negate(result, source, f"{result}_blank")


@shape
def producers(size):
    """Elementwise operations in front of a tiled loop, which `producer-fusion` moves into it one after another."""
    place = "[%i] [8] [1]"
    loop = [
        f"  %result = scf.forall (%i) = (0) to (32) step (8) shared_outs(%all = %target) -> ({ROW}) {{",
        f"    %input = tensor.extract_slice %row{size}{place} : {ROW} to {TILE}",
        f"    %output = tensor.extract_slice %all{place} : {ROW} to {TILE}",
        negate("%tile", "%input", "%output", TILE),
        "    scf.forall.in_parallel {",
        f"      tensor.parallel_insert_slice %tile into %all{place} : {TILE} into {ROW}",
        "    }\n  }",
    ]
    steps = repeat(size, lambda n: fresh_row(f"%row{n + 1}", f"%row{n}"))
    return function(f"%row0: {ROW}, %target: {ROW}", ROW, steps + loop, "%result")


@shape
def concats(size):
    """Each step appends a new tile to all before it."""

    def step(n):
        before, after = (f"tensor<{8 * count}xf32>" for count in (n + 1, n + 2))
        yield from (f"  %blank{n} = tensor.empty() : {TILE}", fill_tile(n, f"%blank{n}"))
        yield f"  %all{n + 1} = tensor.concat dim(0) %all{n}, %tile{n} : ({before}, {TILE}) -> {after}"

    return function(f"%all0: {TILE}", f"tensor<{8 * size + 8}xf32>", repeat(size, step), f"%all{size}")


@shape
def pads(size):
    """Each layer computes a row, pads it, and goes on with a window of that."""

    def layer(n):
        yield from fresh_row(f"%inner{n}", f"%row{n}")
        yield f"  %wide{n} = tensor.pad %inner{n} low[1] high[1] {{\n  ^bb0(%i: index):\n    tensor.yield %x : f32"
        yield f"  }} : {ROW} to tensor<34xf32>"
        yield f"  %row{n + 1} = tensor.extract_slice %wide{n}[%at] [32] [1] : tensor<34xf32> to {ROW}"

    return function(f"%row0: {ROW}", ROW, repeat(size, layer), f"%row{size}")


@shape
def backed(size):
    """Rows that live in memrefs, each with a copy whose fold has to look at the stores between."""

    def step(n):
        yield f"  %memory{n} = memref.alloc() : memref<32xf32>\n  memref.store %x, %memory{n}[%at] : memref<32xf32>"
        yield f"  %row{n} = bufferization.to_tensor %memory{n} restrict writable : memref<32xf32> to {ROW}"
        yield from (update(f"%new{n}", f"%row{n}"), load(f"%old{n}", f"%row{n}"), load(f"%seen{n}", f"%new{n}"))
        yield f"  %sum{n} = arith.addf %old{n}, %seen{n} : f32\n  memref.store %sum{n}, %out[%at] : memref<32xf32>"

    return function("%out: memref<32xf32>", "f32", repeat(size, step), "%x")


@shape
def scans(size):
    """Loops that each compute their next state in a new tensor, as exported recurrences do."""

    def loop(n):
        yield f"  %row{n + 1} = scf.for %i{n} = %at to %at step %at iter_args(%state{n} = %row{n}) -> {ROW} {{"
        yield from fresh_row(f"%next{n}", f"%state{n}")
        yield f"  scf.yield %next{n} : {ROW}\n  }}"

    return function(f"%row0: {ROW}", ROW, repeat(size, loop), f"%row{size}")


@shape
def selects(size):
    """Each step may keep the last row or take a new one, and the last is updated."""

    def step(n):
        yield f"  %other{n} = tensor.splat %x : {ROW}"
        yield f"  %row{n + 1} = arith.select %flag, %row{n}, %other{n} : {ROW}"

    return function(f"%row0: {ROW}", ROW, [*repeat(size, step), update("%new", f"%row{size}")], "%new")


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in SHAPES:
        sys.exit(f"{__doc__}\nShapes: {', '.join(SHAPES)}")
    print(SHAPES[sys.argv[1]](int(sys.argv[2])), end="")
