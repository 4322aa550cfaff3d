"""Writes that a compiler puts in place because it does not know an operation, or knows too little of one."""

import pytest

from tests.support.compilers import PROGRAMS, compiler, real_outcomes
from tests.support.snippets import function
from whycopy import Options, analyze

TWO_WRITES = """
    %p = tensor.insert %x into %t[%i] : T4
    %q = tensor.insert %x into %t[%i] : T4
    %y = tensor.extract %p[%i] : T4
    %z = tensor.extract %q[%i] : T4"""
SPLAT = "%t = tensor.splat %x : T4"
TASK = '"my.task"() ({{ {} }}) : () -> ()'
CASES = {
    "defined inside": (TASK.format(SPLAT + TWO_WRITES), True),
    "defined outside": (SPLAT + "\n" + TASK.format(TWO_WRITES), True),
    "nested deeper": (TASK.format(f"{SPLAT}\nscf.if %c {{ {TWO_WRITES} }}"), False),
    "all in an inner block": (TASK.format(f"scf.if %c {{ {SPLAT}{TWO_WRITES} }}"), False),
    "read after the region": (
        SPLAT + "\n" + TASK.format("%p = tensor.insert %x into %t[%i] : T4") + "\nreturn %t : T4",
        False,
    ),
    "two blocks": (TASK.format(f'{SPLAT}\ncf.br ^b\n^b: {TWO_WRITES}\n"my.end"() : () -> ()'), False),
    "a known operation": (f"scf.if %c {{ {SPLAT}{TWO_WRITES} }}", False),
}


def unsafe(text, **fields):
    return [
        each for each in analyze(text, Options(engine="clingo", **fields)).findings if each.code == "unsafe-in-place"
    ]


@pytest.mark.parametrize("model", PROGRAMS)
@pytest.mark.parametrize(("body", "loses_copy"), CASES.values(), ids=CASES)
def test_a_region_that_is_taken_for_a_graph_may_lose_a_copy(model, body, loses_copy):
    found = unsafe(function(body), model=model)
    assert {(each.severity, "may change" in each.message) for each in found} == (
        {("note", True)} if loses_copy else set()
    )
    if compiler(model):
        (real,) = real_outcomes([function(body)], Options(model=model, function_boundaries=False))
        assert (real.counts[1] == 0) == loses_copy


@pytest.mark.parametrize(("second", "shared"), [("%e", True), ("%f", False)])
def test_two_destinations_of_a_taught_operation_may_not_share_an_empty_tensor(tmp_path, second, shared):
    (tmp_path / "ops.dl").write_text('destination_passing("my.top").')
    text = function(f"""
        %e = tensor.empty() : T4
        %f = tensor.empty() : T4
        %r:2 = my.top ins(%a : T8) outs(%e, {second} : T4, T4) -> T4, T4""")
    assert [each.severity for each in unsafe(text, rules=[tmp_path / "ops.dl"])] == ["error"] * shared
