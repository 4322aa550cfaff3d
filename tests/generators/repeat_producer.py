"""One tensor, cheap or not, that several operations start from: directly, reshaped, in loops and in branches."""

from tests.generators import endless
from tests.generators.statements import TILE, Body

SQUARE = "tensor<2x2xi32>"


def _producer(body):
    kind = body.pick(["fill", "fill", "loop", "splat", "over", "costly", "part"])
    if kind == "fill":
        return body.fill(body.blank(TILE), TILE)
    if kind == "loop":
        return body.tiled_fill(body.blank(TILE), TILE, 4)
    if kind == "splat":
        return body.define(f"tensor.splat {body.pick(body.scalars)} : {TILE}", TILE)
    if kind == "over":
        return body.fill(body.any(TILE), TILE)
    if kind == "part":
        return body.tiled_fill(body.any(TILE), TILE, 2)
    return body.generic(body.any(TILE), body.blank(TILE), TILE)


def _reshaped_insert(body, shared):
    square = body.define(f"tensor.expand_shape {shared} [[0, 1]] output_shape [2, 2] : {TILE} into {SQUARE}")
    changed = body.define(f"tensor.insert %x into {square}[%c1, %c0] : {SQUARE}")
    body.define(f"tensor.collapse_shape {changed} [[0, 1]] : {SQUARE} into {TILE}", TILE)


@endless
def programs(random):
    body = Body(random)
    shared = _producer(body)

    def accumulate_and_add(given):
        return body.generic(body.insert(shared, TILE), given, TILE, accumulate=True)

    for _ in range(random.randint(2, 5)):
        kind = body.pick(["accumulate", "accumulate", "insert", "reshape", "read", "if", "for", "change-input"])
        if kind == "accumulate":
            body.generic(body.any(TILE), shared, TILE, accumulate=True)
        elif kind == "insert":
            body.insert(shared, TILE)
        elif kind == "reshape":
            _reshaped_insert(body, shared)
        elif kind == "read":
            body.extract(shared, TILE)
        elif kind == "change-input":
            body.insert("%tile", TILE)
        else:
            body.nested(kind, body.insert(body.any(TILE), TILE), TILE, accumulate_and_add)
    for value in body.tensors[TILE][2:-1]:
        body.show(value, TILE)
    return body.program()
