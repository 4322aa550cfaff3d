"""Loops whose two states are computed from each other, in scratch space, in regions or tile by tile."""

from tests.generators.statements import TILE, Body


def _step(body, old, other, depth):
    """The next state, from the old one or from the other state, in scratch space or not, and maybe in a region."""
    kind = body.pick(["generic", "generic", "generic", "fill", "other", "insert", "tiles", *["if", "for"] * depth])
    if kind in ("if", "for"):
        body.nested(kind, old, TILE, lambda given: _step(body, given, other, depth - 1))
        return body.tensors[TILE][-1]
    if kind == "tiles":
        return tiled_update(body, old)
    if kind in ("other", "insert"):
        return other if kind == "other" else body.insert(body.pick([old, other]), TILE)
    new = body.fill(body.blank(TILE), TILE)
    if kind == "generic":
        accumulate = body.pick([False, False, True])
        new = body.generic(
            body.pick([old, old, other]), new if accumulate else body.blank(TILE), TILE, accumulate=accumulate
        )
    if body.pick([False, False, True]):
        body.show(old, TILE)
    return new


def tiled_update(body, old):
    """An inner loop that cuts its tiles from its init or from its iter_arg."""
    pair, box = "tensor<2xi32>", body.pick(["[%at] [2] [1]", "[%at] [2] [1]", "[%c1] [2] [1]"])
    text = f"""scf.for %at = %c0 to %c4 step %c2 iter_args(%so_far = {body.pick([old, old, "%tile"])}) -> ({TILE}) {{
    %pair = tensor.extract_slice {body.pick([old, old, "%so_far"])}{box} : {TILE} to {pair}
    %set = linalg.add ins(%pair, %pair : {pair}, {pair}) outs(%pair : {pair}) -> {pair}
    %next = tensor.insert_slice %set into %so_far{box} : {pair} into {TILE}
    scf.yield %next : {TILE}
  }}"""
    return body.define(text, TILE)


def two_states(random):
    """An `scf.for` or an `scf.while` whose two states are computed from each other, or rotate."""
    body, types = Body(random), f"{TILE}, {TILE}"
    inits = f"%a = {body.any(TILE)}, %b = {body.pick(['%tile', body.fill(body.blank(TILE), TILE)])}"
    outer, trips = list(body.tensors[TILE]), body.pick(["%c0", "%c1", "%c2", "%c4"])
    if is_while := body.pick([False, True]):
        body.lines += [
            f"%r:3 = scf.while ({inits}, %n = %c0) : ({types}, index) -> ({types}, index) {{",
            f"%going = arith.cmpi ult, %n, {trips} : index",
            f"scf.condition(%going) {body.pick(['%a, %b', '%a, %b', '%b, %a'])}, %n : {types}, index",
            f"}} do {{\n^bb0(%a: {TILE}, %b: {TILE}, %n: index):\n%following = arith.addi %n, %c1 : index",
        ]
    else:
        body.lines.append(f"%r:2 = scf.for %n = %c0 to {trips} step %c1 iter_args({inits}) -> ({types}) {{")
    first = _step(body, "%a", "%b", 1)
    second = body.pick([_step, _step, lambda *_: "%a"])(body, "%b", body.pick(["%a", first]), 1)
    body.lines.append(f"scf.yield {first}, {second}{', %following' * is_while} : {types}{', index' * is_while}\n}}")
    body.tensors[TILE] = [*outer, "%r#0"]
    body.show("%r#1", TILE)
    return body.program()
