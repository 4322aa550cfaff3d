"""Disturbances that put calls, regions and blocks between the parts of a program."""

import re
from dataclasses import replace

from tests.generators.disturbances.ir import Block, Op, Point, UnfitError, element, pick, shape, walk
from tests.generators.disturbances.snippets import detour, opaque, show, used_tensor


def call(program, random):
    """Some operations move into a function of their own. Other functions may become private."""
    for function in program.functions():
        if '"main"' not in function.properties and "visibility" not in function.properties and random.random() < 0.6:
            function.properties += ', sym_visibility = "private"'
    ops, at = _cut(program, random, lambda ops, _: all(op.name != "memref.alloca" for op in ops))
    constants = {op.results[0]: op for op in walk(program.functions()) if op.name == "arith.constant"}
    used, results, body, renamed = _used_from_outside(ops), _used_later(ops, at), Block(), {}
    passed = [value for value in used if value not in constants or "tensor" in program.types[value]]
    for value in used:
        renamed[value] = program.new_value(program.types[value])
        if value in passed:
            body.arguments.append(renamed[value])
        else:
            body.ops.append(replace(constants[value], results=[renamed[value]]))
    body.ops += [*ops, Op("func.return", operands=results)]
    name = program.new_symbol("part")
    properties = f'function_type = ?, sym_name = "{name[1:]}"' + ', sym_visibility = "private"' * (
        random.random() < 0.7
    )
    function = Op("func.func", properties=properties, regions=[body])
    function.replace(renamed)
    program.module.ops.insert(random.choice([0, len(program.module.ops)]), function)
    at.put(Op("func.call", _stand_ins(at, results), passed, f"callee = {name}"))


def route(program, random):
    """A tensor reaches its later uses through a call, a view, a select, a branch or a loop."""
    value, _, at = used_tensor(program, random)
    at = random.choice([at, *(point for point in at.later() if point.is_used(value))])
    at.replace(value, detour(at, value, random))


def nest(program, random):
    """Some operations go into a region that runs once, twice or never."""
    ops, at = _cut(program, random, lambda ops, _: all(op.name != "memref.alloca" for op in ops))
    results = _used_later(ops, at)
    body = Block(ops=[*ops, Op("scf.yield", operands=results)])
    if not all(_has_stand_in(program.types[value]) for value in results) or random.random() < 0.2:
        at.put(Op("scf.execute_region", _stand_ins(at, results), regions=[body]))
        return
    others = [_made_up(at, program.types[value], random) for value in results]
    if random.random() < 0.5:
        condition = opaque(at, random.choice([1, 1, 0]), "i1")
        otherwise = Block(ops=[Op("scf.yield", operands=others)])
        at.put(Op("scf.if", _stand_ins(at, results), [condition], regions=[body, otherwise]))
    else:
        bounds = [at.constant(0), random.choice([opaque, Point.constant])(at, random.randint(0, 2)), at.constant(1)]
        body.arguments = [program.new_value(type) for type in ["index", *map(program.types.get, results)]]
        at.put(Op("scf.for", _stand_ins(at, results), bounds + others, regions=[body]))


def affine(program, random):
    """Some operations go under an `affine.for` or an `affine.if`, which cannot yield tensors, so they print instead."""
    ops, at = _cut(program, random, lambda ops, used: all(_has_stand_in(program.types[value]) for value in used))
    body = Block(ops=[*ops, Op("affine.yield")])
    for value in _used_later(ops, at):
        show(Point(program, body, body.ops[-1]), value)
        at.replace(value, _made_up(at, program.types[value], random))
    operands = [at.constant(random.choice([1, 2, 2]))]
    if random.random() < 0.3:
        condition = "condition = affine_set<()[s] : (s - 1 >= 0)>"
        at.put(Op("affine.if", [], operands, condition, [body, Block()]))
        return
    body.arguments = [program.new_value("index")]
    bounds = "lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<()[s] -> (s)>, step = 1 : index"
    at.put(Op("affine.for", [], operands, f"{bounds}, operandSegmentSizes = array<i32: 0, 1, 0>", [body]))


