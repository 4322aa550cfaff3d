import pytest

from tests.generators.dead_results import programs
from tests.support.execution import examples, needs_llvm
from tests.support.folding import assert_folds, assert_same_in_generic_form, folded, verdicts

FOLD = "dead-results"


def switch(after):
    return f"""
    func.func @f(%n: index, %c: i1, %a: i32, %b: i32) -> i32 {{
      %x, %y = scf.index_switch %n -> i32, i32
      case 1 {{ scf.yield %a, %b : i32, i32 }}
      default {{ scf.yield %b, %a : i32, i32 }}
      {after}
      return %x : i32
    }}"""


@pytest.mark.parametrize(
    ("after", "legal", "refused"),
    [
        ("", {"%y"}, set()),
        ("%z = arith.addi %y, %y : i32", {"%y"}, set()),
        ("%z = arith.addi %y, %y : i32  vector.print %z : i32", set(), set()),
        ("scf.if %c { %z = arith.addi %y, %y : i32 }", {"%y"}, set()),
        ("scf.if %c { vector.print %y : i32 }", set(), set()),
        ("%k = arith.trunci %y : i32 to i1  scf.if %k { vector.print %a : i32 }", set(), set()),
        ("cf.br ^next(%y : i32)\n^next(%z: i32):", set(), set()),
        ("%z = func.call @f(%n, %c, %y, %y) : (index, i1, i32, i32) -> i32", set(), set()),
        ("%z = scf.execute_region -> i32 { scf.yield %y : i32 }", {"%y"}, set()),
        ("%z = scf.execute_region -> i32 { vector.print %a : i32  scf.yield %y : i32 }", set(), set()),
        ('"x.y"(%x) : (i32) -> ()', {"%y"}, set()),
        ('"x.y"() ({ "x.z"(%x) : (i32) -> () }) : () -> ()', set(), {("%y", "used-inside-unknown-op")}),
        ("x.y capture = (%y : i32) {\n x.z\n }", set(), set()),
    ],
)
def test_verdicts(solve, after, legal, refused):
    assert verdicts(solve, FOLD, switch(after)) == (legal, refused)


def test_a_result_that_all_arms_yield_alike_gives_way_to_that_value(solve):
    alike = switch("vector.print %y : i32").replace("yield %a, %b", "yield %a, %a")
    assert verdicts(solve, FOLD, alike) == ({"%y"}, set())
    assert "vector.print %a" in folded(FOLD, alike)


def test_an_if_without_its_else_is_left_to_the_verifier(solve):
    mlir = "func.func @f(%c: i1) { %r = scf.if %c -> i1 { scf.yield %c : i1 }  return }"
    assert verdicts(solve, FOLD, mlir) == (set(), {("%r", "malformed")})


def test_effects_stay_and_what_only_the_result_used_goes():
    assert_folds(
        FOLD,
        """
         func.func @f(%n: index, %t: tensor<2xi8>, %s: tensor<2xi8>, %x: i8, %y: i8, %m: memref<i8>)
             -> (i8, tensor<2xi8>) {
        -  %r:4 = scf.index_switch %n {hot} -> tensor<2xi8>, i8, i8, tensor<2xi8>
        +  %r:2 = scf.index_switch %n {hot} -> i8, tensor<2xi8>
           case 3 {
             %square = arith.muli %x, %x : i8
             memref.store %square, %m[] : memref<i8>
        -    %u = tensor.insert %square into %t[%n] : tensor<2xi8>
        -    scf.yield %u, %x, %square, %t : tensor<2xi8>, i8, i8, tensor<2xi8>
        +    scf.yield %x, %t : i8, tensor<2xi8>
           }
           default {
        -    scf.yield %t, %y, %x, %s : tensor<2xi8>, i8, i8, tensor<2xi8>
        +    scf.yield %y, %s : i8, tensor<2xi8>
           }
        -  return %r#1, %r#3 : i8, tensor<2xi8>
        +  return %r#0, %r#1 : i8, tensor<2xi8>
         }
        """,
    )


def test_the_last_result_takes_the_arrow_with_it():
    assert_folds(
        FOLD,
        """
         func.func @f(%n: index, %c: i1) {
        -  %outer = scf.index_switch %n -> index
        +  scf.index_switch %n
           default {
        -    %inner = scf.if %c -> (index) {
        +    scf.if %c {
               vector.print %n : index
        -      scf.yield %n : index
             } else {
        -      scf.yield {rare} %n : index
        +      scf.yield {rare}
             }
        -    scf.yield %inner : index
        +    scf.yield
           }
           return
         }
        """,
    )


def test_results_without_names_and_in_generic_form():
    assert_folds(
        FOLD,
        """
         func.func @f(%c: i1) {
           "scf.if"(%c) ({
             vector.print %c : i1
        -    scf.yield %c : i1
        +    scf.yield
           }, {
        -    "scf.yield"(%c) : (i1) -> ()
        -  }) : (i1) -> i1
        +    "scf.yield"() : () -> ()
        +  }) : (i1) -> ()
           return
         }
        """,
    )


@needs_llvm
def test_generated_programs_fold_alike_in_generic_form():
    assert_same_in_generic_form(FOLD, examples(programs(), 8))
