"""Programs of nested loops and conditionals that pass integers and tensors around, and print only some."""

from itertools import count

SCALAR, TENSOR = "i32", "tensor<2xi32>"
LOOPS = ["scf.for", "scf.for", "scf.for", "scf.while", "affine.for"]
_DEEPEST = 3


class _Writer:
    def __init__(self, random):
        self.random, self.numbers = random, count()

    def pick(self, choices):
        return self.random.choice(choices)

    def name(self):
        return f"%v{next(self.numbers)}"

    def value(self, scope, type):
        """Mostly a recent value, which makes chains."""
        names = [name for name, each in scope if each == type]
        return self.pick([*reversed(names), *names[-2:], *names[-2:]])

    def block(self, scope, depth):
        lines = []
        for _ in range(self.random.randint(0, 3)):
            kinds = ["mix", "mix", "insert", "extract", "load", "print", "store"]
            kind = self.pick(kinds + [self.pick(LOOPS), "scf.if", "scf.index_switch"] * (depth < _DEEPEST))
            lines += self.structured(kind, scope, depth) if "." in kind else self.plain(kind, scope)
        return lines

    def plain(self, kind, scope):
        left, right, tensor = self.value(scope, SCALAR), self.value(scope, SCALAR), self.value(scope, TENSOR)
        name, index = self.name(), self.pick(["%c0", "%c1"])
        line, type = {
            "mix": (f"{name} = arith.{self.pick(['addi', 'muli', 'subi'])} {left}, {right} : i32", SCALAR),
            "insert": (f"{name} = tensor.insert {left} into {tensor}[{index}] : {TENSOR}", TENSOR),
            "extract": (f"{name} = tensor.extract {tensor}[{index}] : {TENSOR}", SCALAR),
            "load": (f"{name} = memref.load %cell[] : memref<i32>", SCALAR),
            "print": (f"vector.print {left} : i32", None),
            "store": (f"memref.store {left}, %cell[] : memref<i32>", None),
        }[kind]
        scope.append((name, type))
        return [line]

    def structured(self, kind, scope, depth):
        # LLVM 22, which runs the programs, forgets that a switch's result aliases the tensor that it yields,
        # and cannot bufferize an `affine.for` that carries one.
        choices = [SCALAR] if kind in ("scf.index_switch", "affine.for") else [SCALAR, SCALAR, SCALAR, TENSOR]
        types = self.random.choices(choices, k=self.random.randint(1, 4))
        before = []
        if kind == "scf.while":
            types = [*types, "index"]
            lines = self.while_loop(types[:-1], scope, depth + 1)
        elif kind in LOOPS:
            lines = self.loop(kind, types, scope, depth + 1)
        else:
            common = {type: [self.value(scope, type)] * self.pick([0, 0, 4]) for type in types}
            first, second = (self.region(types, scope, depth + 1, common) for _ in range(2))
            lines = [f"{kind} %n -> {', '.join(types)}", "case 2 {", *first, "}", "default {", *second, "}"]
            if kind == "scf.if":
                test, left, right = self.name(), self.value(scope, SCALAR), self.value(scope, SCALAR)
                before = [f"{test} = arith.cmpi slt, {left}, {right} : i32"]
                lines = [f"{kind} {test} -> ({', '.join(types)}) {{", *first, "} else {", *second, "}"]
        if self.pick([True, False]):
            names = [self.name() for _ in types]
            definition = ", ".join(names)
        else:
            group = self.name()
            names, definition = [f"{group}#{index}" for index in range(len(types))], f"{group}:{len(types)}"
        scope += zip(names, types, strict=True)
        return [*before, f"{definition} = {lines[0]}", *lines[1:]]

    def region(self, types, scope, depth, favourites, terminator="scf.yield", extra=()):
        inner = list(scope)
        lines = self.block(inner, depth)
        values = [self.pick([self.value(inner, type)] * 3 + favourites.get(type, [])) for type in types]
        if types[0] == types[-1] and self.pick([True, False, False, False]):
            values[-1] = values[0]
        passed = f"{', '.join([*values, *extra])} : {', '.join(types + ['index'] * len(extra))}"
        return ["  " + line for line in [*lines, f"{terminator} {passed}"]]

    def carried(self, types, scope):
        shared = {type: self.value(scope, type) for type in (SCALAR, TENSOR)}
        carried = [(self.name(), type) for type in types]
        inits = [f"{name} = {self.pick([shared[type], self.value(scope, type)])}" for name, type in carried]
        favourites = {type: [name for name, each in carried if each == type] + [shared[type]] for type in types}
        return carried, inits, favourites

    def while_loop(self, types, scope, depth):
        """It counts its trips in a last position, and its condition may pass the others on in another order."""
        carried, inits, _ = self.carried(types, scope)
        arguments, _, favourites = self.carried(types, scope)
        count, more, trip, following = (self.name() for _ in range(4))
        passed = [self.pick([name] * 3 + [n for n, each in carried if each == type]) for name, type in carried]
        listed = ", ".join([*types, "index"])
        return [
            f"scf.while ({', '.join(inits)}, {count} = %c0) : ({listed}) -> ({listed}) {{",
            f"  {more} = arith.cmpi ult, {count}, %n : index",
            f"  scf.condition({more}) {', '.join(passed)}, {count} : {listed}",
            "} do {",
            f"^bb0({', '.join(f'{name}: {type}' for name, type in arguments)}, {trip}: index):",
            f"  {following} = arith.addi {trip}, %c1 : index",
            *self.region(types, scope + arguments, depth, favourites, extra=[following]),
            "}",
        ]

    def loop(self, kind, types, scope, depth):
        carried, inits, favourites = self.carried(types, scope)
        bounds = ("%c0 to {} step %c1" if kind == "scf.for" else "0 to {}").format(self.pick(["%n", "%n", "%c1"]))
        header = f"{kind} {self.name()} = {bounds}"
        body = self.region(types, scope + carried, depth, favourites, kind.replace("for", "yield"))
        return [f"{header} iter_args({', '.join(inits)}) -> ({', '.join(types)}) {{", *body, "}"]


def program_around(random, kinds):
    """A function with an operation of one of `kinds`, which `@main` runs for zero to three trips."""
    writer, scope = _Writer(random), [("%a", SCALAR), ("%b", SCALAR), ("%s", TENSOR), ("%t", TENSOR)]
    lines = writer.structured(writer.pick(kinds), scope, 0) + writer.block(scope, 1)
    for name, type in scope[4:]:
        if type in (SCALAR, TENSOR) and random.randint(0, 3):
            if type == TENSOR:
                tensor, name = name, writer.name()
                lines.append(f"{name} = tensor.extract {tensor}[{writer.pick(['%c0', '%c1'])}] : {TENSOR}")
            lines.append(f"vector.print {name} : i32")
    body = "\n  ".join(lines)
    return f"""func.func @run(%n: index, %a: i32, %b: i32) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s = tensor.from_elements %a, %b : {TENSOR}
  %t = arith.constant dense<[11, 13]> : {TENSOR}
  %cell = memref.alloca() : memref<i32>
  memref.store %b, %cell[] : memref<i32>
  {body}
  %left = memref.load %cell[] : memref<i32>
  vector.print %left : i32
  return
}}
func.func @main() {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = arith.constant 3 : i32
  %b = arith.constant 7 : i32
  scf.for %n = %c0 to %c4 step %c1 {{
    func.call @run(%n, %a, %b) : (index, i32, i32) -> ()
  }}
  return
}}"""
