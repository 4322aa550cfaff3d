"""A linalg producer and a nest that slices its result or starts from it, with tiles that fit well or badly."""

from tests.generators import endless

PRODUCERS = [
    *("fill", "add", "index", "accumulate", "matmul", "filled-matmul", "transpose", "broadcast", "row-sums"),
    *("reduce", "map", "window", "gather", "reversed"),
]


def generic(name, inputs, init, body, whole, maps=("r, c", "r, c"), loops="r, c"):
    listed = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
    kinds = ", ".join(['"parallel"', '"parallel"', '"reduction"'][: loops.count(",") + 1])
    return [
        f"{name} = linalg.generic {{indexing_maps = [{listed}], iterator_types = [{kinds}]}}",
        f"    ins({inputs}) outs({init} : {whole}) {{",
        "^bb0(%x: i32, %old: i32):",
        *(f"  {line}" for line in body),
        "  linalg.yield %new : i32",
        f"}} -> {whole}",
    ]


def producer(kind, name, source, init, whole):
    """`whole` is 4x6, whether or not its type says so."""
    outs = f"outs({init} : {whole})"
    product = "linalg.matmul ins(%tall, %wide : tensor<4x2xi32>, tensor<2x6xi32>)"
    positions = [
        "%i = linalg.index 0 : index",
        "%j = linalg.index 1 : index",
        "%k = affine.apply affine_map<(r, c) -> (r * 10 + c)>(%i, %j)",
        "%n = arith.index_cast %k : index to i32",
    ]
    add = ["%new = arith.addi %x, %old : i32"]
    return {
        "fill": [f"{name} = linalg.fill ins(%seven : i32) {outs} -> {whole}"],
        "add": [f"{name} = linalg.add ins({source}, %a : {whole}, {whole}) {outs} -> {whole}"],
        "map": [f"{name} = linalg.map {{ arith.muli }} ins({source}, %a : {whole}, {whole}) {outs}"],
        "matmul": [f"{name} = {product} {outs} -> {whole}"],
        "filled-matmul": [
            f"{name}_start = linalg.fill ins(%seven : i32) {outs} -> {whole}",
            f"{name} = {product} outs({name}_start : {whole}) -> {whole}",
        ],
        "transpose": [
            f"{name} = linalg.transpose ins(%turned : tensor<6x4xi32>) outs({init} : {whole}) permutation = [1, 0]"
        ],
        "broadcast": [f"{name} = linalg.broadcast ins(%row : tensor<6xi32>) {outs} dimensions = [0]"],
        "reduce": [f"{name} = linalg.reduce {{ arith.addi }} ins(%cube : tensor<4x2x6xi32>) {outs} dimensions = [1]"],
        "index": generic(name, f"{source} : {whole}", init, [*positions, "%new = arith.muli %x, %n : i32"], whole),
        "accumulate": generic(name, f"{source} : {whole}", init, add, whole),
        "row-sums": generic(name, "%cube : tensor<4x2x6xi32>", init, add, whole, ("r, k, c", "r, c"), "r, c, k"),
        "window": generic(name, "%long : tensor<2x13xi32>", init, add, whole, ("0, r * 2 + c + 1", "r, c")),
        "reversed": generic(
            name, f"{source} : {whole}", init, ["%new = arith.addi %x, %x : i32"], whole, ("r, 5 - c", "r, c")
        ),
        "gather": generic(
            name,
            "%row : tensor<6xi32>",
            init,
            [*positions, f"%y = tensor.extract {source}[%i, %j] : {whole}", "%new = arith.addi %x, %y : i32"],
            whole,
            ("c", "r, c"),
        ),
    }[kind]


def mostly(usual, *others):
    return [usual] * (3 * len(others)) + list(others)


