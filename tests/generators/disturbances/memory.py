"""Disturbances that tie a tensor to memory, and then look at that memory, change it or free it."""

from tests.generators.disturbances.ir import Point, element, pick, shape, shaped, walk
from tests.generators.disturbances.snippets import detour, dynamic_sizes, show, used_tensor, whole_box

_DESTINATION_IS_SECOND = ("tensor.insert", "tensor.insert_slice", "vector.transfer_write")
_SHAPED = ("tensor", "memref")


def back(program, random):
    """A tensor comes from a memref, which is printed later. Or a memref that the program has is read as a tensor."""
    if (memrefs := _memrefs(program)) and random.random() < 0.7:
        _read_as_tensor(*random.choice(memrefs), random)
        return
    _watch(*_backed(program, random), random)


def expose(program, random):
    """A tensor is given to `to_buffer` or materialized in a memref, which is printed later."""
    _watch(*_exposed(program, random), random)


def store(program, random):
    """The memory of a tensor, or a memref that the program has, is overwritten at a few places."""
    if (memrefs := _memrefs(program)) and random.random() < 0.6:
        buffer, at = random.choice(memrefs)
    else:
        buffer, at = _backed(program, random) if random.random() < 0.7 else _exposed(program, random, stored_to=True)
    points = at.later()
    for point in random.sample(points, min(len(points), random.randint(1, 4))):
        _overwrite(point, buffer, random)
    if random.random() < 0.5:
        show(at.end(), buffer)


def free(program, random):
    """A tensor is freed just after its last use."""
    tensors = [each for each in program.definitions("tensor") if each[2].is_used(each[0])]
    value, op, at = pick(random, [each for each in tensors if _after_last_use(each[2], each[0])])
    type, last = program.types[value], _after_last_use(at, value)
    loops = [(owner, block) for owner, block in program.blocks() if owner.name == "scf.for" and block is at.block]
    way = random.choice(["copy", "copy", "memref", "itself", "buffer"])
    if op is None and loops and not _is_new_each_trip(at, value):
        way = "copy"
    elif op is None and loops:
        _start_from_allocation(program, loops[0][0], at.block.arguments.index(value) + 2)
        way = "itself"
    elif op is None or op.name in ("arith.constant", "tensor.cast", "tensor.extract_slice"):
        way = random.choice(["copy", "memref"])

    if way == "memref":
        buffer = _allocate(at, value)
        _materialize(at, value, buffer, "")
        at.replace(value, _as_tensor(at, buffer, type, random))
    elif way == "buffer":
        buffer = at.add(f"bufferization.to_buffer {value} read_only : {type} to {_memref(type)}", _memref(type))
    elif way == "copy":
        copy = at.add(f"bufferization.alloc_tensor() copy({value}) : {type}", type)
        at.replace(value, copy)
        value = copy
    if way in ("memref", "buffer"):
        last.add(f"memref.dealloc {buffer} : {_memref(type)}")
    else:
        last.add(f"bufferization.dealloc_tensor {value} : {type}")


def _memrefs(program):
    """The memrefs that hold data and may be written, each with a point from which it has contents."""
    found = []
    for value, op, at in program.definitions("memref"):
        if "i32" in element(program.types[value]) and not (op and "read_only" in op.custom):
            if op and op.name == "memref.alloca":
                first_use = next(index for index, user in enumerate(at.rest()) if value in user.uses())
                at = Point(program, at.block, at.rest()[first_use + 1])
            found.append((value, at))
    return found


def _memref(type):
    return shaped("memref", shape(type), element(type))


def _allocate(at, like):
    type = _memref(at.program.types[like])
    return at.add(f"memref.alloc({dynamic_sizes(at, like)}) : {type}", type)


def _any_buffer(at, like, random):
    """New memory of the sizes of `like`: on the heap, global, or a part of something larger."""
    program, type = at.program, _memref(at.program.types[like])
    kind = "heap" if "?" in type or not shape(type) else random.choice(["heap", "heap", "heap", "global", "part"])
    if kind == "global":
        name = program.new_symbol("kept")
        program.declare(f'memref.global "private" {name} : {type} = uninitialized')
        return at.add(f"memref.get_global {name} : {type}", type)
    if kind == "part":
        first, *others = shape(type)
        larger = shaped("memref", [int(first) + 2, *others], element(type))
        whole = at.add(f"memref.alloc() : {larger}", larger)
        return at.add(f"memref.subview {whole}{whole_box(at, like)} : {larger} to {_strided(type)}", _strided(type))
    return _allocate(at, like)


def _strided(type):
    strides = [1]
    for extent in reversed(shape(type)[1:]):
        strides.insert(0, strides[0] * int(extent))
    return f"{type[:-1]}, strided<{strides}>>"


def _materialize(at, value, buffer, restrict):
    signature = at.program.signature([value, buffer], [])
    at.add(f"bufferization.materialize_in_destination {value} in {restrict} writable {buffer} : {signature}")


def _as_tensor(at, buffer, type, random):
    writable = random.choice(["writable", "writable", "writable", ""])
    return at.add(f"bufferization.to_tensor {buffer} restrict {writable} : {at.program.types[buffer]} to {type}", type)


