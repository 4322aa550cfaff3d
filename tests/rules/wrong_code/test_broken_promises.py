"""Each case breaks the promise of `restrict` on the line marked `// here`, and has a twin that keeps it."""

import pytest

import whycopy
from whycopy.datalog.engines import available_engines

M, T = "memref<8xi32>", "tensor<8xi32>"
TENSOR = f"%t = bufferization.to_tensor %m restrict writable : {M} to {T}"
SECOND = TENSOR.replace("%t", "%u")
WRITE = f"%w = tensor.insert %x into %t[%i] : {T}"
STORE = f"memref.store %x, %m[%i] : {M} // here"
LOAD = f"%l = memref.load %m[%i] : {M} // here"
LOOP = "scf.for %k = %i to %i step %i {"
PUT_BACK = f"bufferization.materialize_in_destination %w in writable %m : ({T}, {M}) -> () // here"


def read(tensor="%t"):
    return f"%v = tensor.extract {tensor}[%i] : {T}"


def part(offset):
    return f"memref<4xi32, strided<[1], offset: {offset}>>"


def subview(name, offset):
    return f"{name} = memref.subview %m[{offset}] [4] [1] : {M} to {part(offset)}"


def upper(*access):
    made = f"%t = bufferization.to_tensor %upper restrict : {part(4)} to tensor<4xi32>"
    return [subview("%upper", 4), made, *access, "%v = tensor.extract %t[%i] : tensor<4xi32>"]


def fill(offset):
    return subview("%part", offset), f"linalg.fill ins(%x : i32) outs(%part : {part(offset)}) // here"


def store_at(index):
    return f"%at = arith.constant {index} : index", STORE.replace("%i", "%at")


CASES = {
    "store": ([TENSOR, STORE, read()], [TENSOR, read(), STORE]),
    "before": ([TENSOR, WRITE, STORE, read("%w")], [STORE, TENSOR, WRITE, read("%w")]),
    "other-argument": ([TENSOR, STORE, read()], [TENSOR, STORE.replace("%m", "%n"), read()]),
    "view": ([TENSOR, *fill(4), read()], [TENSOR, subview("%part", 4), read()]),
    "free": ([TENSOR, f"memref.dealloc %m : {M} // here", read()], [TENSOR, f"%d = memref.dim %m, %i : {M}", read()]),
    "load": ([TENSOR, WRITE, LOAD, read("%w")], [TENSOR, LOAD, WRITE, read("%w")]),
    "copied": (
        [TENSOR, WRITE, STORE, read("%w")],
        [TENSOR.replace(" writable", ""), WRITE, STORE, read("%w")],
    ),
    "next-trip": ([TENSOR, LOOP, read(), STORE, "}"], [LOOP, TENSOR, read(), STORE, "}"]),
    "other-arm": (
        [TENSOR, "scf.if %c {", STORE, "}", read()],
        [TENSOR, "scf.if %c {", STORE, "} else {", read(), "}"],
    ),
    "second-tensor": ([TENSOR, SECOND, WRITE + " // here", read("%u")], [TENSOR, SECOND, read("%u"), WRITE]),
    "put-back": ([TENSOR, WRITE, PUT_BACK, read("%t")], [TENSOR, WRITE, PUT_BACK, read("%w")]),
    "sibling": (upper(*fill(1)), upper(*fill(0))),
    "subscript": (upper(*store_at(4)), upper(*store_at(3))),
    "unknown-subscript": (upper(f"memref.copy %n, %m : {M} to {M} // here"), upper(STORE)),
}


def flagged(lines, engine):
    """The text of the lines that have the finding."""
    lines = [f"func.func @f(%m: {M}, %n: {M}, %x: i32, %i: index, %c: i1) {{", *lines, "return", "}"]
    report = whycopy.analyze("\n".join(lines), whycopy.Options(engine=engine))
    assert report.problems == []
    return [lines[each.line - 1] for each in report.findings if each.code == "broken-promise"]


@pytest.mark.parametrize(
    ("case", "engine"),
    [
        (case, engine)
        for case in CASES
        for engine in available_engines()
        if engine == "clingo" or case == "second-tensor"
    ],
)
def test_only_a_certain_overlap_while_the_tensor_is_in_use_counts(case, engine):
    broken, kept = CASES[case]
    assert flagged(broken, engine) == [line for line in broken if line.endswith("// here")]
    assert flagged(kept, engine) == []
