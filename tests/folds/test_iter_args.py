import pytest

import whycopy
from tests.generators.iter_args import programs
from tests.support.execution import examples, needs_llvm
from tests.support.folding import allocations, assert_folds, assert_same_in_generic_form, folded, verdicts

FOLD = "iter-args"


def loop(inits, body, yielded, after="return %r#0, %r#1 : i32, i32"):
    return f"""
    func.func @f(%n: index, %c: i1, %a: i32, %b: i32, %m: memref<i32>) -> (i32, i32) {{
      %r:2 = scf.for %i = %n to %n step %n iter_args(%p = {inits[0]}, %q = {inits[1]}) -> (i32, i32) {{
        {body}
        scf.yield {yielded} : i32, i32
      }}
      {after}
    }}"""


SAME, DIFFERENT = ("%a", "%a"), ("%a", "%b")
STEP = "%x = arith.addi %p, %b : i32  %y = arith.muli %q, %b : i32"
FIRST_ONLY = "return %r#0, %a : i32, i32"
CHOICE = "%x = scf.if %c -> i32 {{ scf.yield %p : i32 }} else {{ scf.yield {} : i32 }}  %y = arith.addi %q, %q : i32"
INNER_SWAP = """%s:2 = scf.for %j = %n to %n step %n iter_args(%u = %p, %v = %q) -> (i32, i32) {
  scf.yield %v, %u : i32, i32 }"""
STORED = f"{STEP}  scf.if %c {{ memref.store %q, %m[] : memref<i32> }}"
LOADED = "%k = arith.index_cast %q : i32 to index  %x = arith.addi %p, %b : i32  %y = memref.load %m[] : memref<i32>"


@pytest.mark.parametrize(
    ("mlir", "legal", "refused"),
    [
        (loop(DIFFERENT, "", "%p, %b"), {"%p", "%q"}, set()),
        (loop(DIFFERENT, "", "%p, %a"), {"%p"}, {("%q", "differs-at-zero-trips")}),
        (loop(SAME, "", "%q, %p"), {"%p", "%q"}, set()),
        (loop(DIFFERENT, "", "%q, %p"), set(), {("%p", "different-init"), ("%q", "different-init")}),
        (loop(SAME, "", "%p, %p"), {"%p", "%q"}, set()),
        (loop(DIFFERENT, "", "%p, %p"), {"%p"}, {("%q", "different-init")}),
        (loop(SAME, STEP, "%x, %p"), set(), {("%q", "lags-behind")}),
        (loop(SAME, STEP, "%x, %y"), set(), set()),
        (loop(SAME, STEP, "%x, %y", FIRST_ONLY), {"%q"}, set()),
        (loop(SAME, STEP, "%y, %x", FIRST_ONLY), set(), {("%q", "still-needed")}),
        (loop(SAME, STORED, "%x, %y", FIRST_ONLY), set(), {("%q", "still-needed")}),
        (loop(SAME, LOADED, "%x, %y", FIRST_ONLY), {"%q"}, set()),
        (loop(SAME, f'{STEP}  %z = "x.y"(%q) : (i32) -> i32', "%x, %y", FIRST_ONLY), set(), {("%q", "still-needed")}),
        (loop(DIFFERENT, CHOICE.format("%a"), "%x, %y"), {"%p"}, set()),
        (loop(DIFFERENT, CHOICE.format("%b"), "%x, %y"), set(), set()),
        (loop(SAME, INNER_SWAP, "%s#0, %s#1"), {"%p", "%q", "%u", "%v"}, set()),
        (loop(DIFFERENT, INNER_SWAP, "%s#0, %s#1"), set(), {("%u", "different-init"), ("%v", "different-init")}),
        (loop(SAME, f'{STEP}  "x.y"(%p) : (i32) -> ()', "%p, %y"), {"%p"}, set()),
        (
            loop(SAME, f'{STEP}  "x.y"() ({{ "x.z"(%p) : (i32) -> () }}) : () -> ()', "%p, %y"),
            set(),
            {("%p", "used-inside-unknown-op")},
        ),
        (
            loop(SAME, f"{STEP}\n x.y capture = (%q : i32) {{\n x.z\n }}", "%x, %y", FIRST_ONLY),
            set(),
            {("%q", "still-needed")},
        ),
        (
            loop(SAME, STEP, "%p, %y", "}) : () -> ()  return %a, %a : i32, i32").replace("%r:2", '"x.y"() ({ %r:2'),
            set(),
            {("%p", "inside-unknown-op"), ("%q", "inside-unknown-op"), ("%q", "still-needed")},
        ),
        (loop(SAME, "", "%p").replace("%p : i32, i32", "%p : i32"), set(), {("%p", "malformed")}),
    ],
)
def test_verdicts(solve, mlir, legal, refused):
    assert verdicts(solve, FOLD, mlir) == (legal, refused)


def test_cycles_of_any_length_go_in_one_step():
    assert_folds(
        FOLD,
        """
         func.func @f(%n: index, %x: i8, %y: f64) -> (f64, i8, f64, f64, i8) {
        -  %r:5 = scf.for %i = %n to %n step %n
        -      iter_args(%a = %y, %b = %x, %c = %y, %d = %y, %e = %x) -> (f64, i8, f64, f64, i8) {
        -    vector.print %c : f64
        -    scf.yield %d, %e, %a, %c, %b : f64, i8, f64, f64, i8
        +  scf.for %i = %n to %n step %n {
        +    vector.print %y : f64
           }
        -  return %r#0, %r#1, %r#2, %r#3, %r#4 : f64, i8, f64, f64, i8
        +  return %y, %x, %y, %y, %x : f64, i8, f64, f64, i8
         }
        """,
    )


