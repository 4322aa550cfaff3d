"""Small programs that print their result, for folds on whole tensors."""

import re

import whycopy
from tests.support.differential import Runner

SHORT_TYPE = re.compile(r"\bT(\d+|N)\b")


def program(type, *lines):
    """`lines` make `%r` of this type from the tensors `%a` and `%b`, the scalar `%x` and the index `%n`, which is 2.

    `T3` stands for `tensor<3xi32>`, and `TN` for `tensor<?xi32>`.
    """
    rank = type.count("x") or 1
    shape = "12" if type == "TN" else "x".join(re.findall(r"\d+(?=x)", type)) or type[1:]
    body = "\n".join(lines)
    text = f"""func.func private @f(%a: T3, %b: T3, %x: i32, %n: index) -> {type} {{
{body}
return %r : {type}
}}
func.func @main() {{
%a = arith.constant dense<[2, 3, 5]> : T3
%b = arith.constant dense<[7, 11, 13]> : T3
%x = arith.constant -1 : i32
%c0 = arith.constant 0 : index
%n = arith.constant 2 : index
%r = func.call @f(%a, %b, %x, %n) : (T3, T3, i32, index) -> {type}
%v = vector.transfer_read %r[{", ".join(["%c0"] * rank)}], %x : {type}, vector<{shape}xi32>
vector.print %v : vector<{shape}xi32>
return
}}
"""
    return SHORT_TYPE.sub(lambda found: f"tensor<{found[1].replace('N', '?')}xi32>", text)


def squared(result, source, type="T3", size=""):
    """The squares of `source`, in a new tensor."""
    written = f"ins({source}, {source} : {type}, {type}) outs({result}_empty : {type})"
    return f"{result}_empty = tensor.empty({size}) : {type}\n{result} = linalg.mul {written} -> {type}"


def copies(text):
    return sum(function.copies for function in whycopy.analyze(text).functions)


def refusals(fold, text):
    """The reasons for which `fold` leaves the text alone."""
    result = whycopy.fold(text, only=[fold])
    assert not result.changed
    return {why for finding in result.refused for why in finding.message.rpartition(": ")[2].split(", ")}


def assert_prints_the_same(fold, programs):
    """The fold changes each program, and not what it prints, with and without `copy-before-write`."""
    results = [whycopy.fold(text, only=[fold]) for text in programs]
    assert [result.text for result in results if not result.changed] == []
    before, after = (Runner().both(texts) for texts in (programs, [result.text for result in results]))
    for result, old, new in zip(results, before, after, strict=True):
        assert [run.fault for run in (*old, *new) if run.fault] == [], result.text
        assert [run.printed for run in new] == [run.printed for run in old], result.text
