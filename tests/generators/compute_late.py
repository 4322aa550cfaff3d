"""Tensors that are computed early and first used after a larger one has come and gone."""

from tests.generators import endless
from tests.generators.reuse_destination import compute
from tests.generators.statements import ROW, TILE, Body

LARGE = "tensor<32xi32>"


@endless
def programs(random):
    body = Body(random)
    waiting = [(compute(body, type), type) for type in random.choices([ROW, TILE], k=random.randint(1, 2))]
    if body.pick([False, False, True]):
        body.show(body.insert("%row", ROW, keep=False), ROW)
    body.extract(body.fill(body.define(f"tensor.empty() : {LARGE}"), LARGE, keep=False), LARGE)
    for value, type in waiting:
        if kind := body.pick(["", "", "if", "for"]):
            body.nested(kind, value, type, lambda given, type=type: body.insert(given, type))
        else:
            body.show(value, type)
    return body.program()
