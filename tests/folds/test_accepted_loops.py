"""After `loop-destination` and `loop-copy`, One-Shot accepts every loop, with no more copies than it needs."""

import pytest

import whycopy
from tests.support.execution import needs_llvm
from tests.support.folding import assert_same_in_generic_form
from tests.support.stateful import binary, function, outcome, product, refusals


def loop(body, yielded, before=""):
    return function(
        f"""{before}
        %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t, %b = %u) -> ($T, $T) {{
          {body}
          scf.yield {yielded} : $T, $T
        }}""",
        "%r#0, %r#1, %m",
    )


def repeat(test, passed, body, yielded):
    return function(
        f"""%r:3 = scf.while (%p = %t, %q = %u, %k = %c0) : ($T, $T, index) -> ($T, $T, index) {{
          {test}
          %more = arith.cmpi slt, %k, %n : index
          scf.condition(%more) {passed}, %k : $T, $T, index
        }} do {{
        ^bb0(%a: $T, %b: $T, %k: index):
          {body}
          %next = arith.addi %k, %c1 : index
          scf.yield {yielded}, %next : $T, $T, index
        }}""",
        "%r#0, %r#1, %m",
    )


def choice(then, chosen, otherwise, other):
    return (
        f"%w = scf.if %c -> $T {{\n{then} scf.yield {chosen} : $T\n}} else {{\n{otherwise} scf.yield {other} : $T\n}}"
    )


SUM = binary("%w", "add", "%a", "%b")
INNER = f"""%w = scf.for %j = %c0 to %c2 step %c1 iter_args(%s = %start) -> ($T) {{
  {binary("%v", "add", "%s", "%b")} scf.yield %v : $T
}}"""
RESHAPED = """%flat = tensor.expand_shape %b [[0, 1]] output_shape [4, 1] : $T into tensor<4x1xi32>
%e = tensor.empty() : tensor<1x4xi32>
%turned = linalg.transpose ins(%flat : tensor<4x1xi32>) outs(%e : tensor<1x4xi32>) permutation = [1, 0]
%w = tensor.collapse_shape %turned [[0, 1]] : tensor<1x4xi32> into $T"""
ZEROS, UPDATE = "%zeros = arith.constant dense<0> : $T", "%w = tensor.insert %x into {}[%i] : $T\n"

TEST_ONLY = f"""%r:2 = scf.while (%e = %u, %k = %c0, %p = %t) : ($T, index, $T) -> ($T, index) {{
  %now = tensor.extract %e[%c0] : $T
  %more = arith.cmpi sgt, %now, %x : i32
  scf.condition(%more) %p, %k : $T, index
}} do {{
^bb0(%a: $T, %k: index):
  {binary("%w", "add", "%a", "%a")}{binary("%z", "sub", "%a", "%w")}
  scf.yield %z, %k, %w : $T, index, $T
}}"""

