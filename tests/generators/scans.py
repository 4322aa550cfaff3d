"""Loops that take a row of one tensor on each trip, change it, and stack it into another, as JAX's `scan` does."""

from tests.generators.producer_fusion import constant

STACK, ROW = "tensor<3x2xi32>", "tensor<1x2xi32>"


def _index(random, name, counter):
    """Lines that make `name` of the counter: mostly the counter itself, behind casts and clamps."""
    low, high = random.choice([(0, 2)] * 5 + [(1, 2), (0, 1)])
    cast = f"arith.index_cast %i : {counter} to index" if counter == "i32" else "arith.addi %i, %c0 : index"
    last = random.choice([f"arith.minsi {name}_low, %c{high} : index"] * 6 + [f"arith.subi %c2, {name}_low : index"])
    return [f"{name}_cast = {cast}", f"{name}_low = arith.maxsi {name}_cast, %c{low} : index", f"{name} = {last}"]


def _trip(random, counter):
    lines = [*_index(random, "%from", counter), *_index(random, "%to", counter)]
    source = random.choice(["%cache"] * 5 + ["%stack"])
    lines.append(f"%row = tensor.extract_slice {source}[%from, 0] [1, 2] [1, 1] : {STACK} to {ROW}")
    lines += random.choice(
        [
            [f"%new = tensor.insert %sum into %row[%c0, %c1] : {ROW}"],
            [
                f"%e = tensor.empty() : {ROW}",
                f"%new = linalg.add ins(%row, %row : {ROW}, {ROW}) outs(%e : {ROW}) -> {ROW}",
            ],
            [f"%e = tensor.empty() : {ROW}", f"%new = linalg.fill ins(%sum : i32) outs(%e : {ROW}) -> {ROW}"],
        ]
    )
    seen = random.choice([f"%new[%c0, %c0] : {ROW}"] * 4 + [f"%row[%c0, %c1] : {ROW}"])
    seen = random.choice([seen] * 5 + [f"%cache[%c0, %c1] : {STACK}", f"%stack[%c2, %c1] : {STACK}"])
    return [
        *lines,
        f"%seen = tensor.extract {seen}",
        "%more = arith.addi %sum, %seen : i32",
        f"%next = tensor.insert_slice %new into %stack[%to, 0] [1, 2] [1, 1] : {ROW} into {STACK}",
        f"scf.yield %next, %more : {STACK}, i32",
    ]


def _show(name):
    read = f"vector.transfer_read {name}[%c0, %c0], %seven {{in_bounds = [true, true]}}"
    return f"""{name[:2]}_all = {read} : {STACK}, vector<3x2xi32>
  vector.print {name[:2]}_all : vector<3x2xi32>"""


def scan(random):
    counter, (lower, upper) = (
        random.choice(["index", "i32"]),
        random.choice([(0, 3)] * 6 + [(0, 2), (1, 3), (1, 2), (0, 0)]),
    )
    init = random.choice([f"arith.constant dense<5> : {STACK}"] * 3 + [f"tensor.splat %seven : {STACK}"])
    trip = "\n    ".join(_trip(random, counter))
    donated = random.choice(["", "{iree.abi.output = 0 : index}", "{iree.abi.output = 0 : index}"])
    return f"""func.func {random.choice(["", "private "])}@scan(%cache: {STACK} {donated}) -> ({STACK}, i32) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %lower = arith.constant {lower} : {counter}
  %upper = arith.constant {upper} : {counter}
  %step = arith.constant 1 : {counter}
  %init = {init}
  %r:2 = scf.for %i = %lower to %upper step %step iter_args(%stack = %init, %sum = %seven)
      -> ({STACK}, i32) : {counter} {{
    {trip}
  }}
  {random.choice(["", "", "", "", _show("%cache"), _show("%init")])}
  return %r#0, %r#1 : {STACK}, i32
}}
func.func @main() {{
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %given = arith.constant dense<{constant((3, 2), 1)}> : {STACK}
  %cache = bufferization.alloc_tensor() copy(%given) : {STACK}
  %r:2 = func.call @scan(%cache) : ({STACK}) -> ({STACK}, i32)
  {_show("%r#0")}
  vector.print %r#1 : i32
  {random.choice(["", "", "", _show("%cache")])}
  return
}}"""
