"""Disturbances that hide sizes, or make them depend on a tensor that a loop resizes."""

import re

from tests.generators.disturbances.ir import Op, Point, UnfitError, pick, shape, shaped, walk
from tests.generators.disturbances.ir import element as element_of
from tests.generators.disturbances.snippets import opaque

_DYNAMIC = str(-(2**63))
_SLICES = ("tensor.extract_slice", "tensor.insert_slice", "tensor.parallel_insert_slice")
_ANY_SIZE = re.compile(
    r"(linalg\.(?!pack|unpack)|scf\.|func\.|vector\.|bufferization\.(mat|dealloc)).*"
    r"|arith\.select|tensor\.(insert|extract|dim|cast|concat)"
)
_CONSTANT_BOUND = re.compile(r"upperBoundMap = affine_map<\(\) -> \((\d+)\)>")
_ROW = "tensor<?xi32>"


def dynamic(program, random):
    """Some extents become `?` in all tensor types. Operations that need a static type get casts."""
    tensors = {value: type for value, type in program.types.items() if type.startswith("tensor")}
    extents = sorted({extent for type in tensors.values() for extent in shape(type)} - {"?", "1"})
    hidden = {pick(random, extents), *(extent for extent in extents if random.random() < 0.6)}
    for value, type in tensors.items():
        program.types[value] = shaped("tensor", ["?" if e in hidden else e for e in shape(type)], element_of(type))
    for function in program.functions():
        body = function.regions[0]
        top, make = Point(program, body, body.ops[0]), random.choice([opaque, Point.constant])
        places = [(block, op) for owner in function.walk() for block in owner.regions for op in block.ops]
        sizes = {extent: make(top, extent) for extent in sorted(hidden)}
        for block, op in places:
            if op.custom and op.name == "arith.constant":
                continue
            if op.name in ("tensor.empty", "tensor.splat") and not op.custom:
                fixed = int(op.name == "tensor.splat")
                op.operands[fixed:] = _sizes(shape(tensors[op.results[0]]), "?", op.operands[fixed:], sizes)
            elif op.name in _SLICES and not op.custom:
                _hide_slice_sizes(op, sizes)
            elif op.custom or not _ANY_SIZE.fullmatch(op.name):
                _keep_types(program, block, op, tensors)


def _sizes(extents, unknown, given, hidden):
    given = iter(given)
    return [next(given) if e == unknown else hidden[e] for e in extents if e == unknown or e in hidden]


def _hide_slice_sizes(op, hidden):
    counts, extents = (
        re.search(rf"{name} = array<i\d+:?(.*?)>", op.properties) for name in ("operandSegmentSizes", "static_sizes")
    )
    numbers, static = [int(number) for number in counts[1].split(",")], extents[1].replace(",", " ").split()
    start = sum(numbers[:-2])
    sizes = _sizes(static, _DYNAMIC, op.operands[start : start + numbers[-2]], hidden)
    op.operands[start : start + numbers[-2]], numbers[-2] = sizes, len(sizes)
    listed = ", ".join(_DYNAMIC if extent in hidden else extent for extent in static)
    op.properties = op.properties.replace(extents[0], f"static_sizes = array<i64: {listed}>")
    op.properties = op.properties.replace(counts[0], f"operandSegmentSizes = array<i32: {str(numbers)[1:-1]}>")


def _keep_types(program, block, op, old_types):
    for value in dict.fromkeys(op.operands):
        if old_types.get(value, program.types[value]) != program.types[value]:
            static = program.new_value(old_types[value])
            block.ops.insert(block.ops.index(op), Op("tensor.cast", [static], [value]))
            op.replace({value: static})
    for index, value in enumerate(op.results):
        if old_types.get(value, program.types[value]) != program.types[value]:
            op.results[index] = program.new_value(old_types[value])
            block.ops.insert(block.ops.index(op) + 1, Op("tensor.cast", [value], [op.results[index]]))


