"""Disturbances that change what a tensor holds: vectors for elements, or an encoding."""

import re
from itertools import product

from tests.generators.disturbances.ir import Op, Point, UnfitError, element, shape, shaped, walk

_ANY_ELEMENT = re.compile(
    r"(scf|func)\..*|linalg\.(generic|fill|copy|broadcast|transpose)|vector\.transfer_.*|arith\.(constant|select)"
    r"|bufferization\.(materialize_in_destination|alloc_tensor|dealloc_tensor)|tensor\.(?!pad|generate).*"
)
_ENCODINGS = ['"tiled"', "1 : i32", "7", '{layout = "4xi32", size = 4 : i32}', "[2 : i32, 4 : i32]", "tensor<2xi32>"]


def encoding(text, random):
    """All tensor types get one encoding. Some end like an element type, or hold a shape."""
    chosen = random.choice(_ENCODINGS)
    # The types of attributes such as `strides` hold i64, and stay.
    changed = re.sub(r"(tensor<(?:[\d?]+x)*(?:i32|vector<\w+>))>", rf"\1, {chosen}>", text)
    if changed == text:
        raise UnfitError
    return changed


def vectors(program, random):
    """Each element of a tensor becomes a vector, so that a `transfer_write` of a whole row writes one element."""
    tensors = [value for value, type in program.types.items() if type.startswith("tensor") and element(type) == "i32"]
    ops = [op for op in walk(program.functions()) if set(tensors).intersection(op.operands + op.results)]
    if not ops or not all(_ANY_ELEMENT.fullmatch(op.name) and _is_plain(program, op) for op in ops):
        raise UnfitError
    written = [op.operands[1] for op in ops if op.name == "vector.transfer_write"]
    widths = [shape(program.types[value])[0] for value in written]
    vector = f"vector<{random.choice(widths or [2])}xi32>"
    for value in tensors:
        program.types[value] = shaped("tensor", shape(program.types[value]), vector)
    for _, block in program.blocks():
        for op in [op for op in block.ops if op in ops]:
            _adapt(Point(program, block, op), op, vector, written)


def _is_plain(program, op):
    """Transfers have no mask or permutation, and writes go to static rows."""
    if op.name == "vector.transfer_write":
        return bool(re.fullmatch(r"tensor<\d+xi32>", program.types[op.operands[1]])) and len(op.operands) == 3
    if op.name == "vector.transfer_read":
        sizes = shape(program.types[op.operands[0]])
        return program.types[op.results[0]] == shaped("vector", sizes, "i32") and len(op.operands) == len(sizes) + 2
    return True


def _adapt(at, op, vector, written):
    program = at.program
    if op.name == "tensor.empty" and op.results[0] in written:
        # A write of one element would leave the others undefined.
        op.name, op.operands = "tensor.splat", [at.constant(5, vector)]
    if op.name in ("tensor.insert", "tensor.splat", "tensor.from_elements", "linalg.fill"):
        op.operands = [_widened(at, each, vector) if program.types[each] == "i32" else each for each in op.operands]
    if op.name == "linalg.generic":
        _adapt_body(program, op.regions[0], vector)
    elif op.name.startswith("linalg."):
        program.types |= dict.fromkeys(op.regions[0].arguments, vector)
    elif op.name == "tensor.extract":
        _replace(at, _narrowed(at, _element(at, op.operands[0], op.operands[1:]), vector))
    elif op.name == "arith.constant":
        numbers = re.findall(r"-?\d+", op.properties.partition(":")[0])
        type = program.types[op.results[0]]
        numbers = numbers if len(numbers) > 1 else numbers * len(_indices(type))
        result = program.new_value(type)
        at.put(Op("tensor.from_elements", [result], [at.constant(number, vector) for number in numbers]))
        _replace(at, result)
    elif op.name == "vector.transfer_read":
        source, type = op.operands[0], program.types[op.results[0]]
        elements = [_element(at, source, map(at.constant, index)) for index in _indices(program.types[source])]
        listed = ", ".join(_narrowed(at, each, vector) for each in elements)
        _replace(at, at.add(f"vector.from_elements {listed} : {type}", type))
    elif op.name == "vector.transfer_write":
        if (given := program.types[op.operands[0]]) != vector:
            op.operands[0] = _widened(at, _narrowed(at, op.operands[0], given), vector)
        op.properties = "in_bounds = [], operandSegmentSizes = array<i32: 1, 1, 1, 0>, "
        op.properties += "permutation_map = affine_map<(d) -> ()>"


def _indices(type):
    return list(product(*(range(int(extent)) for extent in shape(type))))


def _replace(at, result):
    op = at.following
    at.replace(op.results[0], result)
    at.block.ops.remove(op)


def _element(at, tensor, indices):
    type = at.program.types[tensor]
    return at.add(f"tensor.extract {tensor}[{', '.join(indices)}] : {type}", element(type))


def _widened(at, scalar, vector):
    return at.add(f"vector.broadcast {scalar} : i32 to {vector}", vector)


def _narrowed(at, value, vector):
    return at.add(f"vector.extract {value}[1] : i32 from {vector}", "i32")


def _adapt_body(program, body, vector):
    top = Point(program, body, body.ops[0])
    for argument in body.arguments:
        program.types[argument] = vector
        if top.is_used(argument):
            top.replace(argument, _narrowed(top, argument, vector))
    body.ops[-1].operands = [_widened(top.end(), value, vector) for value in body.ops[-1].operands]
