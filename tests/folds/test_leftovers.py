"""Each copy that stays names the nearest fold and what failed, or says why it is needed."""

import pytest

import whycopy
from tests.folds.test_accepted_loops import LOOPS
from tests.support.stateful import binary, function, product

ROW = "tensor.insert_slice {} into %m[%n, 0] [1, 4] [1, 1] : $T into $M"
CONSTANT = "%k = arith.constant dense<[1, 2, 3, 4]> : $T\n%r = tensor.insert %x into %k[%n] : $T"
MISPLACED = function(product("%a", "%t"), "%a, %u, %m", [("%t", 0)])


def leftovers(program, **how):
    return [each.message for each in whycopy.fold(program, explain=True, **how).leftovers]


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (LOOPS["recurrence"][0], "16 B stays, and is needed: the loop keeps one buffer"),
        (function(f"%r = {ROW.format('%t')}", "%t, %u, %r"), "is needed: `%t` lies in another buffer already"),
        (function(f"{product('%w', '%t')}%r = {ROW.format('%w')}", "%t, %u, %r"), "`reuse-destination` is refused"),
        (function(CONSTANT, "%r, %u, %m"), "`fill-constant`, has no candidate: a constant is written"),
        (function("%r = tensor.insert %x into %t[%n] : $T", "%r, %t, %m"), "`read-first` is refused"),
        (MISPLACED, "`donation` is refused for `%a` of this `func.return`, as it would not pay: writer-reads-old"),
    ],
)
def test_the_one_copy_that_stays_is_accounted_for(program, words):
    (message,) = leftovers(program)
    assert words in message


def test_a_yield_that_is_still_rejected_names_the_refusal_of_its_own_iter_arg():
    first, second = leftovers(LOOPS["delay"][0], only=["loop-destination"])
    assert ("old-value-yielded" in first, "lies-elsewhere" in second) == (True, True)


def test_a_fold_that_was_left_out_is_named():
    (message,) = leftovers(LOOPS["elementwise"][0], only=["read-first"])
    assert "`loop-destination`, is left out" in message


def test_a_program_without_copies_has_none():
    assert leftovers(LOOPS["elementwise"][0]) == []


def test_analyze_says_why_a_result_is_misplaced_and_what_it_costs():
    (finding,) = (each for each in whycopy.analyze(MISPLACED).findings if each.code == "misplaced-result")
    assert finding.message == "result 0 does not lie in the donated `%t`, which costs the caller a copy of 16 B"
    assert (finding.notes, finding.fold) == (
        ("why: the write itself reads the old contents, and not element by element",),
        "",
    )


def test_analyze_names_the_fold_that_places_a_result():
    program = function(binary("%a", "add", "%t", "%u"), "%a, %u, %m", [("%t", 0), ("%u", 1)])
    assert [each.fold for each in whycopy.analyze(program).findings if each.code == "misplaced-result"] == ["donation"]