def axes(random, name, length, parallel):
    """The bounds of one loop, the lines that it needs, and the offset, size and stride of its tiles."""
    step = random.choice([2, 1, 3, 4])
    unusual = ["short", "late", "none", "strided", "chunks", "symbolic"] + ["overlap", "wraps"] * (not parallel)
    shape = random.choice(mostly("even", *unusual))
    extent = random.choice([f"%c{length}", f"%{name}_length"])
    bounds, lines, tile = ["%c0", extent, f"%c{step}"], [], [f"%{name}", str(step), "1"]
    if shape == "strided":
        return ["%c0", "%c2", "%c1"], [], [f"%{name}", str(length // 2), "2"]
    if shape in ("wraps", "chunks"):
        lines = [f"%{name}_at = affine.apply affine_map<(t) -> (t * {step} mod {length})>(%{name})"]
        bounds, tile[0] = ["%c0", "%c5", "%c1"], f"%{name}_at"
    if shape == "chunks":
        lines = [f"%{name}_at = affine.apply affine_map<(t)[s] -> (t * s)>(%{name})[%chunk]"]
        bounds[1] = f"%{name}_chunks"
    bounds[0] = "%c1" if shape == "late" else bounds[0]
    bounds[1] = {"short": "%c2", "none": "%trips"}.get(shape, bounds[1])
    bounds[2] = "%chunk" if shape == "symbolic" else bounds[2]
    if length % step or shape not in ("even", "strided"):
        size = "%chunk" if shape in ("chunks", "symbolic") else f"%c{step + (shape == 'overlap')}"
        lines.append(
            f"%{name}_size = affine.min affine_map<(at)[n, s] -> (n - at, s)>({tile[0]})[%{name}_length, {size}]"
        )
        tile[1] = f"%{name}_size"
    return bounds, lines, tile


def kernels(random):
    whole = random.choice(mostly("tensor<4x6xi32>", "tensor<?x?xi32>"))
    nest = random.choice([["for"], ["for", "for"], ["forall"], ["for", "forall"]])
    init = random.choice(["%b", "%b", "%scratch"])
    # These want a size to be dynamic in all operands or in none.
    fitting = [kind for kind in PRODUCERS if "?" not in whole or kind not in ("transpose", "broadcast", "reduce")]
    kinds = random.choices(fitting, k=random.randint(1, 2))
    lines = [f"%scratch = tensor.empty({'%u_length, %v_length' * ('?' in whole)}) : {whole}"] * (init == "%scratch")
    if init == "%scratch" and kinds[0] in ("accumulate", "matmul", "row-sums", "reduce", "window"):
        kinds.insert(0, "fill")
    made = random.choice(mostly("%a", "%b"))
    for number, kind in enumerate(kinds):
        reads_init = kind in ("accumulate", "matmul", "row-sums", "reduce", "window")
        into = made if number and (reads_init or random.choice([True, False])) else init
        lines += producer(kind, f"%p{number}", made, into, whole)
        made = f"%p{number}"
    returned = random.choice(mostly("%out", made, "%b", "%a"))
    if random.choice(mostly(False, True)):
        returned = "%spoiled"
        lines.append(f"%spoiled = tensor.insert %seven into {random.choice(['%a', '%b'])}[%c1, %c1] : {whole}")
    start = random.choice([made, made, "%b", "%b", "%c"])

    tiles = [axes(random, *axis, "forall" in nest) for axis in [("u", 4), ("v", 6)][: len(nest)]]
    extents = [tile for _, _, tile in tiles] + [["0", "6", "1"]] * (2 - len(nest))
    box = " ".join(f"[{', '.join(entries)}]" for entries in zip(*extents, strict=True))
    sizes = ["?" if size.startswith("%") else size for _, size, _ in extents]
    part = f"tensor<{'x'.join(sizes[1:] if sizes[0] == '1' and random.choice([True, False]) else sizes)}xi32>"
    carried = f"%t{len(nest) - 1}"
    cut = carried if start == made and random.choice(mostly(True, False)) else made
    body = [line for _, needed, _ in tiles for line in needed]
    body += random.sample(
        [
            f"{name} = tensor.extract_slice {source}{box} : {whole} to {part}"
            for name, source in (("%x", "%d"), ("%tile", cut), ("%slot", carried))
        ],
        3,
    )
    ins, outs = random.choice(
        [("%x", "%slot"), ("%x", "%slot"), ("%x", "%tile"), ("%slot", "%slot"), ("%tile", "%slot")]
    )
    if outs == "%tile":
        body = [line for line in body if not line.startswith("%slot")]
    body.append(f"%done = linalg.sub ins(%tile, {ins} : {part}, {part}) outs({outs} : {part}) -> {part}")
    if random.choice(mostly(False, False, True)) and nest[-1] == "for":
        body += [f"%peek = tensor.extract {carried}[%c3, %c5] : {whole}", "vector.print %peek : i32"]
    insertion = f"insert_slice %done into {carried}{box} : {part} into {whole}"
    if nest[-1] == "for":
        body += [f"%next = tensor.{insertion}", f"scf.yield %next : {whole}"]
    else:
        body += ["scf.forall.in_parallel {", f"  tensor.parallel_{insertion}", "}"]
    for level in reversed(range(len(nest))):
        (lower, upper, step), name = tiles[level][0], "uv"[level]
        passed = f"(%t{level} = {f'%t{level - 1}' if level else start}) -> ({whole}) {{"
        head = f"scf.for %{name} = {lower} to {upper} step {step} iter_args{passed}"
        if nest[level] == "forall":
            head = f"scf.forall (%{name}) = ({lower}) to ({upper}) step ({step}) shared_outs{passed}"
        body = [f"{'%band' if level else '%out'} = {head}", *(f"  {line}" for line in body), "}"]
        body += [f"scf.yield %band : {whole}"] * level
    return whole, [*lines, *body, f"return %out, {returned} : {whole}, {whole}"]


def constant(shape, first):
    """The nested list of a dense constant whose elements all differ."""
    if not shape:
        return first
    return [constant(shape[1:], first * 3 + index * 7 ** len(shape)) for index in range(shape[0])]


def _windowed(random):
    """A named operation of rank 3 whose attributes decide which elements a tile needs."""
    stride, dilation, size = random.randint(1, 3), random.randint(1, 2), random.choice([1, 2])
    sliding = f"{{dilations = dense<{dilation}> : tensor<1xi64>, strides = dense<{stride}> : tensor<1xi64>}}"
    image = (1, 3 * stride + dilation + 1, 2)
    maps = ", ".join(f"affine_map<(b, m, n, k) -> ({each})>" for each in ("b, k, m", "b, n, k", "b, m, n"))
    name, shapes = random.choice(
        [
            (f"conv_1d_nwc_wcf {sliding}", [image, (2, 2, 2)]),
            (f"depthwise_conv_1d_nwc_wc {sliding}", [image, (2, 2)]),
            (f"pooling_nwc_sum {sliding}", [image, (2,)]),
            (f"batch_matmul indexing_maps = [{maps}]", [(1, 4, 4), (1, 2, 4)]),
        ]
    )
    types = [f"tensor<{'x'.join(map(str, shape))}xi32>" for shape in shapes]
    whole, part, box = "tensor<1x4x2xi32>", f"tensor<1x{size}x2xi32>", f"[0, %i, 0] [1, {size}, 2] [1, 1, 1]"
    start, cut = random.choice([("%p", "%t"), ("%other", "%p")])
    return f"""func.func @main() {{
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %step = arith.constant {size} : index
  %seven = arith.constant 7 : i32
  %x = arith.constant dense<{constant(shapes[0], 1)}> : {types[0]}
  %y = arith.constant dense<{constant(shapes[1], 2)}> : {types[1]}
  %other = tensor.splat %seven : {whole}
  %scratch = tensor.empty() : {whole}
  %init = linalg.fill ins(%seven : i32) outs(%scratch : {whole}) -> {whole}
  %p = linalg.{name} ins(%x, %y : {", ".join(types)}) outs(%init : {whole}) -> {whole}
  %r = scf.for %i = %c0 to %c4 step %step iter_args(%t = {start}) -> ({whole}) {{
    %tile = tensor.extract_slice {cut}{box} : {whole} to {part}
    %done = linalg.add ins(%tile, %tile : {part}, {part}) outs(%tile : {part}) -> {part}
    %next = tensor.insert_slice %done into %t{box} : {part} into {whole}
    scf.yield %next : {whole}
  }}
  %v = vector.transfer_read %r[%c0, %c0, %c0], %seven {{in_bounds = [true, true, true]}} : {whole}, vector<1x4x2xi32>
  vector.print %v : vector<1x4x2xi32>
  return
}}"""


def _indirect(random):
    """A producer that the loop sees through a reshape, or under an inner loop that takes each tile more than once."""
    whole, flat, row = "tensor<4x6xi32>", "tensor<24xi32>", "tensor<1x6xi32>"
    kind = random.choice(["fill", "add", "index", "reversed"])
    lines = [f"%e = tensor.empty() : {whole}", *producer(kind, "%p", "%a", "%e", whole)]
    if random.random() < 0.5:
        size = random.choice([6, 6, 12, 3, 4])
        part, box = f"tensor<{size}xi32>", f"[%at] [{size}] [1]"
        lines += [
            f"%flat = tensor.collapse_shape %p [[0, 1]] : {whole} into {flat}",
            f"%out = tensor.splat %seven : {flat}",
            f"%done = scf.for %at = %c0 to %c24 step %c{size} iter_args(%t = %out) -> ({flat}) {{",
            f"  %tile = tensor.extract_slice %flat{box} : {flat} to {part}",
            f"  %slot = tensor.extract_slice %t{box} : {flat} to {part}",
            f"  %sum = linalg.add ins(%tile, %tile : {part}, {part}) outs(%slot : {part}) -> {part}",
            f"  %next = tensor.insert_slice %sum into %t{box} : {part} into {flat}",
            f"  scf.yield %next : {flat}",
            "}",
            f"%r = tensor.expand_shape %done [[0, 1]] output_shape [4, 6] : {flat} into {whole}",
        ]
    else:
        start, read = random.choice([("%p", "%a"), ("%p", "%a"), ("%a", "%p")])
        turns, taken = random.choice([0, 1, 3, 4]), random.choice(["%at", "%turn"])
        lines += [
            f"%r = scf.for %at = %c0 to %c4 step %c1 iter_args(%t = {start}) -> ({whole}) {{",
            f"  %band = scf.for %turn = %c0 to %c{turns} step %c1 iter_args(%u = %t) -> ({whole}) {{",
            f"    %tile = tensor.extract_slice {read}[{taken}, 0] [1, 6] [1, 1] : {whole} to {row}",
            f"    %slot = tensor.extract_slice %u[%at, 0] [1, 6] [1, 1] : {whole} to {row}",
            f"    %sum = linalg.add ins(%tile, %slot : {row}, {row}) outs(%slot : {row}) -> {row}",
            f"    %next = tensor.insert_slice %sum into %u[%at, 0] [1, 6] [1, 1] : {row} into {whole}",
            f"    scf.yield %next : {whole}",
            "  }",
            f"  scf.yield %band : {whole}",
            "}",
        ]
    return _printing(lines, ["%r", *["%p"] * (random.random() < 0.3)], (0, 1, 3, 4, 6, 12, 24))


def _chained(random):
    """Enough producers in a row to be fused at once, of which some may be no link of a chain."""
    whole, size = "tensor<4x6xi32>", random.choice([1, 2])
    part, box = f"tensor<{size}x6xi32>", f"[%at, 0] [{size}, 6] [1, 1]"
    lines, made = [f"%e = tensor.empty() : {whole}"], ["%a"]
    for number in range(random.randint(6, 9)):
        kind = random.choice(["add", "map", "index"] * 9 + ["reversed", "gather", "accumulate", "fill"])
        into = made[-1] if kind == "accumulate" else random.choice(["%e", "%e", made[-1], "%a"])
        lines += producer(kind, f"%p{number}", made[-1], into, whole)
        made.append(f"%p{number}")
    lines += [
        f"%out = tensor.splat %seven : {whole}",
        f"%r = scf.for %at = %c0 to %c4 step %c{size} iter_args(%t = %out) -> ({whole}) {{",
        f"  %slot = tensor.extract_slice %t{box} : {whole} to {part}",
        f"  %tile = tensor.extract_slice {made[-1]}{box} : {whole} to {part}",
        f"  %done = linalg.add ins(%tile, %tile : {part}, {part}) outs(%slot : {part}) -> {part}",
        f"  %next = tensor.insert_slice %done into %t{box} : {part} into {whole}",
        f"  scf.yield %next : {whole}",
        "}",
    ]
    row = f"%row = arith.constant dense<{constant((6,), 2)}> : tensor<6xi32>"
    return _printing([row, *lines], ["%r", *[random.choice(made)] * (random.random() < 0.3)], (0, 1, 2, 4))


def _printing(lines, names, indices):
    """A `@main` that has these lines, and then prints the tensors of these names."""
    whole = "tensor<4x6xi32>"
    for name in names:
        read = f"vector.transfer_read {name}[%c0, %c0], %seven {{in_bounds = [true, true]}}"
        lines += [f"{name}_all = {read} : {whole}, vector<4x6xi32>", f"vector.print {name}_all : vector<4x6xi32>"]
    constants = [f"%c{number} = arith.constant {number} : index" for number in indices]
    constants += ["%seven = arith.constant 7 : i32", f"%a = arith.constant dense<{constant((4, 6), 1)}> : {whole}"]
    return "\n  ".join(["func.func @main() {", *constants, *lines, "return"]) + "\n}"


@endless
def programs(random):
    if family := random.choice([None, None, None, _windowed, _indirect, _chained]):
        return family(random)
    whole, lines = kernels(random)
    shapes = {"tall": (4, 2), "wide": (2, 6), "turned": (6, 4), "row": (6,), "cube": (4, 2, 6), "long": (2, 13)}
    shapes = dict.fromkeys("abcd", (4, 6)) | {
        name: shape for name, shape in shapes.items() if f"%{name} " in "".join(lines).replace(",", " ")
    }
    static = {name: f"tensor<{'x'.join(map(str, shape))}xi32>" for name, shape in shapes.items()}
    types = static | dict.fromkeys("abcd", whole) | {"trips": "index", "chunk": "index"}
    kernel = [
        *(f"%c{number} = arith.constant {number} : index" for number in range(7)),
        "%seven = arith.constant 7 : i32",
        f"%u_length = tensor.dim %b, %c0 : {whole}",
        f"%v_length = tensor.dim %b, %c1 : {whole}",
        *(f"%{u}_chunks = affine.apply affine_map<()[n, s] -> (n ceildiv s)>()[%{u}_length, %chunk]" for u in "uv"),
        *lines,
    ]
    main = [
        "%c0 = arith.constant 0 : index",
        "%pad = arith.constant 0 : i32",
        f"%trips = arith.constant {random.randint(0, 4)} : index",
        f"%chunk = arith.constant {random.randint(1, 5)} : index",
    ]
    for first, (name, shape) in enumerate(shapes.items(), start=1):
        main.append(f"%{name}_0 = arith.constant dense<{constant(shape, first)}> : {static[name]}")
        main.append(f"%{name} = tensor.cast %{name}_0 : {static[name]} to {types[name]}")
    arguments, signature = ", ".join(f"%{name}" for name in types), ", ".join(types.values())
    main.append(f"%r:2 = func.call @kernel({arguments}) : ({signature}) -> ({whole}, {whole})")
    for index in range(2):
        read = f"vector.transfer_read %r#{index}[%c0, %c0], %pad {{in_bounds = [true, true]}}"
        main += [f"%v{index} = {read} : {whole}, vector<4x6xi32>", f"vector.print %v{index} : vector<4x6xi32>"]
    parameters = ", ".join(f"%{name}: {type}" for name, type in types.items())
    return "\n".join(
        [
            f"func.func @kernel({parameters}) -> ({whole}, {whole}) {{",
            *(f"  {line}" for line in kernel),
            "}\nfunc.func @main() {",
            *(f"  {line}" for line in main),
            "  return\n}",
        ]
    )
