"""`iter-args` and `dead-results` merge positions that are always equal, in each kind of loop and conditional."""

import re

import pytest

from tests.support.execution import needs_llvm
from tests.support.stateful import function, outcome

STEP = "%y = arith.muli %a, %x : i32\n%z = arith.muli %b, {} : i32\n"
ZEROS = "%zero = arith.constant 1 : i32\n%again = arith.constant {} : i32\n"


def using(loop):
    both = "%p = tensor.insert %r#0 into %t[%c0] : $T\n%q = tensor.insert %r#1 into %p[%c1] : $T"
    return function(f"{loop}\n{both}", "%q, %u, %m")


def counted(body, yielded, inits=("%x", "%x"), head="scf.for %i = %c0 to %n step %c1", before=""):
    carried = "iter_args(%a = {}, %b = {}) -> (i32, i32)".format(*inits)
    return using(f"{before}%r:2 = {head} {carried} {{\n{body}{head.split('.')[0]}.yield {yielded} : i32, i32\n}}")


def repeated(body, yielded):
    return using(
        f"""%r:3 = scf.while (%v = %x, %w = %x, %k = %c0) : (i32, i32, index) -> (i32, i32, index) {{
          %more = arith.cmpi slt, %k, %n : index
          scf.condition(%more) %v, %w, %k : i32, i32, index
        }} do {{
        ^bb0(%a: i32, %b: i32, %k: index):
          {body}%next = arith.addi %k, %c1 : index
          scf.yield {yielded}, %next : i32, i32, index
        }}"""
    )


def chosen(then, otherwise):
    arms = (f"{{\n%y = arith.{name} %x, %x : i32\nscf.yield {each} : i32, i32\n}}" for name, each in (then, otherwise))
    return using("%r:2 = scf.if %c -> (i32, i32) {} else {}".format(*arms))


ALIKE, UNLIKE = STEP.format("%x"), STEP.format("%a")
# Each with the results that its loop or conditional keeps.
CASES = {
    "computed alike": (counted(ALIKE, "%y, %z"), 1),
    "crossed": (counted(ALIKE, "%z, %y"), 1),
    "computed otherwise": (counted(UNLIKE, "%y, %z"), 2),
    "equal constants": (counted(ALIKE, "%y, %z", ("%zero", "%again"), before=ZEROS.format(1)), 1),
    "other constants": (counted(ALIKE, "%y, %z", ("%zero", "%again"), before=ZEROS.format(2)), 2),
    "affine.for": (counted(ALIKE, "%y, %z", head="affine.for %i = 0 to %n"), 1),
    "invariant in an affine.for": (counted(ALIKE, "%y, %b", head="affine.for %i = 0 to %n"), 1),
    "while": (repeated(ALIKE, "%y, %z"), 2),
    "invariant in a while": (repeated(ALIKE, "%y, %b"), 2),
    "while, computed otherwise": (repeated(UNLIKE, "%y, %z"), 3),
    "each arm yields one value twice": (chosen(("addi", "%y, %y"), ("muli", "%y, %y")), 1),
    "all arms yield one value": (chosen(("addi", "%y, %x"), ("muli", "%y, %x")), 1),
    "one arm differs": (chosen(("addi", "%y, %y"), ("muli", "%y, %x")), 2),
}


@needs_llvm
@pytest.mark.parametrize(("program", "left"), CASES.values(), ids=CASES)
def test_only_what_is_always_equal_is_merged(program, left):
    found = outcome(program, [each for each, _ in CASES.values()], ["iter-args", "dead-results"])
    assert (found.is_same, int(re.search(r"%r(?::(\d))? =", found.text)[1] or 1)) == (True, left)
