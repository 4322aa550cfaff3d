"""Constants, splat or nearly so, that are written, inserted, chosen, or overwritten by a loop in whole or in part."""

from tests.generators import endless
from tests.generators.scans import scan
from tests.generators.statements import ROW, TILE, Body


@endless
def programs(random):
    if random.random() < 0.3:
        return scan(random)
    body = Body(random)
    elements = body.pick(["0", "5", "-3", "[6, 6, 6, 6]", "[6, 6, 6, 2]"])
    constant = body.define(f"arith.constant dense<{elements}> : {TILE}")
    for _ in range(random.randint(1, 3)):
        match kind := body.pick(["insert", "accumulate", "loop", "patch", "if", "for"]):
            case "insert":
                body.insert(constant, TILE)
            case "accumulate":
                body.generic(body.any(TILE), constant, TILE, accumulate=True)
            case "loop":
                body.tiled_fill(constant, TILE, body.pick([4, 4, 2, 0]))
            case "patch":
                body.define(f"tensor.insert_slice {constant} into {body.any(ROW)}[2] [4] [1] : {TILE} into {ROW}", ROW)
            case _:
                body.nested(kind, constant, TILE, lambda given: body.insert(given, TILE))
                body.insert(body.any(TILE), TILE)
        body.show(body.tensors[TILE][-1], TILE)
    return body.program()
