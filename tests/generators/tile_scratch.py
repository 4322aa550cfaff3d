"""Writes into slices of one large empty tensor, which overlap or not, and are read, kept or put back."""

from tests.generators import endless
from tests.generators.reuse_destination import BOXES
from tests.generators.statements import ROW, TILE, Body


def _tile(body, whole, source):
    box = body.pick(BOXES)
    part = body.define(f"tensor.extract_slice {whole}{box} : {ROW} to {TILE}")
    tile = body.pick([lambda: body.fill(part, TILE), lambda: body.generic(source, part, TILE)])()
    if body.pick([False] * 5 + [True]):
        put_back = body.define(f"tensor.insert_slice {tile} into {whole}{box} : {TILE} into {ROW}")
        tile = body.define(f"tensor.extract_slice {put_back}{box} : {ROW} to {TILE}")
    return body.generic(tile, body.any(TILE), TILE, accumulate=True)


@endless
def programs(random):
    body = Body(random)
    whole = body.blank(ROW)
    for _ in range(random.randint(1, 3)):
        if kind := body.pick(["", "", "for", "if"]):
            body.nested(kind, body.any(TILE), TILE, lambda given: _tile(body, whole, given))
        else:
            _tile(body, whole, body.any(TILE))
    return body.program()
