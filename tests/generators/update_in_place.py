"""Loops that cut a tile from one tensor and insert it into another, at the same place or not."""

from tests.generators import endless
from tests.generators.scans import scan
from tests.generators.statements import TILE, Body
from tests.generators.states import tiled_update


@endless
def programs(random):
    if random.random() < 0.65:
        return scan(random)
    body = Body(random)
    old = body.pick(["%tile", body.insert("%tile", TILE)])
    if kind := body.pick(["", "for", "if"]):
        body.nested(kind, old, TILE, lambda given: tiled_update(body, given))
    else:
        tiled_update(body, old)
    if body.pick([False, False, True]):
        body.show(old, TILE)
    return body.program()
