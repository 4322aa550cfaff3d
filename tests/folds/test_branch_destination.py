import pytest

from tests.support.execution import needs_llvm
from tests.support.stateful import binary, function, outcome, product, refusals

FOLD, BOX = "branch-destination", "[%at, 0] [1, 4] [1, 1]"
AT, SUM, SQUARE = "%at = arith.addi %n, %c0 : index\n", binary("%y", "add", "%t", "%u"), binary("%z", "mul", "%u", "%u")


def inserted(then, otherwise, other="%z", before=AT, between="", switch=False):
    arms = f"{{\n{then} scf.yield %y : $T\n}}", f"{{\n{otherwise} scf.yield {other} : $T\n}}"
    choice = "scf.index_switch %n -> $T case 0 {} default {}" if switch else "scf.if %c -> $T {} else {}"
    body = f"{before}%w = {choice.format(*arms)}\n{between}%r = tensor.insert_slice %w into %m{BOX} : $T into $M"
    return function(body, "%t, %u, %r")


OLD_ROW = f"%row = tensor.extract_slice %m{BOX} : $M to $T\n"
PLACED = {
    "both arms": inserted(SUM, SQUARE),
    "switch": inserted(SUM, SQUARE, switch=True),
    "offset comes later": inserted(SUM, SQUARE, before="", between=AT),
    "one arm keeps the row": inserted(SUM, "", "%row", before=AT + OLD_ROW),
    "one arm is a constant": inserted(SUM, "%z = arith.constant dense<9> : $T\n"),
    "old contents read between": inserted(
        SUM, SQUARE, between="%old = tensor.extract %m[%n, %c0] : $M\nvector.print %old : i32\n"
    ),
}


@needs_llvm
@pytest.mark.parametrize("name", PLACED)
def test_the_arms_write_into_the_slice(name):
    found = outcome(PLACED[name], PLACED.values(), [FOLD])
    assert (found.is_same, found.allocations) == (True, 0)


@pytest.mark.parametrize(
    ("why", "program"),
    [("lies-elsewhere", inserted(SUM, "", "%u")), ("writer-reads-old-value", inserted(SUM, product("%z", "%u")))],
)
def test_an_arm_that_cannot_write_there_says_why(why, program):
    assert refusals(FOLD, program) == {why}
