"""An `scf.while` whose test passes its tensors on in another order, or keeps one of them to itself."""

from tests.generators import endless
from tests.generators.statements import TILE, Body


def _types(names):
    return ", ".join("index" if name == "%n" else TILE for name in names)


@endless
def programs(random):
    body = Body(random)
    inits = {"%a": "%tile", "%b": body.fill(body.blank(TILE), TILE, keep=False), "%n": "%c0"}
    given = random.sample(list(inits), 3)
    passed = body.pick([["%a", "%n"], ["%a", "%b", "%n"]])
    random.shuffle(passed)
    body.lines += [
        f"%r:{len(passed)} = scf.while ({', '.join(f'{name} = {inits[name]}' for name in given)})",
        f"    : ({_types(given)}) -> ({_types(passed)}) {{",
    ]
    body.show("%b", TILE)
    body.lines += [
        f"%going = arith.cmpi ult, %n, {body.pick(['%c0', '%c1', '%c2', '%c4'])} : index",
        f"scf.condition(%going) {', '.join(passed)} : {_types(passed)}",
        f"}} do {{\n^bb0({', '.join(f'{name}: {_types([name])}' for name in passed)}):",
    ]
    tensors = [name for name in passed if name != "%n"]
    following = {"%n": body.define("arith.addi %n, %c1 : index")}
    for name in ("%a", "%b"):
        destination = name if name in passed and body.pick([False, True]) else body.blank(TILE)
        following[name] = body.generic(body.pick(tensors), destination, TILE, keep=False)
    body.lines.append(f"scf.yield {', '.join(following[name] for name in given)} : {_types(given)}\n}}")
    body.tensors[TILE] = [f"%r#{passed.index(name)}" for name in tensors]
    body.show(body.tensors[TILE][0], TILE)
    return body.program()
