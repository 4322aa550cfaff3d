"""Affine loops over buffers that may overlap, with all kinds of operations between them."""

from tests.generators import endless

BUFFER, WINDOW = "memref<12xi32>", "memref<8xi32, strided<[1], offset: ?>>"
RANGES = ["0 to 4", "0 to %c4", "0 to %n", "1 to 4", "0 to 4 step 2", "0 to 3 step 2"]
SUBSCRIPTS = ["{i}", "{i}", "{i}", "{i} + 1", "{i} + 2", "3 - {i}", "{i} + {i}", "{i} floordiv 2", "{i} + 4", "7"]
TYPES = dict.fromkeys(["%a", "%b", "%own", "%table", "%either"], BUFFER) | {"%low": WINDOW, "%high": WINDOW}


def _loop(random, number, bounds, scalars, buffers, depth=0):
    """The lines of a loop and the names of its results. All loops use the same names inside."""
    i, v = f"%{random.choice('ij')}{depth}", f"%v{depth}_"
    carried = [f"%x{depth}_{index}" for index in range(random.randint(0, 2))]
    inits = [random.choice(["%seven"] * 3 + scalars) for _ in carried]
    lines, values = [f"{v}0 = affine.load %input[{i}] : {BUFFER}"], [*carried, f"{v}0"]
    for step in range(1, random.randint(2, 4)):
        buffer, subscript = random.choice(buffers), random.choice(SUBSCRIPTS).format(i=i)
        kind = random.choice(["load"] * 5 + ["store"] * 5 + ["mix"] * 2 + ["call", "print"])
        if kind == "store":
            lines.append(f"affine.store {values[-1]}, {buffer}[{subscript}] : {TYPES[buffer]}")
        elif kind == "print":
            lines.append(f"vector.print {values[-1]} : i32")
        elif kind == "call" and TYPES[buffer] == BUFFER:
            lines.append(f"func.call @bump({buffer}) : ({BUFFER}) -> ()")
        else:
            other = f"{v}in{step}" if kind == "load" else random.choice(values + scalars)
            lines += [f"{other} = affine.load {buffer}[{subscript}] : {TYPES[buffer]}"] * (kind == "load")
            lines.append(f"{v}by{step} = arith.muli {random.choice(values)}, %seven : i32")
            lines.append(f"{v}{step} = arith.addi {v}by{step}, {other} : i32")
            values.append(f"{v}{step}")
    if not depth and random.randint(0, 3) == 0:
        inner, results = _loop(random, "inner", "0 to 3", values, buffers, 1)
        lines += inner
        values += results
    types, name = ", ".join(["i32"] * len(carried)), f"%r{number}"
    header = f"affine.for {i} = {bounds}"
    if carried:
        assignments = ", ".join(f"{argument} = {init}" for argument, init in zip(carried, inits, strict=True))
        header = f"{name}:{len(carried)} = {header} iter_args({assignments}) -> ({types})"
        lines.append(f"affine.yield {', '.join((values * 2)[-len(carried) :])} : {types}")
    return [header + " {", *(f"  {line}" for line in lines), "}"], [f"{name}#{index}" for index in range(len(carried))]


def _between(random, name, scalars, buffers):
    buffer, scalar = random.choice(buffers), random.choice(scalars)
    place = f"{buffer}[{random.randint(0, 4)}] : {TYPES[buffer]}"
    choices = [
        f"{name} = arith.constant 5 : i32",
        f"{name} = arith.addi {scalar}, %seven : i32",
        f"{name} = affine.load {place}",
        f"affine.store {scalar}, {place}",
        f"vector.print {scalar} : i32",
    ]
    line = random.choice(choices)
    return line, [name] * line.startswith(name)


def _filled(name, first):
    values = ", ".join(str(first + index * index) for index in range(12))
    return f"""{name} = memref.alloc() : {BUFFER}
  {name}_values = arith.constant dense<[{values}]> : vector<12xi32>
  vector.store {name}_values, {name}[%c0] : {BUFFER}, vector<12xi32>"""


def _show(name):
    return f"func.call @show({name}) : ({BUFFER}) -> ()"


@endless
def programs(random):
    buffers = random.choices(list(TYPES), k=random.randint(1, 4))
    usual, scalars, lines = random.choice(RANGES), ["%seven"], []
    for number in range(random.randint(2, 4)):
        loop, results = _loop(random, number, random.choice([usual] * 30 + RANGES), scalars, buffers)
        lines += loop
        scalars += results
        for position in range(random.choice([0, 0, 1, 2, 3])):
            line, results = _between(random, f"%t{number}_{position}", scalars, buffers)
            lines.append(line)
            scalars += results
    body = "\n  ".join([*lines, *(f"vector.print {scalar} : i32" for scalar in scalars[1:])])
    passed = ["%p, %q, %r", "%q, %r, %p", "%p, %r, %q"] * 2 + ["%p, %q, %q", "%p, %p, %q", "%p, %g, %q"]
    signature = f"({BUFFER}, {BUFFER}, {BUFFER}, index, i1) -> ()"
    calls = "\n  ".join(
        f"func.call @kernel({random.choice(passed)}, %c{trips}, %{flag}) : {signature}"
        for trips, flag in (("4", "true"), (random.choice("04"), "false"))
    )
    return f"""memref.global "private" @table : {BUFFER} = dense<[9, 8, 7, 6, 5, 4, 3, 2, 1, 0, -1, -2]>
func.func private @bump(%m: {BUFFER}) {{
  %old = affine.load %m[1] : {BUFFER}
  %new = arith.addi %old, %old : i32
  affine.store %new, %m[1] : {BUFFER}
  return
}}
func.func private @show(%m: {BUFFER}) {{
  %all = affine.vector_load %m[0] : {BUFFER}, vector<12xi32>
  vector.print %all : vector<12xi32>
  return
}}
func.func private @kernel(%input: {BUFFER}, %a: {BUFFER}, %b: {BUFFER}, %n: index, %flag: i1) {{
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %shift = arith.constant {random.choice([1, 2, 4])} : index
  %seven = arith.constant 7 : i32
  {_filled("%own", 100)}
  %table = memref.get_global @table : {BUFFER}
  %either = arith.select %flag, %own, %b : {BUFFER}
  %low = memref.subview %own[%c0] [8] [1] : {BUFFER} to {WINDOW}
  %high = memref.subview %own[%shift] [8] [1] : {BUFFER} to {WINDOW}
  {body}
  {_show("%own")}
  return
}}
func.func @main() {{
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %true = arith.constant true
  %false = arith.constant false
  %g = memref.get_global @table : {BUFFER}
  {_filled("%p", 1)}
  {_filled("%q", 20)}
  {_filled("%r", 50)}
  {calls}
  {_show("%p")}
  {_show("%q")}
  {_show("%r")}
  {_show("%g")}
  return
}}"""
