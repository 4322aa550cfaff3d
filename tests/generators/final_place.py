"""Tensors that are computed and then padded or concatenated: once, twice, in chains, or while others read them."""

from tests.generators import endless
from tests.generators.statements import ROW, SIZES, TILE, Body


def _part(body):
    kind = body.pick(["generic", "generic", "generic", "fill", "loop", "reshaped", "accumulate", "old"])
    if kind == "old":
        return body.any(TILE)
    if kind == "reshaped":
        return body.reshaped_fill(TILE)
    if kind == "loop":
        return body.tiled_fill(body.blank(TILE), TILE, 4)
    if kind == "generic":
        return body.generic(body.any(TILE), body.blank(TILE), TILE)
    source, filled = body.any(TILE), body.fill(body.blank(TILE), TILE)
    return filled if kind == "fill" else body.generic(source, filled, TILE, accumulate=True)


def _meddle(body, part):
    kind = body.pick(["", "", "", "read", "show", "write"])
    if kind == "read":
        body.extract(part, TILE)
    elif kind:
        body.show(part if kind == "show" else body.insert(part, TILE, keep=False), TILE)


def _pad(body, part):
    low, high = body.pick([("2", "2"), ("0", "4"), ("3", "1"), ("%c2", "%c2")])
    value = body.pick([body.scalars[-1], body.scalars[-1], "%x", "%own"])
    inner = "%own = arith.index_cast %position : index to i32" * (value == "%own")
    region = f"{{\n  ^bb0(%position: index):\n    {inner}\n    tensor.yield {value} : i32\n  }}"
    nofold = body.pick(["", "", "", "nofold"])
    return body.define(f"tensor.pad {part} {nofold} low[{low}] high[{high}] {region} : {TILE} to {ROW}", ROW)


def _chain(body, row):
    """A concatenation that grows twice more, of which a part is kept."""
    type, size = ROW, SIZES[ROW]
    for _ in range(2):
        parts, longer = [(row, type), (_part(body), TILE)][:: body.pick([1, 1, -1])], f"tensor<{size + 4}xi32>"
        names, types = (", ".join(each) for each in zip(*parts, strict=True))
        row, type, size = body.define(f"tensor.concat dim(0) {names} : ({types}) -> {longer}"), longer, size + 4
    body.define(f"tensor.extract_slice {row}[{body.pick([0, 1])}] [8] [2] : {type} to {ROW}", ROW)


def _join(body):
    part = _part(body)
    _meddle(body, part)
    if body.pick([False, True]):
        row = _pad(body, part)
    else:
        second = part if body.pick([False] * 5 + [True]) else _part(body)
        row = body.define(f"tensor.concat dim(0) {part}, {second} : ({TILE}, {TILE}) -> {ROW}", ROW)
    then = body.pick(["", "", "write", "chain"])
    if then == "write":
        body.insert(row, ROW)
    elif then == "chain":
        _chain(body, row)
    _meddle(body, part)
    if body.pick([True, True, False]):
        body.tensors[TILE] = body.tensors[TILE][:1]
    return body.tensors[ROW][-1]


@endless
def programs(random):
    body = Body(random)
    for _ in range(random.randint(1, 2)):
        body.show(body.tensors[ROW][-1], ROW)
        if kind := body.pick(["", "", "", "if", "for"]):
            body.nested(kind, body.any(ROW), ROW, lambda _: _join(body))
        else:
            _join(body)
    return body.program()
