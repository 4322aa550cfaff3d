"""Runs a bufferized network with made-up weights and inputs, and measures its time and its heap."""

import re
import subprocess
from math import prod, sqrt
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from tests.support.execution import MLIR_OPT

DYNAMIC_SIZE = 16
_MEMREF = r"memref<(?:[^<>]|<[^<>]*>)*>"
_WEIGHT = re.compile(rf'memref\.global "private" constant (@\S+) : ({_MEMREF}) = dense_resource<(\w+)>')
_FUNCTION = re.compile(r"func\.func (@\w+)\((.*)\) -> (.*) \{")
_LOWERING = [
    *("--convert-bufferization-to-memref", "--convert-linalg-to-loops", "--scf-forall-to-for"),
    *("--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf", "--convert-math-to-llvm"),
    *("--convert-math-to-libm", "--finalize-memref-to-llvm=use-generic-functions", "--convert-to-llvm"),
    "--reconcile-unrealized-casts",
]
# Each block begins with its size, so that freeing it can lower the count.
_COUNTED_HEAP = """
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @clock() -> i64
llvm.mlir.global internal @held(0 : i64) : i64
llvm.mlir.global internal @most(0 : i64) : i64
llvm.func @count(%change: i64) -> i64 {
  %held = llvm.mlir.addressof @held : !llvm.ptr
  %most = llvm.mlir.addressof @most : !llvm.ptr
  %before = llvm.load %held : !llvm.ptr -> i64
  %now = llvm.add %before, %change : i64
  llvm.store %now, %held : i64, !llvm.ptr
  %record = llvm.load %most : !llvm.ptr -> i64
  %peak = llvm.intr.smax(%now, %record) : (i64, i64) -> i64
  llvm.store %peak, %most : i64, !llvm.ptr
  llvm.return %peak : i64
}
llvm.func @_mlir_memref_to_llvm_alloc(%size: i64) -> !llvm.ptr {
  %header = llvm.mlir.constant(16 : i64) : i64
  %total = llvm.add %size, %header : i64
  %block = llvm.call @malloc(%total) : (i64) -> !llvm.ptr
  llvm.store %size, %block : i64, !llvm.ptr
  llvm.call @count(%size) : (i64) -> i64
  %data = llvm.getelementptr %block[16] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return %data : !llvm.ptr
}
llvm.func @_mlir_memref_to_llvm_free(%data: !llvm.ptr) {
  %block = llvm.getelementptr %data[-16] : (!llvm.ptr) -> !llvm.ptr, i8
  %size = llvm.load %block : !llvm.ptr -> i64
  %zero = llvm.mlir.constant(0 : i64) : i64
  %change = llvm.sub %zero, %size : i64
  llvm.call @count(%change) : (i64) -> i64
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.return
}
"""


class Measurement(NamedTuple):
    seconds: float
    """The processor time of the quickest call."""
    heap_bytes: int
    """The most that the first call held at once, with its results and without its inputs and weights."""
    digests: list[str]
    """Of the bits of the results, for each call. Every call has other inputs."""


def _parts(memref):
    *sizes, element = re.match(r"memref<([^,>]*)", memref)[1].split("x")
    return [DYNAMIC_SIZE if size == "?" else int(size) for size in sizes], element


def _each_element(inputs, output, rank, arguments, body):
    """A `linalg.generic` over `inputs`, each a value and its type. `output` has their shape, or is a scalar."""
    loops = ", ".join(f"d{loop}" for loop in range(rank))
    maps = [f"affine_map<({loops}) -> ({loops})>"] * len(inputs)
    maps.append(f"affine_map<({loops}) -> ({'' if inputs else loops})>")
    kinds = ", ".join(['"reduction"' if inputs else '"parallel"'] * rank)
    operands = "".join(f"ins({value} : {type}) " for value, type in inputs) + "outs({} : {})".format(*output)
    header = f"{{indexing_maps = [{', '.join(maps)}], iterator_types = [{kinds}]}}"
    return "\n".join([f"linalg.generic {header} {operands} {{", f"^bb0({arguments}):", *body, "}"])


