"""What each option of the pass, and each corner of a compiler's own rules, does to the allocations and copies."""

import pytest

from tests.support.compilers import compiler, disagreements, predicted_outcomes
from tests.support.snippets import function
from whycopy import Options

B = "bufferize-function-boundaries"
IDENTITY = f"{B} function-boundary-type-conversion=identity-layout-map"
TWO_WRITES = function("%p = tensor.insert %x into %a[%i] : T8\n%q = tensor.insert %x into %p[%i] : T8\nreturn %q : T8")
FLATTEN = function("%r = tensor.collapse_shape %m [[0, 1]] : T4x6 into T24")
HALF = "%s = tensor.extract_slice %a[{}] [4] [1] : T8 to T4\n"
CALL = "func.func private @g(tensor<4xf32>{})\n" + function(HALF + "func.call @g(%s) : (T4) -> ()").replace(
    "{\n", "{{\n"
).replace("\n}", "\n}}")
ROW_MAJOR = " {bufferization.buffer_layout = affine_map<(d) -> (d)>}"
ROWS = function("%s = tensor.extract_slice %m[0, 0] [2, 6] [1, 1] : T4x6 to T2x6\nreturn %s : T2x6")
THREADS = function("""
    scf.forall (%j) in (4) {
      %p = linalg.fill ins(%x : f32) outs(%a : T8) -> T8
      %y = tensor.extract %p[%j] : T8
    }""")
FILLED = function("""
    %e = tensor.empty() : T8
    %z = linalg.fill ins(%x : f32) outs(%e : T8) -> T8
    %p = tensor.insert %x into %z[%i] : T8""")
HUGE = function(
    """
    %e = tensor.empty() : T4x100000x100000
    %s = tensor.extract_slice %e[1, 0, 0] [2, 100000, COLUMNS] [1, 1, 1] : T4x100000x100000 to T2x100000xCOLUMNS
    %r = tensor.collapse_shape %s [[0, 1, 2]] : T2x100000xCOLUMNS into TALL""".replace(
        "TALL", "tensor<ALLxf32>"
    ).replace("T2x100000xCOLUMNS", "tensor<2x100000xCOLUMNSxf32>")
)
EXPOSED = function("%s = tensor.splat %x : T8\n%u = bufferization.to_buffer %s : T8 to memref<8xf32SUFFIX>")
STORED = "ml_program.global private mutable @g(dense<0.0> : tensor<8xf32>) : tensor<8xf32>\n" + function(
    "ml_program.global_store @g = %a : T8"
)
SWAP = "affine_map<(i, j) -> (j, i)>"
SWAPPED = function(f"""
    %r = linalg.generic {{indexing_maps = [{SWAP}, {SWAP}], iterator_types = ["parallel", "parallel"]}}
        ins(%m : T4x6) outs(%m : T4x6) {{ ^bb0(%p: f32, %q: f32): linalg.yield %p : f32 }} -> T4x6""")
SPARSE = "tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>"
BESIDE_SPARSE = function(
    f"%s = tensor.empty() : {SPARSE}\n%r = linalg.add ins(%s, %a : {SPARSE}, T8) outs(%a : T8) -> T8"
)
TIED_YIELD = function("""
    %r = scf.for %j = %i to %i step %i iter_args(%t = %b) -> T4 {
      %e = tensor.empty() : T4
      %s = arith.select %c, %t, OTHER : T4
      scf.yield %t : T4
    }""")
OUTER = "  %o = tensor.splat %x : tensor<4xf32>\n  %r = scf.for"

