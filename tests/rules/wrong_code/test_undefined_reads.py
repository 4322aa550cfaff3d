"""Each case is a program that reads unwritten elements, and the small change after which that is not certain."""

import pytest

import whycopy

T, H = "tensor<4x4xf32>", "tensor<2x4xf32>"
SAME = "affine_map<(i, j) -> (i, j)>"
MAPS = f'indexing_maps = [{SAME}, {SAME}], iterator_types = ["parallel", "parallel"]'


def function(body):
    return f"""
        func.func @f(%a: {T}, %h: {H}, %x: f32, %i: index, %c: i1) -> {T} {{
          %e = tensor.empty() : {T}
          %filled = linalg.fill ins(%x : f32) outs(%e : {T}) -> {T}
          {body}
          return %r : {T}
        }}"""


def matmul(result, into):
    return f"{result} = linalg.matmul ins(%a, %a : {T}, {T}) outs({into} : {T}) -> {T}\n"


def generic(body):
    return f"""%r = linalg.generic {{{MAPS}}} ins(%a : {T}) outs(%e : {T}) {{
        ^bb0(%in: f32, %out: f32):
          %sum = arith.addf %in, %out : f32
          {body}
        }} -> {T}"""


def loop(body):
    return f"%r = scf.for %k = %i to %i step %i iter_args(%acc = %e) -> ({T}) {{\n{body}scf.yield %next : {T}\n}}"


HALF = f"%half = tensor.insert_slice %h into %e[0, 0] [2, 4] [1, 1] : {H} into {T}\n"
BOTH = HALF + f"%both = tensor.insert_slice %h into %half[2, 0] [2, 4] [1, 1] : {H} into {T}\n"
EXP = f"%r = linalg.exp ins(%half : {T}) outs(%a : {T}) -> {T}\n"
MOVED = f"%moved = linalg.transpose ins(%e : {T}) outs(%a : {T}) permutation = [1, 0]\n"
READ = f"%v = vector.transfer_read %e[%i, %i], %x : {T}, vector<4xf32>\n%w = arith.addf %v, %v : vector<4xf32>\n"
EXTRACT = f"%v = tensor.extract %e[%i, %i] : {T}\n%r = tensor.insert VALUE into %a[%i, %i] : {T}"
TOTAL = f"""%start = tensor.from_elements %x : tensor<f32>
    %total = linalg.reduce {{ arith.addf }} ins(%half : {T}) outs(%start : tensor<f32>) dimensions = [0, 1]
    %v = tensor.extract %total[] : tensor<f32>
    %r = tensor.splat %v : {T}"""
CASES = {
    "unfilled": (matmul("%r", "%e"), matmul("%r", "%filled")),
    "overwritten": (
        matmul("%m", "%e") + matmul("%r", "%m"),
        matmul("%m", "%e") + f"%r = linalg.fill ins(%x : f32) outs(%m : {T}) -> {T}",
    ),
    "body": (generic("linalg.yield %sum : f32"), generic("linalg.yield %in : f32")),
    "chosen": (
        generic(
            "%less = arith.cmpf olt, %sum, %x : f32\n%y = arith.select %less, %in, %x : f32\nlinalg.yield %y : f32"
        ),
        generic("%y = arith.select %c, %in, %sum : f32\nlinalg.yield %y : f32"),
    ),
    "moved": (MOVED + matmul("%r", "%moved"), MOVED.replace("%moved", "%r")),
    "first-trip": (
        loop(matmul("%next", "%acc")),
        loop(
            f"%next = scf.if %c -> {T} {{\n{matmul('%m', '%acc')}scf.yield %m : {T} }} else {{ scf.yield %a : {T} }}\n"
        ),
    ),
    "gap": (HALF + EXP, BOTH + EXP.replace("%half", "%both")),
    "padding": (
        HALF + EXP,
        HALF
        + EXP.replace("%r", "%all")
        + f"%s = tensor.extract_slice %all[0, 0] [2, 4] [1, 1] : {T} to {H}\n"
        + f"%r = tensor.insert_slice %s into %a[0, 0] [2, 4] [1, 1] : {H} into {T}",
    ),
    "vector": tuple(
        f"{READ}%r = vector.transfer_write {value}, %a[%i, %i] : vector<4xf32>, {T}" for value in ("%w", "%v")
    ),
    "beside": tuple(
        f"{HALF}%row = arith.constant {row} : index\n" + EXTRACT.replace("%e[%i", "%half[%row").replace("VALUE", "%v")
        for row in (2, 1)
    ),
    "total": (HALF + TOTAL, BOTH + TOTAL.replace("%half", "%both")),
    "scalar": (EXTRACT.replace("VALUE", "%v"), EXTRACT.replace("VALUE", "%x")),
}


@pytest.mark.parametrize("case", CASES)
def test_only_a_certain_read_counts(solve, case):
    wrong, harmless = CASES[case]
    assert [empty for _, empty, _ in solve(function(wrong), "undefined_read")] == ["%e"]
    assert solve(function(harmless), "undefined_read") == set()


def test_the_finding_points_at_the_read_and_at_the_empty_tensor():
    (finding,) = (
        each for each in whycopy.analyze(function(matmul("%r", "%e"))).findings if each.code == "undefined-read"
    )
    assert (finding.severity, finding.op) == ("warning", "linalg.matmul")
    assert [(label.role, label.span.line) for label in finding.labels] == [("read", 5), ("definition", 3)]
