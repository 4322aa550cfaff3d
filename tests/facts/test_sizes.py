"""`size_class`: each case makes `%a` and `%b`, and says whether their sizes are provably equal."""

import pytest

from tests.support.reading import read
from whycopy.facts import lower

PAD = "{ ^bb0(%p: index): tensor.yield %f : f32 } : !t to !t"
GROW = "%g = tensor.concat dim(0) %y, %y : (!t, !t) -> !t"
MIN = "affine.min affine_map<(d0) -> (d0, 4)>"
SQUARE = "tensor<?x?xf32>"


def loop(result, body, argument="%x", init="%a", counter="%i"):
    return f"{result} = scf.for {counter} = %c0 to %n step %c1 iter_args({argument} = {init}) -> !t {{ {body} }}\n"


def inner(body):
    return loop("%s", body, "%y", "%x", "%j") + "scf.yield %s : !t"


def swapping(other):
    return f"""%o = tensor.empty({other}) : !t
        %b, %c = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %o) -> (!t, !t) {{
          scf.yield %y, %x : !t, !t }}"""


def repeating(body):
    return f"""%b = scf.while (%x = %a) : (!t) -> !t {{ scf.condition(%flag) %x : !t }}
        do {{ ^bb0(%y: !t): {body} }}"""


def choice(other):
    return f"""%b = scf.if %flag -> !t {{ scf.yield %a : !t }}
        else {{ %e = tensor.empty({other}) : !t scf.yield %e : !t }}"""


CASES = {
    "destination": ("%b = linalg.fill ins(%f : f32) outs(%a : !t) -> !t", True),
    "input": ("%b = linalg.copy ins(%a : !t) outs(%u : !t) -> !t", False),
    "dim": ("%d = tensor.dim %a, %c0 : !t %b = tensor.splat %f[%d] : !t", True),
    "other size": ("%b = tensor.empty(%m) : !t", False),
    "encoding": ("%b = tensor.empty(%n) : tensor<?xf32, 1 : i32>", False),
    "copy": ("%b = bufferization.alloc_tensor() copy(%a) : !t", True),
    "slice": ("%b = tensor.extract_slice %u[%m] [%n] [1] : !t to !t", True),
    "pad": (
        f"%k = arith.subi %n, %c1 : index %e = tensor.empty(%k) : !t %b = tensor.pad %e low[0] high[0x1] {PAD}",
        True,
    ),
    "longer pad": (f"%b = tensor.pad %a low[%c1] high[0] {PAD}", False),
    "concat": (
        """%k = arith.subi %n, %m : index %x = tensor.empty(%k) : !t %y = tensor.empty(%m) : !t
        %b = tensor.concat dim(0) %x, %y : (!t, !t) -> !t""",
        True,
    ),
    "there and back": (
        f"""%e = tensor.expand_shape %a [[0, 1]] output_shape [%m, %m] : !t into {SQUARE}
        %b = tensor.collapse_shape %e [[0, 1]] : {SQUARE} into !t""",
        True,
    ),
    "square": (
        f"%e = tensor.empty(%n, %n) : {SQUARE} %b = tensor.collapse_shape %e [[0, 1]] : {SQUARE} into !t",
        False,
    ),
    "nested loops": (loop("%b", inner("scf.yield %y : !t")), True),
    "inner loop resizes": (loop("%b", inner(f"{GROW} scf.yield %g : !t")), False),
    "fresh of the same size": (loop("%b", "%e = tensor.empty(%n) : !t scf.yield %e : !t"), True),
    "fresh of the counter's size": (loop("%b", "%e = tensor.empty(%i) : !t scf.yield %e : !t"), False),
    "swap": (swapping("%n"), True),
    "uneven swap": (swapping("%m"), False),
    "while": (repeating("scf.yield %y : !t"), True),
    "growing while": (repeating(f"{GROW} scf.yield %g : !t"), False),
    "arms": (choice("%n"), True),
    "uneven arms": (choice("%m"), False),
    "truncated": (
        "%w = arith.index_cast %n : index to i8 %k = arith.index_cast %w : i8 to index %b = tensor.empty(%k) : !t",
        False,
    ),
    "unknown op": ("%b = x.resize %a : !t", False),
}


def classes(body):
    program = read(f"""!t = tensor<?xf32>
        func.func @f(%u: !t, %n: index, %m: index, %f: f32, %flag: i1) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %a = tensor.empty(%n) : !t
          {body}
          return
        }}""")
    return {program.value(value).name: number for value, number in lower(program, "size_class")}


@pytest.mark.parametrize("name", CASES)
def test_equal_sizes(name):
    body, equal = CASES[name]
    found = classes(body)
    assert (found["%a"] == found["%b"]) == equal


def test_a_repeated_computation_gives_the_same_size():
    sizes = {"x": "%n", "y": "%n", "z": "%m"}
    found = classes("\n".join(f"%s{k} = {MIN}({n}) %{k} = tensor.empty(%s{k}) : !t" for k, n in sizes.items()))
    assert found["%x"] == found["%y"] != found["%z"]


def test_a_resize_that_takes_many_iterations_to_arrive_is_seen():
    count = 12
    carried = ", ".join(f"%x{each} = %a" for each in range(count))
    shifted, types = ", ".join(f"%x{each}" for each in range(1, count)), ", ".join(["!t"] * count)
    found = classes(f"""%r:{count} = scf.for %i = %c0 to %n step %c1 iter_args({carried}) -> ({types}) {{
        scf.yield {shifted}, %u : {types} }}""")
    assert found["%r#0"] != found["%a"]