def resize(program, random):
    """A number that bounds loops or sizes tensors becomes the size of a tensor, before or after a loop resizes it."""
    users = [(function, *each) for function in program.functions() for each in _users_of_numbers(function)]
    function, _, _, number = pick(random, users)
    body = function.regions[0]
    top = Point(program, body, body.ops[0])
    # The size that is wanted, the smaller one that a loop makes of it, and a loop's way back from there.
    whole = top.add(f"tensor.splat {top.constant(1, 'i32')}[{top.constant(number)}] : {_ROW}", _ROW)
    shrunk = _resized(top, whole, number // 2, random)
    restored = _resized(top, shrunk, number, random)
    zero = top.constant(0)
    before, smaller, again = (
        top.add(f"tensor.dim {each}, {zero} : {_ROW}", "index") for each in (whole, shrunk, restored)
    )
    for owner, op, position, each in users:
        if owner is function and each == number:
            is_bound = op.name in ("affine.for", "scf.for")
            new = random.choice([before, before, again, *[smaller] * 2 * is_bound])
            if position is None:
                _bound_by(op, new)
            else:
                op.operands[position] = new


def _users_of_numbers(function):
    """Each loop bound and size that is a constant above 1: its operation, its operand if it has one, and the number."""
    ops, numbers = [op for op in walk([function]) if not op.custom], {}
    for op in walk([function]):
        if op.name == "arith.constant" and (match := re.search(r" (\d+) : index", op.custom or op.properties)):
            numbers[op.results[0]] = int(match[1])
    users = []
    for op in ops:
        if op.name == "affine.for" and (match := _CONSTANT_BOUND.search(op.properties)):
            users.append((op, None, int(match[1])))
        elif op.name == "scf.for" and op.operands[1] in numbers:
            users.append((op, 1, numbers[op.operands[1]]))
        elif op.name in ("affine.for", "affine.min", "tensor.empty", "tensor.splat", *_SLICES):
            users += [(op, index, numbers[value]) for index, value in enumerate(op.operands) if value in numbers]
    return [user for user in users if user[2] > 1]


def _bound_by(loop, value):
    counts = re.search(r"operandSegmentSizes = array<i32: (\d+), 0", loop.properties)
    if not counts:
        raise UnfitError
    loop.operands.insert(int(counts[1]), value)
    properties = loop.properties.replace(counts[0], counts[0][:-1] + "1")
    loop.properties = _CONSTANT_BOUND.sub("upperBoundMap = affine_map<()[s] -> (s)>", properties)


def _resized(at, row, size, random):
    """`row` with `size` elements, from one or two nested regions of which the outer is a loop."""
    zero, one, true, wanted = at.constant(0), at.constant(1), at.constant(1, "i1"), at.constant(size)
    source = random.choice(["%outer", "%inner", "%inner"])
    body = random.choice(
        [
            f"%made = tensor.splat {at.constant(2, 'i32')}[{wanted}] : {_ROW}",
            f"%long = tensor.concat dim(0) {source}, {source}, {source} : ({_ROW}, {_ROW}, {_ROW}) -> {_ROW}\n"
            f"%made = tensor.extract_slice %long[0] [{wanted}] [1] : {_ROW} to {_ROW}",
        ]
    )
    body = f"{body}\nscf.yield %made : {_ROW}"
    if source == "%inner":
        inner = f"scf.for %j = {zero} to {one} step {one} iter_args(%inner = %outer) -> {_ROW} {{\n{body}\n}}"
        body = f"%next = {inner}\nscf.yield %next : {_ROW}"
    elif random.random() < 0.5:
        inner = f"scf.if {true} -> {_ROW} {{\n{body}\n}} else {{\nscf.yield %outer : {_ROW}\n}}"
        body = f"%next = {inner}\nscf.yield %next : {_ROW}"
    return at.add(f"scf.for %i = {zero} to {one} step {one} iter_args(%outer = {row}) -> {_ROW} {{\n{body}\n}}", _ROW)