def test_the_tail_of_a_cycle_stays_and_its_group_closes_up():
    assert_folds(
        FOLD,
        """
         func.func @f(%n: i64, %x: i8, %y: i8) -> (i8, i8) {
        -  %r:3 = scf.for %i = %n to %n step %n iter_args(%a = %y, %b = %y, %tail = %x) -> (i8, i8, i8) : i64 {
        -    scf.yield %b, %a, %a : i8, i8, i8 // one trip late
        +  %r = scf.for %i = %n to %n step %n iter_args(%tail = %x) -> (i8) : i64 {
        +    scf.yield %y : i8 // one trip late
           } {unroll = 2}
        -  return %r, %r#2 : i8, i8
        +  return %y, %r : i8, i8
         }
        """,
    )


def test_a_dead_chain_goes_through_nested_loops_and_conditionals_with_what_only_it_used():
    assert_folds(
        FOLD,
        """
         func.func @f(%n: index, %c: i1, %x: f32) -> f32 {
        -  %empty = tensor.empty() : tensor<4xf32>
           %mine = arith.negf %x : f32
        -  %log, %sum = scf.for %i = %n to %n step %n iter_args(%t = %empty, %s = %x) -> (tensor<4xf32>, f32) {
        -    %in:2 = scf.for %j = %n to %n step %n iter_args(%u = %t, %v = %s) -> (tensor<4xf32>, f32) {
        +  %sum = scf.for %i = %n to %n step %n iter_args(%s = %x) -> (f32) {
        +    %in = scf.for %j = %n to %n step %n iter_args(%v = %s) -> (f32) {
        -      %w:2 = scf.if %c -> (tensor<4xf32>, f32) {
        -        %filled = linalg.fill ins(%v : f32) outs(%u : tensor<4xf32>) -> tensor<4xf32> // CHECK: fill
        -        scf.yield %filled, %x : tensor<4xf32>, f32
        +      %w = scf.if %c -> (f32) {
        +        // CHECK: fill
        +        scf.yield %x : f32
               } else {
                 %twice = arith.addf %v, %v : f32
        -        scf.yield %u, %twice : tensor<4xf32>, f32
        +        scf.yield %twice : f32
               }
        -      scf.yield %w#0, %w#1 : tensor<4xf32>, f32
        +      scf.yield %w : f32
             }
        -    scf.yield %in#0, %in#1 : tensor<4xf32>, f32
        +    scf.yield %in : f32
           }
           return %sum : f32
         }
        """,
    )


def test_a_loop_that_is_left_with_nothing_to_do_goes():
    assert_folds(
        FOLD,
        """
         func.func @f(%n: index, %m: memref<4xf32>) -> memref<4xf32> {
        -  %first = scf.for %i = %n to %n step %n iter_args(%a = %m) -> memref<4xf32> { scf.yield %a : memref<4xf32> }
        -  %next = scf.for %i = %n to %n step %n iter_args(%a = %first) -> memref<4xf32> {
        -    scf.yield %first : memref<4xf32>
        -  }
        -  return %next : memref<4xf32>
        +  return %m : memref<4xf32>
         }
        """,
    )


def test_comments_among_the_iter_args_stay():
    assert_folds(
        FOLD,
        """
         func.func @f(%n: index, %x: i8) -> i8 {
        -  %r:2 = scf.for %i = %n to %n step %n iter_args(
        -      %sum = %x, // grows
        -      %step = %x // fixed
        -  ) -> (i8, i8) { %s = arith.addi %sum, %step : i8 scf.yield %s, %step : i8, i8 loc("a.py":1:2) }
        -  return %r#0 : i8
        +  %r = scf.for %i = %n to %n step %n iter_args(
        +      %sum = %x // grows
        +       // fixed
        +  ) -> (i8) { %s = arith.addi %sum, %x : i8 scf.yield %s : i8 loc("a.py":1:2) }
        +  return %r : i8
         }
        """,
    )


@pytest.mark.slow
def test_a_nest_deeper_than_the_call_stack_folds():
    depth = 1100
    lines = ["func.func @f(%n: index, %a0: i8) -> i8 {"]
    lines += [f"%r{k} = scf.for %i{k} = %n to %n step %n iter_args(%a{k + 1} = %a{k}) -> i8 {{" for k in range(depth)]
    lines += [f"scf.yield %a{depth} : i8 }}", *(f"scf.yield %r{k} : i8 }}" for k in reversed(range(1, depth)))]
    result = whycopy.fold("\n".join([*lines, "return %r0 : i8 }"]), only=FOLD)
    assert result.text == f"{lines[0]}\nreturn %a0 : i8 }}"


def test_an_unknown_operation_that_names_its_operand_again_as_a_tied_result():
    tied = "%z = x.update {0}[%n] : i32 -> {0} as i32\n return %z, {1} : i32, i32"
    result = whycopy.fold(loop(SAME, STEP, "%p, %y", tied.format("%r#1", "%r#0")), only=FOLD)
    assert tied.format("%r", "%a") in result.text


def test_analyze_offers_the_fold():
    findings = whycopy.analyze(loop(SAME, STEP, "%x, %q")).findings
    assert [(finding.code, finding.fold) for finding in findings] == [("fold-available", FOLD)]


@needs_llvm
@pytest.mark.slow
def test_generated_programs_fold_alike_in_generic_form_and_allocate_no_more():
    before = examples(programs(), 12)
    assert_same_in_generic_form(FOLD, before)
    after = folded(FOLD, "\n// -----\n".join(before)).split("\n// -----\n")
    saved = [old - new for old, new in zip(allocations(before), allocations(after), strict=True)]
    assert min(saved) >= 0
    assert max(saved) > 0
