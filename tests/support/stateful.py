"""Small programs with state, which are folded in one run and then executed before and after."""

import re
from functools import cache
from typing import NamedTuple

import whycopy
from tests.support.execution import mlir_opt_each, runs

T, M = "tensor<4xi32>", "tensor<4x4xi32>"
LLVM_22 = whycopy.Options(model="llvm-22")
_SEPARATOR = "// -----\n"
_ARGUMENTS = f"index, i1, i32, {T}, {T}, {M}"
_CALL = f"""
  %t{{0}} = bufferization.alloc_tensor() copy(%t) : {T}
  %u{{0}} = bufferization.alloc_tensor() copy(%u) : {T}
  %m{{0}} = bufferization.alloc_tensor() copy(%m) : {M}
  %r{{0}}:3 = func.call @f({{1}}, {{2}}, %x, %t{{0}}, %u{{0}}, %m{{0}}) : ({_ARGUMENTS}) -> ({T}, {T}, {M})
  func.call @show(%r{{0}}#0, %r{{0}}#1, %r{{0}}#2) : ({T}, {T}, {M}) -> ()"""
_MAIN = f"""
func.func private @show(%a: {T}, %b: {T}, %m: {M}) {{
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %va = vector.transfer_read %a[%c0], %pad : {T}, vector<4xi32>
  %vb = vector.transfer_read %b[%c0], %pad : {T}, vector<4xi32>
  %vm = vector.transfer_read %m[%c0, %c0], %pad : {M}, vector<4x4xi32>
  vector.print %va : vector<4xi32>
  vector.print %vb : vector<4xi32>
  vector.print %vm : vector<4x4xi32>
  return
}}
func.func @main() {{
  %none = arith.constant 0 : index
  %three = arith.constant 3 : index
  %yes = arith.constant true
  %no = arith.constant false
  %x = arith.constant 7 : i32
  %t = arith.constant dense<[1, 2, 3, 4]> : {T}
  %u = arith.constant dense<[50, 30, 20, 10]> : {T}
  %m = arith.constant dense<[[1, 0, 2, 1], [3, 1, 0, 2], [0, 5, 1, 1], [2, 2, 7, 0]]> : {M}
  {_CALL.format(0, "%none", "%yes")}{_CALL.format(1, "%three", "%yes")}{_CALL.format(2, "%three", "%no")}
  return
}}
"""


def function(body, returned="%t, %u, %m", donated=()):
    """`$T` and `$M` stand for the types of `%t` and `%m`. `donated` pairs arguments with the numbers of results."""
    given = {name: f" {{iree.abi.output = {result} : index}}" for name, result in donated}
    tensors = ", ".join(f"{name}: {type}{given.get(name, '')}" for name, type in (("%t", T), ("%u", T), ("%m", M)))
    constants = "".join(f"  %c{each} = arith.constant {each} : index\n" for each in range(5))
    text = f"func.func private @f(%n: index, %c: i1, %x: i32, {tensors}) -> ($T, $T, $M) {{\n{constants}{body}\n"
    return f"{text}  return {returned} : $T, $T, $M\n}}\n".replace("$T", T).replace("$M", M)


def binary(result, name, left, right, out=None, type="$T"):
    """Into `out`, or into an empty tensor of its own."""
    empty = "" if out else f"{result}_e = tensor.empty() : {type}\n"
    out = out or f"{result}_e"
    return f"{empty}{result} = linalg.{name} ins({left}, {right} : {type}, {type}) outs({out} : {type}) -> {type}\n"


def product(result, vector):
    """`%m` times the vector, plus `%x`."""
    return f"""{result}_e = tensor.empty() : $T
    {result}_z = linalg.fill ins(%x : i32) outs({result}_e : $T) -> $T
    {result} = linalg.matvec ins(%m, {vector} : $M, $T) outs({result}_z : $T) -> $T\n"""


class Outcome(NamedTuple):
    text: str
    """`@f` after folding."""
    is_same: bool
    copies: int | None
    """In `@f`, by LLVM 22 without `allow-return-allocs-from-loops`; None if it rejects the program."""
    allocations: int | None


def _own(text):
    return text.partition("func.func private @show")[0]


@cache
def _outcomes(functions, only):
    before = [each + _MAIN for each in functions]
    after = whycopy.fold(_SEPARATOR.join(before), only=only, options=LLVM_22).text.split(_SEPARATOR)
    passes = ("--one-shot-bufferize=bufferize-function-boundaries", "--canonicalize", "--cse", "--canonicalize")
    ran, found = runs([*before, *after]), {}
    for index, (text, run) in enumerate(zip(after, mlir_opt_each(after, *passes), strict=True)):
        counts = [
            len(re.findall(op, _own(run.printed))) if run.printed else None for op in ("memref.copy", r"\.alloc\(")
        ]
        is_same = ran[index] == ran[index + len(before)] and not ran[index].fault
        found[functions[index]] = Outcome(_own(text), is_same, *counts)
    return found


def outcome(function, among, only=()):
    """What the folds `only`, or all, make of `function`. All functions `among` which it is are folded at once."""
    return _outcomes(tuple(among), tuple(only))[function]


def refusals(fold, text):
    """The reasons that `fold` gives for leaving candidates."""
    messages = [each.message for each in whycopy.fold(text, only=[fold], options=LLVM_22).refused]
    return {why for message in messages for why in message.rpartition(": ")[2].split(", ")}
