"""Loops with two values that start equal and are computed alike, or alike but for one detail of an operation."""

VECTOR = "vector<2xi32>"
_PAIR = f"%pair@ = vector.from_elements %old@, %three : {VECTOR}"
_INDEX, _BACK = "%at@ = arith.index_cast %old@ : i32 to index", "%new@ = arith.index_cast %to@ : index to i32"
# In each, `@` tells the twins' names apart, and `$` stands for one of the two details.
_STEPS = [
    (["%new@ = arith.$ %old@, %three : i32"], "addi", "muli"),
    (["%new@ = arith.subi $ : i32"], "%old@, %three", "%three, %old@"),
    (["%by@ = arith.constant $ : i32", "%new@ = arith.addi %old@, %by@ : i32"], "10", "0x10"),
    (["%is@ = arith.cmpi $, %old@, %three : i32", "%new@ = arith.extui %is@ : i1 to i32"], "slt", "ult"),
    (["%low@ = arith.trunci %old@ : i32 to $", "%new@ = arith.extui %low@ : $ to i32"], "i8", "i16"),
    ([_PAIR, f"%new@ = vector.extract %pair@[$] : i32 from {VECTOR}"], "0", "1"),
    ([_PAIR, f"%new@ = vector.reduction <$>, %pair@ : {VECTOR} into i32"], "add", "mul"),
    ([_INDEX, "%to@ = affine.apply affine_map<(d) -> (d * $)>(%at@)", _BACK], "2", "3"),
    ([_INDEX, "%by@ = index.constant $", "%to@ = index.add %at@, %by@", _BACK], "2", "3"),
    ([_INDEX, "%is@ = index.cmp $(%at@, %c1)", "%new@ = arith.extui %is@ : i1 to i32"], "slt", "ult"),
    (
        [
            "%real@ = arith.sitofp %old@ : i32 to f32",
            "%zero@ = arith.constant $ : f32",
            "%is@ = arith.mulf %real@, %zero@ : f32",
            "%new@ = arith.bitcast %is@ : f32 to i32",
        ],
        "0.0",
        "-0.0",
    ),
    (
        [
            "%real@ = arith.sitofp %old@ : i32 to f32",
            "%is@ = arith.cmpf $, %real@, %real@ : f32",
            "%new@ = arith.extui %is@ : i1 to i32",
        ],
        "oeq",
        "one",
    ),
    (
        ["%seen@ = memref.load %cell[] : memref<i32>", "%new@ = arith.addi %old@, %seen@ : i32", "$"],
        "",
        "memref.store %new@, %cell[] : memref<i32>",
    ),
]


def twins(random):
    lines, *details = random.choice(_STEPS)
    chosen = zip("ab", random.choices(details, k=2), strict=True)
    body = "\n    ".join(line.replace("$", detail).replace("@", name) for name, detail in chosen for line in lines)
    return f"""func.func @main() {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant {random.randint(1, 2)} : index
  %three = arith.constant 3 : i32
  %start = arith.constant -7 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %three, %cell[] : memref<i32>
  %r:2 = scf.for %i = %c0 to %trips step %c1 iter_args(%olda = %start, %oldb = %start) -> (i32, i32) {{
    {body}
    scf.yield %newa, %newb : i32, i32
  }}
  vector.print %r#0 : i32
  vector.print %r#1 : i32
  return
}}"""
