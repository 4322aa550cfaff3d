"""final-place computes the parts of pads and concats inside their results."""

import pytest

import whycopy
from tests.support.execution import MLIR_OPT, mlir_opt, needs_llvm
from tests.support.folding import folded, in_generic_form
from tests.support.printed import assert_prints_the_same, copies, program, refusals, squared

FOLD = "final-place"
PAD = "tensor.pad {source} {sides} {{\n^bb0(%at: index):\n{body}tensor.yield {value} : i32\n}} : {old} to {new}"


def pad(source="%p", sides="low[1] high[2]", old="T3", new="T6", value="%x", body=""):
    return "%r = " + PAD.format(source=source, sides=sides, old=old, new=new, value=value, body=body)


def concat(result, parts, types, type):
    return f"{result} = tensor.concat dim(0) {parts} : ({types}) -> {type}"


P, Q = squared("%p", "%a"), squared("%q", "%b")
PAIR = concat("%pq", "%p, %q", "T3, T3", "T6")
DYNAMIC = [
    *("%c0 = arith.constant 0 : index", "%da = tensor.extract_slice %a[0] [%n] [1] : T3 to TN"),
    *("%db = tensor.extract_slice %b[1] [%n] [1] : T3 to TN", squared("%p", "%da", "TN", "%n")),
]
# Each with the copies that are left.
FOLDED = {
    "pad": (program("T6", P, pad()), 0),
    "own-constant": (program("T6", P, pad(value="%k", body="%k = arith.constant 7 : i32\n")), 0),
    "chain-of-writes": (program("T6", squared("%o", "%a"), squared("%p", "%o"), pad()), 0),
    "dynamic-sides": (program("TN", P, "%m = arith.addi %n, %n : index", pad(sides="low[%n] high[%m]", new="TN")), 0),
    "concat": (program("T6", P, Q, concat("%r", "%p, %q", "T3, T3", "T6")), 0),
    "parts-out-of-order": (program("T6", P, Q, concat("%r", "%q, %p", "T3, T3", "T6")), 0),
    "onto-an-argument": (program("T6", Q, concat("%r", "%a, %q", "T3, T3", "T6")), 1),
    "part-reads-part": (program("T6", P, squared("%q", "%p"), concat("%r", "%p, %q", "T3, T3", "T6")), 1),
    "late-reader": (
        program(
            "T6",
            P,
            Q,
            "%v = tensor.extract %p[%n] : T3",
            "vector.print %v : i32",
            concat("%r", "%p, %q", "T3, T3", "T6"),
        ),
        0,
    ),
    "reader-of-a-view": (
        program(
            *("T6", P, "%view = tensor.expand_shape %p [[0, 1]] output_shape [1, 3] : T3 into tensor<1x3xi32>", pad()),
            *("%c0 = arith.constant 0 : index", "%v = tensor.extract %view[%c0, %n] : tensor<1x3xi32>"),
            "vector.print %v : i32",
        ),
        0,
    ),
    "growing-chain": (
        program(
            *("T9", P, Q, PAIR, "%v = tensor.extract %pq[%n] : T6", "%es = tensor.empty() : T3"),
            *("%s = linalg.fill ins(%v : i32) outs(%es : T3) -> T3", concat("%r", "%pq, %s", "T6, T3", "T9")),
        ),
        0,
    ),
    "parts-listed-again": (
        program(
            *("T9", P, Q, PAIR, "%v = tensor.extract %pq[%n] : T6", "%es = tensor.empty() : T3"),
            *("%s = linalg.fill ins(%v : i32) outs(%es : T3) -> T3", concat("%r", "%p, %q, %s", "T3, T3, T3", "T9")),
        ),
        0,
    ),
    "padded-concat": (program("T9", P, Q, PAIR, pad("%pq", old="T6", new="T9")), 0),
    "dynamic-parts": (
        program(
            *("TN", *DYNAMIC, "%m = tensor.dim %db, %c0 : TN", squared("%q", "%db", "TN", "%m")),
            concat("%r", "%p, %q", "TN, TN", "TN"),
        ),
        0,
    ),
    "through-a-reshape": (
        program(
            *("T9", "%e = tensor.empty() : tensor<2x3xi32>"),
            "%m = linalg.broadcast ins(%a : T3) outs(%e : tensor<2x3xi32>) dimensions = [0]",
            *("%p = tensor.collapse_shape %m [[0, 1]] : tensor<2x3xi32> into T6", pad(old="T6", new="T9")),
        ),
        0,
    ),
}
CAST = "%k = arith.index_cast %at : index to i32\n"
REFUSED = {
    "padding-varies": program("T6", P, pad(value="%k", body=CAST)),
    "marked-nofold": program("T6", P, pad(sides="nofold low[1] high[2]")),
    "part-lies-elsewhere": program("T6", pad("%a")),
    "part-needs-own-buffer": program("T6", P, pad(), '"some.op"(%p) : (T3) -> ()'),
}


@pytest.mark.parametrize("name", FOLDED)
def test_only_the_copies_that_are_needed_stay(name):
    text, left = FOLDED[name]
    assert copies(text) > left == copies(folded(FOLD, text))


@needs_llvm
@pytest.mark.parametrize("form", [str, in_generic_form], ids=["custom", "generic"])
def test_the_results_print_the_same(form):
    assert_prints_the_same(FOLD, [form(text) for text, _ in FOLDED.values()])


@pytest.mark.parametrize("reason", REFUSED)
def test_a_refusal_has_its_reason(reason):
    assert refusals(FOLD, REFUSED[reason]) == {reason}


def test_a_long_chain_of_concats_takes_one_round():
    lines = [squared("%j0", "%a")]
    for k in range(1, 40):
        old, new = (f"tensor<{3 * count}xi32>" for count in (k, k + 1))
        lines += [squared(f"%p{k}", "%b"), concat(f"%j{k}", f"%j{k - 1}, %p{k}", f"{old}, T3", new)]
    result = whycopy.fold(program(new, *lines).replace("%j39", "%r"), only=[FOLD])
    assert (len(result.applied), copies(result.text)) == (1, 0)


@pytest.mark.parametrize(("rows", "left"), [(2, 1), (4, 0)])
def test_a_copy_stays_where_a_collapse_forgets_the_stride_of_a_dimension_of_size_1(rows, left):
    part, flat, whole = f"tensor<1x{rows}x4xi32>", f"tensor<{rows}x4xi32>", "tensor<2x4x4xi32>"
    box = f"[%i, 0, 0] [1, {rows}, 4] [1, 1, 1]"
    text = f"""func.func @f(%t: {whole}, %x: i32, %i: index) -> i32 {{
      %own = tensor.splat %x : {whole}
      %part = tensor.extract_slice %own{box} : {whole} to {part}
      %flat = tensor.collapse_shape %part [[0, 1], [2]] : {part} into {flat}
      %new = tensor.insert %x into %flat[%i, %i] : {flat}
      %back = tensor.expand_shape %new [[0, 1], [2]] output_shape [1, {rows}, 4] : {flat} into {part}
      %r = tensor.insert_slice %back into %own{box} : {part} into {whole}
      %v = tensor.extract %r[%i, %i, %i] : {whole}
      return %v : i32
    }}"""
    assert copies(text) == left
    if MLIR_OPT:
        passes = ["--one-shot-bufferize=bufferize-function-boundaries", "--canonicalize", "--cse", "--canonicalize"]
        assert mlir_opt(text, *passes).count("memref.copy") == left
