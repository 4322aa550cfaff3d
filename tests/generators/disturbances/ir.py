"""A program as a tree that is easy to change. It shares nothing with the frontend under test.

It is read from the generic form that `mlir-opt` prints, which has one operation to a line and no name twice. A value
is its name. New operations are written in custom form, and the regions in such a text are not looked into.
"""

import re
from dataclasses import dataclass, field
from itertools import count

VALUE = re.compile(r"%\w+")
_START = re.compile(r'(?:(.*?) = )?"([\w.]+)"\((.*?)\)(?: <\{(.*)\}>)?( \(\{$|(?: \{.*\})? : \(.*)')
_END = re.compile(r"(?: \{(.*)\})? : \(.*?\) -> \(?(.*?)\)?")
_SHAPED = re.compile(r"(?:tensor|memref)<((?:[\d?]+x)*)(vector<.*?>|\w+)")
_OPEN_BODIES = ("func.func", "scf.", "affine.", "linalg.generic")


class UnfitError(Exception):
    """The program has nothing that this disturbance could work on."""


@dataclass(eq=False)
class Block:
    arguments: list = field(default_factory=list)
    ops: list = field(default_factory=list)


@dataclass(eq=False)
class Op:
    name: str
    results: list = field(default_factory=list)
    operands: list = field(default_factory=list)
    properties: str = ""
    regions: list = field(default_factory=list)
    """One block each."""
    attributes: str = ""
    custom: str = ""
    """All that follows the results, if the operation is written in custom form."""

    def walk(self):
        yield self
        for block in self.regions:
            yield from walk(block.ops)

    def uses(self):
        return [value for op in self.walk() for value in op.operands]

    def replace(self, renamed):
        for op in self.walk():
            op.operands = [renamed.get(value, value) for value in op.operands]
            op.custom = VALUE.sub(lambda match: renamed.get(match[0], match[0]), op.custom)

    def takes_ops(self):
        """Whether any operation may be put into its regions."""
        return self.name.startswith(_OPEN_BODIES) and self.name != "scf.forall.in_parallel"


def walk(ops):
    return [inner for op in ops for inner in op.walk()]


def split_list(text):
    """The parts between the commas that are in no brackets."""
    parts, depth = [""], 0
    for token in re.findall(r"->|.", text):
        depth += (token in "<([") - (token in ">)]")
        parts += [""] if token == "," and not depth else [parts.pop() + token]
    return [part.strip() for part in parts if part]


def shape(type):
    return _SHAPED.match(type)[1].split("x")[:-1]


def element(type):
    return _SHAPED.match(type)[2]


def shaped(kind, sizes, element):
    return f"{kind}<{'x'.join([*map(str, sizes), element])}>"


