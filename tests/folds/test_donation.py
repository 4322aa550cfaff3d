import pytest

import whycopy
from tests.support.execution import needs_llvm
from tests.support.stateful import binary, function, outcome, product, refusals

FOLD, BOTH = "donation", (("%t", 0), ("%u", 1))
LOOP = f"""%e = tensor.empty() : $T
%z = linalg.fill ins(%x : i32) outs(%e : $T) -> $T
%a = scf.for %i = %c0 to %n step %c1 iter_args(%s = %z) -> ($T) {{
  {binary("%v", "add", "%s", "%u", "%s")} scf.yield %v : $T
}}"""
ARMS = f"""%a = scf.if %c -> $T {{
  {binary("%y", "add", "%t", "%u")} scf.yield %y : $T
}} else {{
  scf.yield %t : $T
}}"""
PLACED = {
    "elementwise": function(binary("%a", "add", "%t", "%u") + binary("%b", "mul", "%a", "%u"), "%a, %b, %m", BOTH),
    "read later": function(product("%a", "%u") + binary("%b", "add", "%t", "%t"), "%a, %b, %m", BOTH[:1]),
    "loop": function(LOOP, "%a, %u, %m", BOTH),
    "arms": function(ARMS, "%a, %u, %m", BOTH),
}


@needs_llvm
@pytest.mark.parametrize("name", PLACED)
def test_the_result_is_computed_in_its_argument(name):
    found = outcome(PLACED[name], PLACED.values(), [FOLD])
    assert (found.is_same, found.copies, found.allocations) == (True, 0, int(name == "read later"))
    assert "outs(%t " in found.text


@pytest.mark.parametrize(
    ("why", "program"),
    [
        ("writer-reads-old-value", function(product("%a", "%t"), "%a, %u, %m", BOTH)),
        ("old-value-yielded", function(binary("%a", "add", "%t", "%u"), "%a, %t, %m", BOTH[:1])),
        ("lies-elsewhere", function("", "%u, %u, %m", BOTH)),
        ("not-writable", PLACED["loop"].replace("= 0 : index}", "= 0 : index, bufferization.writable = false}")),
    ],
)
def test_a_result_that_cannot_be_placed_says_why(why, program):
    assert refusals(FOLD, program) == {why}


def test_a_donated_argument_is_overwritten_without_a_remark():
    result = whycopy.fold(PLACED["elementwise"].replace("private ", ""), only=[FOLD])
    assert (result.changed, result.remarks) == (True, [])
