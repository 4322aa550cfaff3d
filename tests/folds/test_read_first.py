"""`read-first`: each condition from both sides, and the text that it writes."""

import pytest

import whycopy
from tests.support.copies import assert_changes, costs_after, function, refusals
from tests.support.folding import verdicts

FOLD = "read-first"
WRITE = "%w = tensor.insert %x into %t[%i] : T4"
READ = "%old = tensor.extract %t[%n] : T4"
END = "return %w, %old : T4, i32"


def body(*lines):
    return function("\n".join(lines))


def test_the_rules_tell_an_independent_read_from_its_twin(solve):
    assert verdicts(solve, FOLD, body(WRITE, READ, END)) == ({"tensor.insert(%t)"}, set())
    index = "%e = tensor.extract %w[%i] : T4\n%k = arith.index_cast %e : i32 to index"
    dependent = body(WRITE, index, READ.replace("%n", "%k"), END)
    assert verdicts(solve, FOLD, dependent) == (set(), {("tensor.insert(%t)", "read-needs-write")})
    assert verdicts(solve, FOLD, body(READ, WRITE, END)) == (set(), set())


def test_the_read_takes_its_operands_and_its_comment_along():
    assert_changes(
        FOLD,
        """
         %s = tensor.extract_slice %big[0] [4] [1] : T8 to T4
        +%k = arith.addi %i, %n : index
        +%old = tensor.extract %big[%k] : T8  // the old one
         %w = tensor.insert %x into %s[%i] : T4
        -%k = arith.addi %i, %n : index
         %other = arith.addi %x, %x : i32
        -%old = tensor.extract %big[%k] : T8  // the old one
         %r = tensor.insert_slice %w into %big[0] [4] [1] : T4 into T8
         return %r, %old, %other : T8, i32, i32
        """,
    )


def test_a_name_in_a_region_that_is_passed_gives_way():
    assert_changes(
        FOLD,
        """
        +%old = tensor.extract %t[%n] : T4
         %w = scf.if %c -> T4 {
        -  %old = tensor.insert %x into %t[%i] : T4
        -  scf.yield %old : T4
        +  %old_0 = tensor.insert %x into %t[%i] : T4
        +  scf.yield %old_0 : T4
         } else {
           scf.yield %u : T4
         }
        -%old = tensor.extract %t[%n] : T4
         return %w, %old : T4, i32
        """,
    )


def test_a_loop_of_reads_moves_as_a_whole():
    loop = "%old = scf.for %j = %i to %n step %n iter_args(%s = %x) -> i32 {"
    text = body(WRITE, loop, "%e = tensor.extract %t[%j] : T4", "scf.yield %e : i32", "}", END)
    assert costs_after(FOLD, text) == (0, 0)


@pytest.mark.parametrize("heuristic", ["bottom-up", "top-down"])
def test_a_write_through_a_slice_is_found_in_either_order(heuristic):
    part = "%s = tensor.extract_slice %t[0] [2] [1] : T4 to T2\n%w = tensor.insert %x into %s[%i] : T2"
    result = whycopy.fold(body(part, READ, "return %w, %old : T2, i32"), whycopy.Options(heuristic=heuristic))
    assert [each.copies for each in (*result.before, *result.after)] == [1, 0]


def chain(length):
    steps = [f"%k{step + 1} = arith.addi %k{step}, %i : index" for step in range(length)]
    return body("%k0 = arith.addi %i, %i : index", WRITE, *steps, READ.replace("%n", f"%k{length}"), END)


def test_eight_operations_may_move_with_a_read():
    assert costs_after(FOLD, chain(8)) == (0, 0)


CALLER = function(
    "%k = arith.constant dense<1> : T4\n%r:2 = call @f(%big, %k, %u, %x, %i, %n, %c)"
    " : (T8, T4, T4, i32, index, index, i1) -> (T4, i32)\nreturn %r#1 : i32",
    name="g",
)
REFUSED = {
    "read-needs-too-much": chain(9),
    "reader-writes-too": body(WRITE, READ, "%v = tensor.insert %x into %t[%n] : T4", "return %w, %v : T4, T4"),
    "reader-has-effects": body(WRITE, "scf.if %c {", READ, 'cf.assert %c, "no"', "}", "return %w : T4"),
    "old-value-escapes": body(WRITE, "return %w, %t : T4, T4"),
    "read-in-other-block": body(WRITE, "cf.br ^next", "^next:", READ, END),
    "read-beside-write": body("%w = linalg.matvec ins(%m, %t : T4x4, T4) outs(%t : T4) -> T4", READ, END).replace(
        "%c: i1", "%m: tensor<4x4xi32>"
    ),
    "write-may-repeat": body("affine.for %j = 0 to 4 {", WRITE, READ, "}", "return %x : i32"),
    "caller-needs-argument": body(WRITE, READ, END) + CALLER,
    "crosses-effect": body(WRITE, 'cf.assert %c, "in bounds"', READ, END),
    "inside-unknown-op": body('"some.scope"() ({', WRITE, READ, '"some.end"() : () -> ()', "}) : () -> ()", "return"),
}


@pytest.mark.parametrize("why", REFUSED)
def test_refusals(why):
    assert why in refusals(FOLD, REFUSED[why])


def test_a_print_is_no_obstacle_but_an_unknown_operation_is():
    assert costs_after(FOLD, body(WRITE, "vector.print %x : i32", READ, END)) == (0, 0)
    assert refusals(FOLD, body(WRITE, '"some.op"() : () -> ()', READ, END)) == {"crosses-effect"}


def test_a_reader_that_prints_moves_unless_it_would_pass_other_output():
    loud = "scf.if %c {", READ, "vector.print %old : i32", "}", "return %w : T4"
    assert costs_after(FOLD, body(WRITE, *loud)) == (0, 0)
    assert refusals(FOLD, body(WRITE, "vector.print %x : i32", *loud)) == {"crosses-effect"}


def test_the_memory_of_a_memref_is_left_as_it_was():
    borrowed = "%t = bufferization.to_tensor %m restrict writable : memref<4xi32> to T4"
    text = function("\n".join([borrowed, WRITE, READ, END]), "%m: memref<4xi32>, %x: i32, %i: index, %n: index")
    assert refusals(FOLD, text) == {"backed-by-memory", "crosses-effect"}


def test_the_finding_names_the_fold():
    findings = whycopy.analyze(body(WRITE, READ, END)).findings
    assert {(finding.code, finding.fold) for finding in findings} == {
        ("read-after-write", FOLD),
        ("fold-available", FOLD),
    }
