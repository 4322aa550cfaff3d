"""Loops that carry two tensors, and write, read and yield them in any order."""

from tests.generators import endless
from tests.generators.statements import TILE, Body

TENSOR, VECTOR = "tensor<4xi32>", "vector<4xi32>"
IDENTITY = "affine_map<(d) -> (d)>"


def _step(body, old, other, depth):
    """The next state, from the old one or from the other state, in scratch space or not, and maybe in a region."""
    kind = body.pick(["generic", "generic", "generic", "fill", "other", "insert", "tiles", *["if", "for"] * depth])
    if kind in ("if", "for"):
        body.nested(kind, old, TILE, lambda given: _step(body, given, other, depth - 1))
        return body.tensors[TILE][-1]
    if kind == "tiles":
        return _tiled(body, old)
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


def _tiled(body, old):
    """An inner loop that cuts its tiles from its init or from its iter_arg."""
    pair, box = "tensor<2xi32>", body.pick(["[%at] [2] [1]", "[%at] [2] [1]", "[%c1] [2] [1]"])
    text = f"""scf.for %at = %c0 to %c4 step %c2 iter_args(%so_far = {body.pick([old, old, "%tile"])}) -> ({TILE}) {{
    %pair = tensor.extract_slice {body.pick([old, old, "%so_far"])}{box} : {TILE} to {pair}
    %set = linalg.add ins(%pair, %pair : {pair}, {pair}) outs(%pair : {pair}) -> {pair}
    %next = tensor.insert_slice %set into %so_far{box} : {pair} into {TILE}
    scf.yield %next : {TILE}
  }}"""
    return body.define(text, TILE)


def _two_states(random):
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


@endless
def programs(random):
    if random.random() < 0.4:
        return _two_states(random)
    tensors, written, sums, lines = ["%a", "%b"], [], "%sum", []
    for step in range(random.randint(2, 6)):
        source = random.choice(["%a", "%b", "%sevens", *tensors])
        destination = random.choice(["%spare", "%new", "%sevens", source])
        kind = random.choice(["read", "read", "whole", "whole", "part", "generic", "accumulate"])
        if kind == "read":
            lines.append(f"%v{step} = vector.transfer_read {source}[%c0], %seven : {TENSOR}, {VECTOR}")
            lines.append(f"%twice{step} = arith.addi {sums}, {sums} : {VECTOR}")
            lines.append(f"%sum{step} = arith.addi %twice{step}, %v{step} : {VECTOR}")
            sums = f"%sum{step}"
            continue
        # What a write keeps of its destination has to be defined.
        destination = "%sevens" if destination in ("%spare", "%new") and kind in ("part", "accumulate") else destination
        if destination == "%new":
            destination = f"%new{step}"
            lines.append(
                f"{destination} = {random.choice(['tensor.empty', 'bufferization.alloc_tensor'])}() : {TENSOR}"
            )
        if kind in ("whole", "part"):
            lines.append(
                f"%w{step} = vector.transfer_write {sums}, {destination}[%c{int(kind == 'part')}] : {VECTOR}, {TENSOR}"
            )
        else:
            read = random.choice([IDENTITY, "affine_map<(d) -> (3 - d)>"])
            lines += [
                f'%w{step} = linalg.generic {{indexing_maps = [{read}, {IDENTITY}], iterator_types = ["parallel"]}}',
                f"    ins({source} : {TENSOR}) outs({destination} : {TENSOR}) {{",
                "^bb0(%in: i32, %out: i32):",
                f"  %more = arith.addi %in, {'%out' if kind == 'accumulate' else '%seven'} : i32",
                "  linalg.yield %more : i32",
                f"}} -> {TENSOR}",
            ]
        tensors.append(f"%w{step}")
        written.append(f"%w{step}")
    yielded = [random.choice([*written, *written, own]) for own in ("%a", "%b")]
    if random.random() < 0.5:
        old = random.choice(["%a", "%b"])
        lines += [f"%last = tensor.extract {old}[%c1] : {TENSOR}", "vector.print %last : i32"]
    body = "\n    ".join(lines)
    return f"""func.func @main() {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant {random.choice([3, 2, 1, 0])} : index
  %seven = arith.constant 7 : i32
  %counted = arith.constant dense<[1, 2, 3, 4]> : {TENSOR}
  %first = tensor.insert %seven into %counted[%c0] : {TENSOR}
  %second = arith.constant dense<[50, 60, 70, 80]> : {TENSOR}
  %ones = arith.constant dense<1> : {VECTOR}
  %sevens = tensor.splat %seven : {TENSOR}
  %spare = tensor.empty() : {TENSOR}
  %r:3 = scf.for %i = %c0 to %trips step %c1 iter_args(%a = %first, %b = %second, %sum = %ones)
      -> ({TENSOR}, {TENSOR}, {VECTOR}) {{
    {body}
    scf.yield {", ".join(yielded)}, {sums} : {TENSOR}, {TENSOR}, {VECTOR}
  }}
  %x = vector.transfer_read %r#0[%c0], %seven : {TENSOR}, {VECTOR}
  %y = vector.transfer_read %r#1[%c0], %seven : {TENSOR}, {VECTOR}
  vector.print %x : {VECTOR}
  vector.print %y : {VECTOR}
  vector.print %r#2 : {VECTOR}
  return
}}"""