def symbol(program, random):
    """Some integers come to depend on an `affine.if` or an `affine.for` that has an index as its symbol."""
    for owner, block in program.blocks():
        if owner.name == "linalg.generic" and "iterator_type<" in owner.properties and random.random() < 0.7:
            Point(program, block, block.ops[0]).put(Op("linalg.index", [program.new_value("index")], [], "dim = 0"))
    symbols = [each for each in _symbols(program) if not each[1] or each[1].name != "arith.constant"]
    changed = False
    for value, _, at in random.sample(symbols, min(len(symbols), 4)):
        places = [(point, each) for point in at.later() for each in point.following.operands]
        if places := [(point, each) for point, each in places if program.types[each] == "i32"]:
            point, number = random.choice(places)
            point.following.replace({number: _depending_on(point, number, value, random)})
            changed = True
    if not changed:
        raise UnfitError


def branch(program, random):
    """The body of a function is cut into two blocks."""
    body = random.choice(program.functions()).regions[0]
    Point(program, body, pick(random, body.ops[1:])).add("cf.br ^rest\n^rest:")


def _cut(program, random, fits):
    """Takes a run of operations out of its block, and gives them with the point where they were.

    Constants and `tensor.empty` mostly stay. A run often starts where a tensor has just come from memory.
    """
    blocks = [block for owner, block in program.blocks() if not owner.name.startswith("linalg") and block.ops[1:]]
    for block in random.choices(blocks, [len(walk(block.ops)) for block in blocks], k=20):
        last = len(block.ops) - 1
        marks = [index + 1 for index, op in enumerate(block.ops[: last - 1]) if op.name == "bufferization.to_tensor"]
        start = random.choice(marks) if marks and random.random() < 0.7 else random.randrange(last) // 2
        stop = max(random.randint(start + 1, last) for _ in range(2))
        run, at = block.ops[start:stop], Point(program, block, block.ops[stop])
        staying = [op for op in run if _is_cheap(op) and any(map(at.is_used, op.results))]
        moving = [op for op in run if op not in staying]
        if moving and fits(moving, _used_later(moving, at)):
            block.ops[start:stop] = staying
            return moving, at
    raise UnfitError


def _is_cheap(op):
    return op.name in ("arith.constant", "tensor.empty") and not op.operands


def _used_from_outside(ops):
    inside = {value for op in walk(ops) for value in op.results}
    inside |= {value for op in walk(ops) for block in op.regions for value in block.arguments}
    return list(dict.fromkeys(value for op in ops for value in op.uses() if value not in inside))


def _used_later(ops, at):
    return [value for op in ops for value in op.results if at.is_used(value)]


def _stand_ins(at, values):
    """New values that take over the later uses."""
    new = [at.program.new_value(at.program.types[value]) for value in values]
    for pair in zip(values, new, strict=True):
        at.replace(*pair)
    return new


def _has_stand_in(type):
    return bool(re.match(r"i32|vector|tensor<[^?]*$", type))


def _made_up(at, type, random):
    if not type.startswith("tensor"):
        return at.constant(random.randint(1, 9), type)
    assert "?" not in shape(type)
    return at.add(f"tensor.splat {_made_up(at, element(type), random)} : {type}", type)


def _symbols(program):
    """The indices that MLIR accepts as affine symbols: those of a function's own block, and pure results of such."""
    bodies, valid, found = [function.regions[0] for function in program.functions()], set(), []
    for value, op, at in program.definitions("index"):
        is_pure = op and op.name in ("arith.constant", "linalg.index", "affine.apply", "affine.min", "arith.addi")
        if at.block in bodies or (is_pure and valid.issuperset(op.operands)):
            valid.add(value)
            found.append((value, op, at))
    return found


def _depending_on(at, number, index, random):
    if random.random() < 0.5:
        more = at.add(f"arith.addi {number}, {at.constant(1000, 'i32')} : i32", "i32")
        arms = f"{{\naffine.yield {more} : i32\n}} else {{\naffine.yield {number} : i32\n}}"
        return at.add(f"affine.if affine_set<()[s] : (s - 2 >= 0)>()[{index}] -> i32 {arms}", "i32")
    body = "{\n%twice = arith.addi %so_far, %so_far : i32\naffine.yield %twice : i32\n}"
    bounds = f"0 to min affine_map<()[s] -> (s, 5)>()[{index}]"
    return at.add(f"affine.for %trip = {bounds} iter_args(%so_far = {number}) -> i32 {body}", "i32")
