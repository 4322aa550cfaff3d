"""Linalg operations that only move data, and readers and writers of their results and of their sources."""

from tests.generators import endless
from tests.generators.producer_fusion import constant


def _type(shape, kind="tensor"):
    return f"{kind}<{'x'.join(map(str, shape))}xi32>"


def _map(rank, results):
    return f"affine_map<({', '.join(f'd{n}' for n in range(rank))}) -> ({', '.join(results)})>"


def _generic(name, source, given, read, shape, body):
    maps = f"{_map(len(shape), read)}, {_map(len(shape), [f'd{n}' for n in range(len(shape))])}"
    kinds = ", ".join(['"parallel"'] * len(shape))
    return f"""{name} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
      ins({source} : {_type(given)}) outs({name}_empty : {_type(shape)}) {{
  ^bb0(%in: i32, %out: i32):
    {body}
  }} -> {_type(shape)}"""


def _move(random, name, source, given):
    """The text of the operation, and the shape of its result."""
    kind, axes = random.choice(["copy", "transpose", "transpose", "broadcast", "reverse"]), list(range(len(given)))
    shape, read, named = list(given), [f"d{axis}" for axis in axes], ""
    if kind == "transpose":
        order = random.sample(axes, len(axes))
        shape, read = [given[axis] for axis in order], [f"d{order.index(axis)}" for axis in axes]
        named = f"permutation = {order}"
    elif kind == "broadcast" and len(given) < 3:
        new = random.randint(0, len(given))
        shape.insert(new, random.choice([1, 1, 2]))
        read, named = [f"d{axis + (axis >= new)}" for axis in axes], f"dimensions = [{new}]"
    elif kind == "reverse":
        read[0] = f"{given[0] - 1} - d0"
    else:
        kind, named = "copy", f"-> {_type(shape)}"
    if named and random.random() < 0.6:
        return (
            f"{name} = linalg.{kind} ins({source} : {_type(given)}) outs({name}_empty : {_type(shape)}) {named}",
            shape,
        )
    return _generic(name, source, given, read, shape, "linalg.yield %in : i32"), shape


def _compute(random, name, source, shape):
    steps = [
        "%i = linalg.index 0 : index",
        "%n = arith.index_cast %i : index to i32",
        "%new = arith.subi %in, %n : i32",
    ]
    steps = random.choice([steps, ["%new = arith.muli %in, %seven : i32"]])
    body = "\n    ".join([*steps, "linalg.yield %new : i32"])
    return _generic(name, source, shape, [f"d{n}" for n in range(len(shape))], shape, body), shape


@endless
def programs(random):
    first = random.choice([[2, 3], [2, 2], [1, 4], [3, 1, 2], [4]])
    shapes, lines = {"%x": first}, []
    for step in range(random.randint(2, 5)):
        name, source = f"%v{step}", random.choice([*list(shapes)[-1:] * 4, *shapes])
        kind = random.choice(["move", "move", "move", "compute", "compute", "insert"])
        if kind == "insert":
            shapes[name], origin = shapes[source], ", ".join(["%c0"] * len(shapes[source]))
            lines.append(f"{name} = tensor.insert %seven into {source}[{origin}] : {_type(shapes[name])}")
            continue
        text, shapes[name] = (_move if kind == "move" else _compute)(random, name, source, shapes[source])
        lines += [f"{name}_empty = tensor.empty() : {_type(shapes[name])}", text]
    returned = list(dict.fromkeys([name, random.choice([name, name, *shapes])]))
    types, shown = ", ".join(_type(shapes[each]) for each in returned), []
    for index, shape in enumerate(shapes[each] for each in returned):
        origin, inside, vector = (
            ", ".join(["%c0"] * len(shape)),
            ", ".join(["true"] * len(shape)),
            _type(shape, "vector"),
        )
        read = f"vector.transfer_read %r#{index}[{origin}], %seven {{in_bounds = [{inside}]}}"
        shown += [f"%all{index} = {read} : {_type(shape)}, {vector}", f"vector.print %all{index} : {vector}"]
    constants = ["%c0 = arith.constant 0 : index", "%seven = arith.constant 7 : i32"]
    work = [*constants, *lines, f"return {', '.join(returned)} : {types}"]
    main = [
        *constants,
        f"%given = arith.constant dense<{constant(first, 1)}> : {_type(first)}",
        f"%x = bufferization.alloc_tensor() copy(%given) : {_type(first)}",
        f"%r:{len(returned)} = func.call @work(%x) : ({_type(first)}) -> ({types})",
        *shown,
        "return",
    ]
    header = f"func.func {random.choice(['', 'private '])}@work(%x: {_type(first)}) -> ({types}) {{"
    return "\n  ".join([header, *work]) + "\n}\n" + "\n  ".join(["func.func @main() {", *main]) + "\n}"