def _filled(value, memref, seed, is_weight):
    """Vectors are positive, since some are variances. Matrices keep the size of what they multiply."""
    shape, element = _parts(memref)
    low, high = (-1.0, 1.0) if not is_weight else (0.5, 1.0)
    if is_weight and sum(size > 1 for size in shape) > 1:
        low, high = (sign * sqrt(1.5 / prod(shape[1:])) for sign in (-1, 1))
    body = [f"%h0 = arith.constant {seed} : i64"]
    for loop in range(len(shape)):
        body += [
            f"%i{loop} = linalg.index {loop} : index\n%w{loop} = arith.index_cast %i{loop} : index to i64",
            f"%s{loop} = arith.addi %h{loop}, %w{loop} : i64\n%m{loop} = arith.muli %s{loop}, %odd : i64",
            f"%r{loop} = arith.shrui %m{loop}, %shift : i64\n%h{loop + 1} = arith.xori %m{loop}, %r{loop} : i64",
        ]
    body.append(f"%mixed = arith.muli %h{len(shape)}, %odd : i64")
    if element.startswith("i"):
        # Any table that an integer indexes has at least two rows.
        body += [f"%bit = arith.trunci %h{len(shape)} : i64 to i1", f"%new = arith.extui %bit : i1 to {element}"]
    else:
        body += [
            f"%top = arith.shrui %mixed, %shift : i64\n%unit = arith.uitofp %top : i64 to {element}",
            f"%scale = arith.constant {(high - low) / 2**24:.8e} : {element}",
            f"%low = arith.constant {low:.8e} : {element}\n%scaled = arith.mulf %unit, %scale : {element}",
            f"%new = arith.addf %scaled, %low : {element}",
        ]
    return _each_element([], (value, memref), len(shape), f"%old: {element}", [*body, f"linalg.yield %new : {element}"])


def _digested(value, memref):
    shape, element = _parts(memref)
    width = re.search(r"\d+", element)[0]
    widen = "arith.bitcast %bits : i64 to i64" if width == "64" else f"arith.extui %bits : i{width} to i64"
    body = [f"%bits = arith.bitcast %element : {element} to i{width}", f"%wide = {widen}"]
    body += ["%sum = arith.addi %old, %wide : i64", "%new = arith.muli %sum, %odd : i64", "linalg.yield %new : i64"]
    return _each_element(
        [(value, memref)], ("%digest", "memref<i64>"), len(shape), f"%element: {element}, %old: i64", body
    )


def _with_driver(ir, calls):
    name, arguments, results = _FUNCTION.search(ir).groups()
    inputs, outputs = re.findall(_MEMREF, arguments), re.findall(_MEMREF, results)
    lines = ["%odd = arith.constant -7046029254386353131 : i64", "%shift = arith.constant 40 : i64"]
    lines += ["%zero = arith.constant 0 : i64", "%digest = memref.alloca() : memref<i64>"]
    for number, (symbol, memref, resource) in enumerate(_WEIGHT.findall(ir)):
        lines.append(f"%weight{number} = memref.get_global {symbol} : {memref}")
        lines.append(_filled(f"%weight{number}", memref, crc32(resource.encode()), is_weight=True))
    static = ["memref<{}>".format("x".join([*map(str, shape), element])) for shape, element in map(_parts, inputs)]
    for number, (own, wanted) in enumerate(zip(static, inputs, strict=True)):
        lines.append(
            f"%own{number} = memref.alloc() : {own}\n%in{number} = memref.cast %own{number} : {own} to {wanted}"
        )
    lines.append("%base = llvm.call @count(%zero) : (i64) -> i64")
    passed = ", ".join(f"%in{number}" for number in range(len(inputs)))
    for call in range(calls):
        lines += [_filled(f"%own{number}", own, 101 * call + number, False) for number, own in enumerate(static)]
        lines += [
            f"%start{call} = llvm.call @clock() : () -> i64",
            f"%out{call}:{len(outputs)} = func.call {name}({passed}) : ({', '.join(inputs)}) -> ({', '.join(outputs)})",
            f"%end{call} = llvm.call @clock() : () -> i64\n%time{call} = arith.subi %end{call}, %start{call} : i64",
            f"%peak{call} = llvm.call @count(%zero) : (i64) -> i64\n%heap{call} = arith.subi %peak{call}, %base : i64",
            "memref.store %zero, %digest[] : memref<i64>",
            *(_digested(f"%out{call}#{number}", memref) for number, memref in enumerate(outputs)),
            f"%bits{call} = memref.load %digest[] : memref<i64>",
            *(f"vector.print %{each}{call} : i64" for each in ("time", "heap", "bits")),
        ]
    network = _WEIGHT.sub(r'memref.global "private" \1 : \2 = uninitialized', ir[: ir.index("\n}\n")])
    return "\n".join([network, _COUNTED_HEAP, "func.func @drive() {", *lines, "return", "}", "}"])


def measure(ir, calls):
    """`ir` is a module of one function on memrefs, whose weights are resources without contents."""
    lowered = subprocess.run(
        [MLIR_OPT, *_LOWERING], input=_with_driver(ir, calls), text=True, stdout=subprocess.PIPE, check=True
    )
    tools = Path(MLIR_OPT).resolve().parent
    library = next(tools.parent.glob("lib/libmlir_c_runner_utils.*"))
    command = [tools / "mlir-runner", "-O2", "-e", "drive", "--entry-point-result=void", f"--shared-libs={library}"]
    printed = subprocess.run(
        command, input=lowered.stdout, text=True, stdout=subprocess.PIPE, check=True
    ).stdout.split()
    return Measurement(min(map(int, printed[::3])) / 1e6, int(printed[1]), printed[2::3])