CASES = {
    "analyzed": (TWO_WRITES, "llvm-22", B, (0, 0)),
    "copy-before-write": (TWO_WRITES, "llvm-22", f"{B} copy-before-write", (2, 2)),
    "this function is not analyzed": (TWO_WRITES, "llvm-24", f"{B} no-analysis-func-filter=g,f", (2, 2)),
    "another function is not analyzed": (TWO_WRITES, "llvm-24", f"{B} no-analysis-func-filter=g", (0, 0)),
    "func is filtered out": (TWO_WRITES, "llvm-22", f"{B} dialect-filter=tensor,bufferization", (2, 2)),
    "linalg is filtered out": (FILLED, "llvm-22", "dialect-filter=tensor,bufferization", (2, 1)),
    "linalg is let in": (FILLED, "llvm-22", "dialect-filter=tensor,linalg,bufferization", (1, 0)),
    "bufferization is filtered out": (FILLED, "llvm-22", "dialect-filter=tensor,linalg", (0, 0)),
    "a dynamic argument is collapsed": (FLATTEN, "llvm-22", B, (1, 1)),
    "an identity argument is collapsed": (FLATTEN, "llvm-22", IDENTITY, (0, 0)),
    "a dynamic unknown is collapsed": (FLATTEN, "llvm-22", "", (1, 1)),
    "an identity unknown is collapsed": (FLATTEN, "llvm-22", "unknown-type-conversion=identity-layout-map", (0, 0)),
    "an offset is passed": (CALL.format("", 4), "llvm-22", B, (0, 0)),
    "an offset is passed as identity": (CALL.format("", 4), "llvm-22", IDENTITY, (1, 1)),
    "the start is passed as identity": (CALL.format("", 0), "llvm-24", IDENTITY, (0, 0)),
    "the callee declares a layout": (CALL.format(ROW_MAJOR, 4), "llvm-22", B, (1, 1)),
    "LLVM 22 casts leading rows": (ROWS, "llvm-22", IDENTITY, (0, 0)),
    "LLVM 24 copies leading rows": (ROWS, "llvm-24", IDENTITY, (1, 1)),
    "threads get their own": (THREADS, "llvm-22", B, (1, 0)),
    "threads share in LLVM 22": (THREADS, "llvm-22", f"{B} check-parallel-regions=0", (0, 0)),
    "threads share in LLVM 24": (THREADS, "llvm-24", f"{B} may-have-parallel-regions=0", (0, 0)),
    "a huge stride": (HUGE.replace("COLUMNS", "100000").replace("ALL", "20000000000"), "llvm-22", B, (1, 0)),
    "a huge stride with a gap": (HUGE.replace("COLUMNS", "99999").replace("ALL", "19999800000"), "llvm-22", B, (2, 1)),
    "exposed as it is": (EXPOSED.replace("SUFFIX", ", strided<[1]>"), "llvm-22", B, (1, 0)),
    "exposed at another offset": (EXPOSED.replace("SUFFIX", ", strided<[1], offset: 2>"), "llvm-22", B, (2, 1)),
    "exposed by a map": (EXPOSED.replace("SUFFIX", ", affine_map<(d) -> (d * 2)>"), "llvm-22", B, (2, 1)),
    "exposed in another space": (EXPOSED.replace("SUFFIX", ", 1"), "llvm-22", B, (2, 1)),
    "a global is stored": (STORED, "llvm-22", B, (0, 1)),
    "equal permutations in LLVM 24": (SWAPPED, "llvm-24", B, (0, 0)),
    "equal permutations in LLVM 22": (SWAPPED, "llvm-22", B, (1, 0)),
    "a sparse operand": (BESIDE_SPARSE, "llvm-22", B, (2, 0)),
    "a yield tied to a new buffer": (TIED_YIELD.replace("OTHER", "%e"), "llvm-22", B, (1, 0)),
    "a yield tied to the outside": (
        TIED_YIELD.replace("OTHER", "%o").replace("  %r = scf.for", OUTER),
        "llvm-22",
        B,
        (2, 1),
    ),
}


@pytest.mark.parametrize(("text", "model", "words", "counts"), CASES.values(), ids=CASES)
def test_the_counts_are_the_compilers(text, model, words, counts):
    options = Options(model=model, engine="clingo", one_shot_bufferize=words)
    assert predicted_outcomes([text], options)[0].counts == counts
    if compiler(model):
        wrong, real = disagreements([text], options)
        assert (wrong, real[0].counts) == ({}, counts)


def test_an_unranked_operand_is_always_in_place(solve):
    code = "func.func private @g(tensor<*xf32>)\n" + function("""
        %u = tensor.cast %a : T8 to tensor<*xf32>
        func.call @g(%u) : (tensor<*xf32>) -> ()
        return %a : T8""")
    assert solve(code, "forced") == {"func.call(%u)"}


def test_a_filtered_operation_keeps_its_row_in_the_tables_but_counts_as_unknown(solve):
    found = solve(FILLED, "unknown_use", "unknown_op", "bufferizable", one_shot_bufferize="dialect-filter=tensor")
    assert found[:2] == ({("linalg.fill(%e)", "linalg.fill")}, set())
    assert "linalg.fill" in found[2]
