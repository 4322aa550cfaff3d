"""Writes, and later reads of what they overwrite, some of which depend on the write."""

from tests.generators import endless
from tests.generators.statements import ROW, TILE, Body


def _write(body, old):
    kind = body.pick(["insert", "insert", "accumulate", "slice", "if", "for", "loop"])
    if kind == "insert":
        body.insert(old, ROW)
    elif kind == "accumulate":
        body.generic(body.any(ROW), old, ROW, accumulate=True)
    elif kind == "slice":
        box = f"[{body.pick([0, 2])}] [4] [1]"
        part = body.insert(body.define(f"tensor.extract_slice {old}{box} : {ROW} to {TILE}"), TILE, keep=False)
        body.define(f"tensor.insert_slice {part} into {old}{box} : {TILE} into {ROW}", ROW)
    elif kind == "loop":
        body.tiled_fill(old, ROW, 4)
    else:
        other = body.fill(body.blank(ROW), ROW)
        body.nested(kind, other, ROW, lambda given: body.generic(body.insert(old, ROW), given, ROW, accumulate=True))


def _read(body, old):
    kind = body.pick(["extract", "extract", "show", "slice", "generic", "new", "write"])
    if kind in ("extract", "new"):
        body.extract(old if kind == "extract" else body.any(ROW), ROW)
    elif kind == "show":
        body.show(old, ROW)
    elif kind == "slice":
        part = body.define(f"tensor.extract_slice {old}[1] [4] [1] : {ROW} to {TILE}")
        body.generic(part, body.any(TILE), TILE, accumulate=True)
    elif kind == "generic":
        body.show(body.generic(old, body.blank(ROW), ROW, keep=False), ROW)
    else:
        body.show(body.insert(old, ROW, keep=False), ROW)


@endless
def programs(random):
    body = Body(random)
    for _ in range(random.randint(1, 2)):
        old = body.tensors[ROW][-1]
        _write(body, old)
        for _ in range(random.randint(1, 3)):
            _read(body, old)
    return body.program()
