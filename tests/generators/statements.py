"""Straight-line code on small tensors, which the generators of the folds that remove copies are made of."""

ROW, TILE = "tensor<8xi32>", "tensor<4xi32>"
SIZES = {ROW: 8, TILE: 4}
IDENTITY = "affine_map<(d) -> (d)>"


class Body:
    """The body of `@work(%row, %tile, %x, %flag)`. All values in `tensors` have defined contents."""

    def __init__(self, random):
        self.random, self.lines, self.count = random, [], 0
        self.tensors = {ROW: ["%row"], TILE: ["%tile"]}
        self.scalars = ["%x"]

    def pick(self, choices):
        return self.random.choice(choices)

    def any(self, type):
        return self.pick([*self.tensors[type][-1:] * 2, *self.tensors[type]])

    def define(self, text, type=None):
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}")
        if type:
            self.tensors[type].append(f"%v{self.count}")
        return f"%v{self.count}"

    def blank(self, type):
        return self.define(f"tensor.empty() : {type}") if self.pick([True, False]) else f"%blank{SIZES[type]}"

    def fill(self, destination, type, keep=True):
        text = f"linalg.fill ins({self.pick(self.scalars)} : i32) outs({destination} : {type}) -> {type}"
        return self.define(text, type if keep else None)

    def generic(self, source, destination, type, *, accumulate=False, keep=True):
        read = self.pick([IDENTITY, IDENTITY, f"affine_map<(d) -> ({SIZES[type] - 1} - d)>"])
        text = f"""linalg.generic {{indexing_maps = [{read}, {IDENTITY}], iterator_types = ["parallel"]}}
      ins({source} : {type}) outs({destination} : {type}) {{
  ^bb0(%in: i32, %out: i32):
    %twice = arith.addi %in, %in : i32
    %more = arith.addi %twice, {"%out" if accumulate else self.pick(self.scalars)} : i32
    linalg.yield %more : i32
  }} -> {type}"""
        return self.define(text, type if keep else None)

    def tiled_fill(self, destination, type, stop):
        """Sets the elements below `stop`, two at a time."""
        pair = "tensor<2xi32>"
        text = f"""scf.for %at = %c0 to %c{stop} step %c2 iter_args(%so_far = {destination}) -> ({type}) {{
    %pair = tensor.extract_slice %so_far[%at] [2] [1] : {type} to {pair}
    %number = arith.index_cast %at : index to i32
    %set = linalg.fill ins(%number : i32) outs(%pair : {pair}) -> {pair}
    %next = tensor.insert_slice %set into %so_far[%at] [2] [1] : {pair} into {type}
    scf.yield %next : {type}
  }}"""
        return self.define(text, type)

    def reshaped_fill(self, type):
        """Fills two rows, changes one element, and flattens them."""
        rows = f"tensor<2x{SIZES[type] // 2}xi32>"
        filled = self.fill(self.define(f"tensor.empty() : {rows}"), rows, keep=False)
        changed = self.define(f"tensor.insert %x into {filled}[%c1, %c0] : {rows}")
        return self.define(f"tensor.collapse_shape {changed} [[0, 1]] : {rows} into {type}", type)

    def insert(self, destination, type, keep=True):
        text = f"tensor.insert {self.pick(self.scalars)} into {destination}[%c{self.pick([0, 1, 2])}] : {type}"
        return self.define(text, type if keep else None)

    def extract(self, source, type):
        index = self.pick(["%c0", "%c1", "%c2", "computed"])
        if index == "computed":
            number = self.define(f"arith.index_cast {self.scalars[-1]} : i32 to index")
            index = self.define(f"arith.remui {number}, %c4 : index")
        self.scalars.append(self.define(f"tensor.extract {source}[{index}] : {type}"))

    def show(self, value, type):
        vector = f"vector<{SIZES[type]}xi32>"
        read = self.define(f"vector.transfer_read {value}[%c0], %x {{in_bounds = [true]}} : {type}, {vector}")
        self.lines.append(f"vector.print {read} : {vector}")

    def nested(self, kind, init, type, fill_region):
        """An `scf.if` or `scf.for` that gives `init`, or what `fill_region(value)` makes of it."""
        outer, scalars = {each: list(values) for each, values in self.tensors.items()}, list(self.scalars)
        header = {
            "if": f"scf.if %flag -> ({type}) {{",
            "for": f"scf.for %i{self.count} = %c0 to %c2 step %c1 iter_args(%it{self.count} = {init}) -> ({type}) {{",
        }
        given = init if kind == "if" else f"%it{self.count}"
        result = self.define(header[kind])
        self.lines.append(f"scf.yield {fill_region(given)} : {type}")
        self.lines.append(f"}} else {{\n  scf.yield {init} : {type}\n  }}" if kind == "if" else "}")
        self.tensors, self.scalars = outer, scalars
        self.tensors[type].append(result)

    def program(self, donated=False):
        self.lines += [f"vector.print {scalar} : i32" for scalar in self.scalars[1:]]
        constants = "\n  ".join(f"%c{number} = arith.constant {number} : index" for number in (0, 1, 2, 4, 8))
        body = "\n  ".join(self.lines)
        kept = self.pick(["", "", "", "%first = tensor.extract %row[%c0] : tensor<8xi32>\n  vector.print %first : i32"])
        visibility = self.pick(["", "private "])
        row, tile = (f" {{iree.abi.output = {result} : index}}" * donated for result in (0, 1))
        signature = f"(%row: {ROW}{row}, %tile: {TILE}{tile}, %x: i32, %flag: i1) -> ({ROW}, {TILE})"
        return f"""func.func {visibility}@work{signature} {{
  {constants}
  %blank8 = tensor.empty() : {ROW}
  %blank4 = tensor.empty() : {TILE}
  {body}
  return {self.tensors[ROW][-1]}, {self.tensors[TILE][-1]} : {ROW}, {TILE}
}}
func.func @main() {{
  %c0 = arith.constant 0 : index
  %x = arith.constant 7 : i32
  %flag = arith.constant {self.pick(["true", "false"])}
  %rows = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8]> : {ROW}
  %tiles = arith.constant dense<[50, 60, 70, 80]> : {TILE}
  %row = tensor.insert %x into %rows[%c0] : {ROW}
  %tile = tensor.insert %x into %tiles[%c0] : {TILE}
  %r:2 = func.call @work(%row, %tile, %x, %flag) : ({ROW}, {TILE}, i32, i1) -> ({ROW}, {TILE})
  %long = vector.transfer_read %r#0[%c0], %x {{in_bounds = [true]}} : {ROW}, vector<8xi32>
  %short = vector.transfer_read %r#1[%c0], %x {{in_bounds = [true]}} : {TILE}, vector<4xi32>
  vector.print %long : vector<8xi32>
  vector.print %short : vector<4xi32>
  {kept}
  return
}}"""
