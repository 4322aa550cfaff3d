"""Pieces of code that several disturbances add."""

from tests.generators.disturbances.ir import element, pick, shape, shaped


def used_tensor(program, random):
    """A tensor that has a use, its operation, and the point after it. Those that a program starts from are likelier."""
    tensors = [(value, op, point) for value, op, point in program.definitions("tensor") if point.is_used(value)]
    starts = [each for each in tensors if each[1] and not any("tensor" in program.types[v] for v in each[1].operands)]
    return pick(random, starts if starts and random.random() < 0.25 else tensors)


def size(at, value, dimension):
    type = at.program.types[value]
    if (extent := shape(type)[dimension]) != "?":
        return at.constant(extent)
    return at.add(f"{type.partition('<')[0]}.dim {value}, {at.constant(dimension)} : {type}", "index")


def dynamic_sizes(at, value):
    extents = enumerate(shape(at.program.types[value]))
    return ", ".join(size(at, value, dimension) for dimension, extent in extents if extent == "?")


def whole_box(at, value):
    """The offsets, sizes and strides of a slice that is all of `value`."""
    extents = shape(at.program.types[value])
    sizes = [size(at, value, dimension) if extent == "?" else extent for dimension, extent in enumerate(extents)]
    return f"{[0] * len(sizes)} [{', '.join(sizes)}] {[1] * len(sizes)}"


def show(at, value):
    """Prints a scalar, a vector, or all elements of a tensor or a memref."""
    type = at.program.types[value]
    if not type.startswith(("tensor", "memref")):
        at.add(f"vector.print {value} : {type}")
        return
    read = "tensor.extract" if type.startswith("tensor") else "memref.load"
    indices, zero, one = [f"%at{dimension}" for dimension in range(len(shape(type)))], at.constant(0), at.constant(1)
    text = f"%element = {read} {value}[{', '.join(indices)}] : {type}\nvector.print %element : {element(type)}"
    for dimension, index in reversed(list(enumerate(indices))):
        text = f"scf.for {index} = {zero} to {size(at, value, dimension)} step {one} {{\n{text}\n}}"
    at.add(text if indices else f"scf.execute_region {{\n{text}\nscf.yield\n}}")


def opaque(at, number, type="index"):
    """A value that is `number` at run time, and no constant."""
    cell = at.add(f"memref.alloca() : memref<{type}>", f"memref<{type}>")
    at.add(f"memref.store {at.constant(number, type)}, {cell}[] : memref<{type}>")
    return at.add(f"memref.load {cell}[] : memref<{type}>", type)


def detour(at, value, random):
    """A tensor or a memref that equals `value` and, once bufferized, is likely to be the same memory."""
    program, type = at.program, at.program.types[value]
    is_tensor = type.startswith("tensor")
    way = random.choice(["call", "select", "if", "for", "while", "region", "cast", *["slice", "update"] * is_tensor])
    yielded = f"{{\nscf.yield {value} : {type}\n}}"
    match way:
        case "call":
            name = program.new_symbol("same")
            program.declare(f"func.func private {name}(%given: {type}) -> {type} {{\nreturn %given : {type}\n}}")
            return at.add(f"func.call {name}({value}) : ({type}) -> {type}", type)
        case "select":
            return at.add(f"arith.select {at.constant(1, 'i1')}, {value}, {value} : {type}", type)
        case "if":
            return at.add(f"scf.if {at.constant(1, 'i1')} -> {type} {yielded} else {yielded}", type)
        case "for":
            bounds = f"{at.constant(0)} to {at.constant(random.randint(0, 2))} step {at.constant(1)}"
            body = f"{{\nscf.yield %kept : {type}\n}}"
            return at.add(f"scf.for %trip = {bounds} iter_args(%kept = {value}) -> {type} {body}", type)
        case "while":
            test = f"{{\nscf.condition({at.constant(0, 'i1')}) %kept : {type}\n}}"
            body = f"{{\n^again(%passed: {type}):\nscf.yield %passed : {type}\n}}"
            return at.add(f"scf.while (%kept = {value}) : ({type}) -> {type} {test} do {body}", type)
        case "region":
            return at.add(f"scf.execute_region -> {type} {yielded}", type)
        case "cast":
            kind = type.partition("<")[0]
            vague = type.replace(shaped(kind, shape(type), "")[:-1], shaped(kind, "?" * len(shape(type)), "")[:-1], 1)
            there = at.add(f"{kind}.cast {value} : {type} to {vague}", vague)
            return at.add(f"{kind}.cast {there} : {vague} to {type}", type)
        case "slice":
            return at.add(f"tensor.extract_slice {value}{whole_box(at, value)} : {type} to {type}", type)
    first = ", ".join([at.constant(0)] * len(shape(type)))
    old = at.add(f"tensor.extract {value}[{first}] : {type}", element(type))
    return at.add(f"tensor.insert {old} into {value}[{first}] : {type}", type)
