"""Conditionals whose arms make a tile, from the tensor that it is then inserted into or from elsewhere."""

from tests.generators import endless
from tests.generators.reuse_destination import BOXES, arms
from tests.generators.statements import ROW, TILE, Body


def _patch(body, target):
    box, source = body.pick(BOXES), None
    if body.pick([False, False, True]):
        source = body.define(f"tensor.extract_slice {target}{body.pick([box, *BOXES])} : {ROW} to {TILE}")
    tile = arms(body, TILE, source)
    if body.pick([False, False, True]):
        tile = body.insert(tile, TILE)
    if between := body.pick([None, None, None, (target, ROW), (tile, TILE)]):
        body.extract(*between)
    if body.pick([True, True, True, False]):
        body.tensors[TILE] = body.tensors[TILE][:1]
    return body.define(f"tensor.insert_slice {tile} into {target}{box} : {TILE} into {ROW}", ROW)


@endless
def programs(random):
    body = Body(random)
    for _ in range(random.randint(1, 2)):
        if body.pick([False, False, True]):
            body.nested("for", body.any(ROW), ROW, lambda given: _patch(body, given))
        else:
            _patch(body, body.any(ROW))
    return body.program()