# Each with the copies and the allocations that it is left with.
LOOPS = {
    "elementwise": (loop(SUM, "%w, %b"), 0, 0),
    "chain": (loop(binary("%v", "mul", "%a", "%a") + binary("%w", "add", "%v", "%b"), "%w, %b"), 0, 0),
    "accumulation": (loop(product("%w", "%b"), "%w, %b"), 0, 0),
    "reshaped": (loop(RESHAPED, "%w, %b"), 0, 0),
    "sinks with its users": (
        loop(
            product("%w", "%m_row") + binary("%z", "add", "%a", "%b"),
            "%w, %z",
            "%m_row = arith.constant dense<[1, 0, 1, 2]> : $T",
        ),
        0,
        0,
    ),
    "while": (repeat("", "%p, %q", SUM, "%w, %b"), 0, 0),
    "while's test": (repeat(binary("%v", "add", "%p", "%q"), "%v, %q", SUM, "%w, %b"), 0, 0),
    "a state that only the test reads": (function(TEST_ONLY.replace("%r:2", "%r, %trips"), "%r, %u, %m"), 2, 2),
    "both arms": (loop(choice(binary("%y", "add", "%a", "%b"), "%y", product("%z", "%b"), "%z"), "%w, %b"), 0, 0),
    "one arm": (loop(choice(binary("%y", "add", "%a", "%b"), "%y", "", "%a"), "%w, %b"), 0, 0),
    "reset": (loop(choice("", "%zeros", binary("%y", "add", "%a", "%b"), "%y"), "%w, %b", ZEROS), 0, 0),
    "nested": (loop(binary("%start", "mul", "%a", "%a") + INNER, "%w, %b"), 0, 0),
    "recurrence": (loop(product("%w", "%a"), "%w, %b"), 1, 1),
    "recurrence in a while": (repeat("", "%p, %q", product("%w", "%a"), "%w, %b"), 1, 1),
    "recurrence in one arm": (loop(choice(product("%y", "%a"), "%y", "", "%a"), "%w, %b"), 1, 1),
    "other state in one arm": (loop(choice("", "%b", binary("%y", "add", "%a", "%b"), "%y"), "%w, %b"), 1, 0),
    "delay": (loop(binary("%w", "add", "%a", "%a"), "%w, %a"), 1, 0),
    "fibonacci": (loop(SUM, "%w, %a"), 2, 1),
    "swap": (loop("", "%b, %a"), 3, 1),
    "swap in a while": (repeat("", "%p, %q", "", "%b, %a"), 3, 1),
    "yielded twice": (loop(SUM, "%w, %w"), 1, 0),
    "update of another": (loop(UPDATE.format("%b"), "%w, %b"), 1, 0),
    "update with a late reader": (loop(UPDATE.format("%a") + binary("%z", "sub", "%w", "%a", "%b"), "%w, %z"), 1, 1),
    "select": (loop(binary("%y", "add", "%a", "%b") + "%w = arith.select %c, %y, %a : $T", "%w, %b"), 2, 2),
}
PROGRAMS = [program for program, _, _ in LOOPS.values()]


@needs_llvm
@pytest.mark.parametrize(("program", "copies", "allocations"), LOOPS.values(), ids=LOOPS)
def test_the_loop_is_accepted_with_the_fewest_copies(program, copies, allocations):
    found = outcome(program, PROGRAMS, ["align-while", "loop-destination", "loop-copy"])
    assert (found.is_same, found.copies, found.allocations) == (True, copies, allocations)


@needs_llvm
@pytest.mark.parametrize("fold", ["loop-destination", "loop-copy"])
def test_generic_form_folds_alike(fold):
    assert_same_in_generic_form(fold, [LOOPS[name][0] for name in ("reset", "reshaped", "swap in a while")])


@needs_llvm
def test_a_while_is_aligned_alike_in_generic_form():
    assert_same_in_generic_form("align-while", [function(TEST_ONLY, "%r#0, %u, %m")])


def test_a_state_that_grows_is_refused():
    grows = """func.func @f(%n: index, %t: tensor<?xi8>) -> tensor<?xi8> {
      %r = scf.for %i = %n to %n step %n iter_args(%a = %t) -> tensor<?xi8> {
        %w = tensor.concat dim(0) %a, %a : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
        scf.yield %w : tensor<?xi8>
      }
      return %r : tensor<?xi8>
    }"""
    assert refusals("loop-copy", grows) == {"dynamic-size"}


def test_no_copy_is_added_where_another_fold_mends_the_loop():
    late_read = f"{UPDATE.format('%a')} %old = tensor.extract %a[%i] : $T\n vector.print %old : i32"
    assert {each.fold for each in whycopy.fold(loop(late_read, "%w, %b")).applied} == {"read-first", "iter-args"}


def test_no_copy_is_added_where_the_pass_allows_other_buffers():
    assert not whycopy.fold(
        LOOPS["recurrence"][0], only=["loop-copy"], options=whycopy.Options(allow_return_allocs_from_loops=True)
    ).changed
