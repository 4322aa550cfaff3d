"""Writes to an outer tensor in an `affine.for`, which One-Shot puts in place as it does not know that they repeat."""

from tests.generators import endless
from tests.generators.statements import ROW, TILE, Body


def _write(body, old):
    match body.pick(["insert", "accumulate", "overwrite", "slice", "loop"]):
        case "insert":
            return body.insert(old, ROW)
        case "slice":
            box = f"[{body.pick([0, 2])}] [4] [1]"
            part = body.define(f"tensor.extract_slice {old}{box} : {ROW} to {TILE}")
            tile = body.generic("%tile", part, TILE, accumulate=True, keep=False)
            return body.define(f"tensor.insert_slice {tile} into {old}{box} : {TILE} into {ROW}")
        case "loop":
            return body.tiled_fill(old, ROW, body.pick([4, 8]))
        case kind:
            return body.generic(old, old, ROW, accumulate=kind == "accumulate")


@endless
def programs(random):
    body = Body(random)
    old = body.pick(["%row", body.insert("%row", ROW), body.fill(body.blank(ROW), ROW)])
    body.lines.append(f"affine.for %trip = 0 to {body.pick([2, 2, 3, 1])} {{")
    body.show(old, ROW)
    new = _write(body, old)
    body.show(body.insert(new, ROW) if body.pick([False, True]) else new, ROW)
    body.lines.append("}")
    body.tensors[ROW] = []
    body.fill(body.define(f"tensor.empty() : {ROW}"), ROW)
    return body.program()