class Program:
    def __init__(self, generic):
        self.types, self._numbers = {}, count()
        generic = re.sub(r"%(\d+)#(\d+)", r"%v\1_\2", generic)
        self.module = Block()
        self._read(iter(generic.splitlines()[1:]), self.module)

    def _read(self, lines, block):
        """Fills `block`, and gives the line that closes it."""
        for line in map(str.strip, lines):
            if line.startswith("}"):
                return line
            if line.startswith("^"):
                typed = dict(each.split(": ", 1) for each in split_list(line.partition("(")[2][:-2]))
                self.types |= typed
                block.arguments = list(typed)
                continue
            results, name, operands, properties, rest = _START.fullmatch(line).groups("")
            op = Op(name, VALUE.findall(results), VALUE.findall(operands), properties)
            while rest.endswith("{"):
                op.regions.append(Block())
                rest = self._read(lines, op.regions[-1]).removeprefix("})")
            op.attributes, types = _END.fullmatch(rest).groups("")
            if ":" in results:
                op.results = [f"%v{op.results[0][1:]}_{index}" for index in range(int(results.partition(":")[2]))]
            self.types |= zip(op.results, split_list(types), strict=True)
            block.ops.append(op)
        raise ValueError("a region is not closed")

    def __str__(self):
        return "\n".join(map(self._printed, self.module.ops))

    def _printed(self, op):
        results = f"{', '.join(op.results)} = " if op.results else ""
        if op.custom:
            return results + op.custom
        properties = op.properties
        if op.name == "func.func" and op.regions[0].ops:
            body = op.regions[0]
            type = f"function_type = {self.signature(body.arguments, body.ops[-1].operands)}, sym_name"
            properties = re.sub(r"function_type = .*, sym_name", type, properties)
        regions = ", ".join(map(self._printed_region, op.regions))
        parts = [f'"{op.name}"({", ".join(op.operands)})', properties and f"<{{{properties}}}>"]
        parts += [regions and f"({regions})", op.attributes and f"{{{op.attributes}}}"]
        return f"{results}{' '.join(parts)} : {self.signature(op.operands, op.results)}"

    def _printed_region(self, block):
        label = [f"^entry({', '.join(f'{name}: {self.types[name]}' for name in block.arguments)}):"]
        return "\n".join(["{", *label * bool(block.arguments), *map(self._printed, block.ops), "}"])

    def signature(self, operands, results):
        return "({}) -> ({})".format(*(", ".join(map(self.types.get, values)) for values in (operands, results)))

    def drop_unused_constants(self):
        """They cost the folds time, and test nothing."""
        used = {value for op in self.module.ops for value in op.uses()}
        for _, block in self.blocks():
            block.ops = [op for op in block.ops if op.name != "arith.constant" or op.results[0] in used]

    def new_value(self, type):
        self.types[name := f"%new{next(self._numbers)}"] = type
        return name

    def new_symbol(self, stem):
        return f"@{stem}{next(self._numbers)}"

    def declare(self, text):
        self.module.ops.insert(0, Op(text.split()[0], custom=text))

    def functions(self):
        return [op for op in self.module.ops if op.name == "func.func" and not op.custom]

    def blocks(self):
        """Each block that takes new operations, with its owner."""
        owners = [op for op in walk(self.functions()) if op.takes_ops()]
        return [(op, block) for op in owners for block in op.regions if block.ops]

    def definitions(self, prefix):
        """Each value whose type starts with `prefix`, its operation if it is a result, and the point just after it."""
        found = []
        for _, block in self.blocks():
            found += [(value, None, Point(self, block, block.ops[0])) for value in block.arguments]
            for op, following in zip(block.ops, block.ops[1:], strict=False):
                found += [(value, op, Point(self, block, following)) for value in op.results]
        return [each for each in found if self.types[each[0]].startswith(prefix)]


@dataclass
class Point:
    """The place just above `following`. What is added there stays in the order of adding."""

    program: Program
    block: Block
    following: Op

    def put(self, op):
        self.block.ops.insert(self.block.ops.index(self.following), op)

    def add(self, text, type=None):
        """Adds an operation in custom form, and gives its result if it has a `type`."""
        operands = [value for value in VALUE.findall(text) if value in self.program.types]
        results = [self.program.new_value(type)] if type else []
        self.put(Op(text.split()[0], results, operands, custom=text))
        return results[0] if results else None

    def constant(self, number, type="index"):
        return self.add(f"arith.constant {f'dense<{number}>' if '<' in type else number} : {type}", type)

    def rest(self):
        return self.block.ops[self.block.ops.index(self.following) :]

    def end(self):
        return Point(self.program, self.block, self.block.ops[-1])

    def later(self):
        """This point and all that it dominates."""
        points = []
        for op in self.rest():
            points.append(Point(self.program, self.block, op))
            for block in op.regions if op.takes_ops() else []:
                points += Point(self.program, block, block.ops[0]).later() if block.ops else []
        return points

    def is_used(self, value):
        return any(value in op.uses() for op in self.rest())

    def replace(self, old, new):
        for op in self.rest():
            op.replace({old: new})


def pick(random, choices):
    if not choices:
        raise UnfitError
    return random.choice(choices)