def _backed(program, random):
    value, op, at = used_tensor(program, random)
    buffer = _any_buffer(at, value, random)
    if (op and op.name == "tensor.empty") or random.random() < 0.6:
        _fill(at, buffer, random)
    else:
        _materialize(at, value, buffer, "")
    tensor = _as_tensor(at, buffer, program.types[value], random)
    at.replace(value, detour(at, tensor, random) if random.random() < 0.25 else tensor)
    return buffer, at


def _read_as_tensor(buffer, at, random):
    program = at.program
    type = shaped("tensor", shape(program.types[buffer]), "i32")
    points = at.later()
    tensor = _as_tensor(at, buffer, type, random)
    places = [(point, each) for point in points for each in point.following.operands if program.types[each] == "i32"]
    for point, number in (pick(random, places) for _ in range(2)):
        indices = ", ".join(point.constant(0 if e == "?" else random.randrange(min(int(e), 4))) for e in shape(type))
        read = point.add(f"tensor.extract {tensor}[{indices}] : {type}", "i32")
        point.following.replace({number: point.add(f"arith.addi {number}, {read} : i32", "i32")})


def _exposed(program, random, stored_to=False):
    tensors = [each for each in program.definitions("tensor") if not each[1] or each[1].name != "tensor.empty"]
    value, _, at = pick(random, tensors)
    at = random.choice([at, random.choice(at.later())])
    type, exposed = program.types[value], detour(at, value, random) if random.random() < 0.25 else value
    way = random.choice(["to_buffer", "to_buffer", "memref", "tensor"])
    if way == "to_buffer":
        read_only = "" if stored_to else random.choice(["", "read_only"])
        return at.add(f"bufferization.to_buffer {exposed} {read_only} : {type} to {_memref(type)}", _memref(type)), at
    buffer = _any_buffer(at, value, random)
    if way == "memref":
        _materialize(at, exposed, buffer, random.choice(["restrict", "restrict", ""]))
        return buffer, at
    _fill(at, buffer, random)
    target = at.add(f"bufferization.to_tensor {buffer} restrict writable : {program.types[buffer]} to {type}", type)
    signature = f"({type}, {type}) -> {type}"
    at.replace(value, at.add(f"bufferization.materialize_in_destination {exposed} in {target} : {signature}", type))
    return buffer, at


def _watch(buffer, at, random):
    if random.random() < 0.3:
        show(random.choice(at.later()), buffer)
    show(at.end(), buffer)


def _fill(at, buffer, random):
    type = at.program.types[buffer]
    number = at.constant(random.randint(100, 999), element(type))
    at.add(f"linalg.fill ins({number} : {element(type)}) outs({buffer} : {type})")


def _overwrite(at, buffer, random):
    program, type = at.program, at.program.types[buffer]
    buffer = detour(at, buffer, random) if random.random() < 0.2 else buffer
    way = random.choice(["fill", "fill", "store", "affine", "call"])
    if way == "fill":
        _fill(at, buffer, random)
        return
    number, rank = at.constant(random.randint(100, 999), element(type)), len(shape(type))
    if way == "store":
        at.add(f"memref.store {number}, {buffer}[{', '.join([at.constant(0)] * rank)}] : {type}")
    elif way == "affine":
        at.add(f"affine.store {number}, {buffer}{[0] * rank} : {type}")
    else:
        name, fill = program.new_symbol("spoil"), f"linalg.fill ins(%number : {element(type)}) outs(%buffer : {type})"
        program.declare(f"func.func private {name}(%number: {element(type)}, %buffer: {type}) {{\n{fill}\nreturn\n}}")
        at.add(f"func.call {name}({number}, {buffer}) : {program.signature([number, buffer], [])}")


def _sharers(at, value):
    """The values that are likely to share the buffer of `value`. A wrong guess gives a program that is discarded."""
    sharers = {value}
    for _ in range(2):
        for op in walk(at.rest()):
            if op.name.startswith("linalg.") and not op.custom:
                operands = op.operands[len(op.operands) - len(op.results) :]
            elif op.name in _DESTINATION_IS_SECOND and not op.custom:
                operands = op.operands[1:2]
            else:
                operands = [*op.operands, *(each for block in op.regions if block.ops for each in block.ops[-1].uses())]
            if sharers.intersection(operands):
                arguments = [argument for block in op.regions for argument in block.arguments]
                sharers |= {each for each in op.results + arguments if at.program.types[each].startswith(_SHAPED)}
    return sharers


def _after_last_use(at, value):
    """None if the buffer leaves its block."""
    sharers, rest = _sharers(at, value), at.rest()
    last = max(index for index, op in enumerate(rest) if sharers.intersection(op.uses()))
    return Point(at.program, at.block, rest[last + 1]) if last + 1 < len(rest) else None


def _is_new_each_trip(at, iter_arg):
    """Whether the loop yields, in that position, a tensor whose buffer the trip has allocated."""
    yielded = at.block.ops[-1].operands[at.block.arguments.index(iter_arg) - 1]
    made = [op.results[0] for op in at.rest() if op.name in ("tensor.empty", "bufferization.alloc_tensor")]
    return any(yielded in _sharers(at, each) for each in made)


def _start_from_allocation(program, loop, position):
    block = next(block for _, block in program.blocks() if loop in block.ops)
    init = loop.operands[position]
    text = f"bufferization.alloc_tensor() copy({init}) : {program.types[init]}"
    loop.operands[position] = Point(program, block, loop).add(text, program.types[init])
