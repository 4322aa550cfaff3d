"""Tiles made in scratch tensors and then inserted, and chains of writes whose inputs may or may not be dead."""

from tests.generators import endless
from tests.generators.statements import ROW, SIZES, TILE, Body

BOXES = ["[0] [4] [1]", "[3] [4] [1]", "[%c2] [4] [1]", "[1] [4] [2]"]


def arms(body, type, source):
    source, result = source or body.any(type), body.define(f"scf.if %flag -> ({type}) {{")
    first = body.generic(source, body.blank(type), type, keep=False)
    body.lines.append(f"scf.yield {first} : {type}\n  }} else {{")
    second = body.pick([source, None, None]) or body.fill(body.blank(type), type, keep=False)
    body.lines.append(f"scf.yield {second} : {type}\n  }}")
    body.tensors[type].append(result)
    return result


def compute(body, type, source=None):
    kind = body.pick(["fill", "generic", "generic", "generic", "loop", "over", "vector", "arms", "reshaped"])
    if kind == "fill":
        made = body.fill(body.blank(type), type)
    elif kind == "loop":
        made = body.tiled_fill(body.blank(type), type, SIZES[type])
    elif kind == "arms":
        made = arms(body, type, source)
    elif kind == "reshaped":
        made = body.reshaped_fill(type)
    elif kind == "vector":
        vector = f"vector<{SIZES[type]}xi32>"
        copies = body.define(f"vector.broadcast {body.pick(body.scalars)} : i32 to {vector}")
        destination = body.pick([f"{body.blank(type)}[%c0]", f"{body.any(type)}[%c1]"])
        made = body.define(f"vector.transfer_write {copies}, {destination} : {vector}, {type}", type)
    else:
        made = body.generic(source or body.any(type), body.any(type) if kind == "over" else body.blank(type), type)
    then = body.pick(["", "", "accumulate", "map"])
    if then == "accumulate":
        return body.generic(body.any(type), made, type, accumulate=True)
    return body.generic(made, body.blank(type), type) if then else made


def _tile(body, target, box):
    source = None
    if body.pick([False, False, True]):
        source = body.define(f"tensor.extract_slice {target}{body.pick([box, box, *BOXES])} : {ROW} to {TILE}")
    tile = compute(body, TILE, source)
    between = body.pick(["", "", "", "read-target", "read-tile"])
    if between:
        body.extract(*((target, ROW) if between == "read-target" else (tile, TILE)))
    if body.pick([True, True, False]):
        body.tensors[TILE] = body.tensors[TILE][:1]
    return tile


def _patch(body, target):
    box = body.pick([*BOXES, "late"])
    tile = _tile(body, target, BOXES[0] if box == "late" else box)
    if box == "late":
        box = f"[{body.define('arith.addi %c1, %c2 : index')}] [4] [1]"
        target = body.insert(target, ROW)
    return body.define(f"tensor.insert_slice {tile} into {target}{box} : {TILE} into {ROW}", ROW)


def _threads(body):
    init, box = body.any(ROW), "[%start] [4] [1]"
    result = body.define(f"scf.forall (%start) = (0) to (8) step (4) shared_outs(%shared = {init}) -> ({ROW}) {{")
    old = body.pick([init, init, "%shared"])
    part = body.define(f"tensor.extract_slice {old}{box} : {ROW} to {TILE}")
    destination = body.pick([part, body.blank(TILE)])
    accumulate = destination == part and body.pick([False, True])
    tile = body.generic(body.pick([part, "%tile"]), destination, TILE, accumulate=accumulate, keep=False)
    insertion = f"tensor.parallel_insert_slice {tile} into %shared{box} : {TILE} into {ROW}"
    body.lines.append(f"scf.forall.in_parallel {{\n    {insertion}\n  }}\n  }}")
    body.tensors[ROW].append(result)


@endless
def programs(random):
    body = Body(random)
    for _ in range(random.randint(1, 4)):
        kind = body.pick(["patch", "patch", "compute", "compute", "for", "if", "threads", "materialize", "show"])
        if kind == "patch":
            _patch(body, body.any(ROW))
        elif kind == "compute":
            compute(body, body.pick([ROW, TILE]))
        elif kind == "threads":
            _threads(body)
        elif kind == "materialize":
            destination = body.fill(body.define(f"tensor.empty() : {ROW}"), ROW, keep=False)
            made = compute(body, ROW)
            body.tensors[ROW].remove(made)
            signature = f"({ROW}, {ROW}) -> {ROW}"
            body.define(f"bufferization.materialize_in_destination {made} in {destination} : {signature}", ROW)
        elif kind == "show":
            body.show(body.any(ROW), ROW)
        else:
            body.nested(kind, body.any(ROW), ROW, lambda given: _patch(body, given))
    return body.program()
