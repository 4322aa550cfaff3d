"""Dynamic sizes: as formulas, from loop bounds, and from `--assume-size`."""

import itertools
import json

import pytest

import whycopy
from tests.support.corpus import write_files
from tests.support.reading import invoke
from tests.support.snippets import function
from whycopy import Options

APPEND = """
func.func @step(%past: tensor<1x6x?x64xf32>, %new: tensor<1x6x1x64xf32>) -> tensor<1x6x?x64xf32> {
  %all = tensor.concat dim(2) %past, %new : (tensor<1x6x?x64xf32>, tensor<1x6x1x64xf32>) -> tensor<1x6x?x64xf32>
  return %all : tensor<1x6x?x64xf32>
}
"""
TIMES = "\N{MULTIPLICATION SIGN}"


def footprint(text, *assumptions):
    (found,) = whycopy.analyze(text, Options(assume_size=assumptions)).functions
    return found


def constants(*numbers):
    return "".join(f"%c{number} = arith.constant {number} : index\n" for number in sorted(set(numbers)))


def test_a_dynamic_size_is_a_formula():
    report = whycopy.analyze(APPEND)
    (finding,) = (each for each in report.findings if each.cost)
    formula = f"1,536 B {TIMES} (dim(%past, 2) + 1)"
    assert (finding.cost.bytes, finding.cost.formula, finding.cost.part_formula) == (None, formula, formula)
    assert formula in finding.message and "tensor.insert_slice" in finding.help
    assert (finding.cost.copied_bytes, report.functions[0].copied_bytes, report.functions[0].exact) == (
        1536,
        1536,
        False,
    )
    assert f"2 copies (1.5 KiB + 1,536 B {TIMES} dim(%past, 2)), 1 allocation ({formula})" in str(
        whycopy.explain(APPEND)
    )


@pytest.mark.parametrize(
    ("assumptions", "rows"),
    [(["9"], 10), (["dim(%past,2) = 9"], 10), (["%past=9"], 10), (["5", "dim(%past, 2)=9"], 10), (["%other=9"], 0)],
)
def test_an_assumed_size_counts_in_the_totals(assumptions, rows):
    found = footprint(APPEND, *assumptions)
    assert (found.copied_bytes, found.peak_bytes, found.exact) == (1536 * max(rows, 1), 1536 * rows, bool(rows))


@pytest.mark.parametrize(
    ("body", "formula", "at_7"),
    [
        ("%n = arith.muli %i, %i : index\n%t = tensor.splat %x[%n] : T?", f"4 B {TIMES} %i {TIMES} %i", 196),
        ("%n = arith.minsi %i, %c3 : index\n%t = tensor.splat %x[%n] : T2x?", f"8 B {TIMES} %n", 24),
        (
            "%n = affine.apply affine_map<(d) -> (d ceildiv 2)>(%i)\n%t = tensor.splat %x[%n] : T?",
            f"4 B {TIMES} dim(%t, 0)",
            16,
        ),
        (
            "%p = arith.cmpi sgt, %i, %c3 : index\n%n = arith.select %p, %c3, %i : index\n"
            "%t = tensor.splat %x[%n] : T?",
            f"4 B {TIMES} %n",
            12,
        ),
        (
            "%e = tensor.empty(%i, %i) : T?x?\n%f = tensor.collapse_shape %e [[0, 1]] : T?x? into T?\n"
            "%n = tensor.dim %f, %c0 : T?\n%t = tensor.splat %x[%n] : T?",
            f"4 B {TIMES} %i {TIMES} %i",
            196,
        ),
    ],
)
def test_sizes_that_are_computed_follow_an_assumed_one(body, formula, at_7):
    text = function(constants(0, 3) + body)
    assert footprint(text).buffers[-1].formula == formula
    assert footprint(text, "7").buffers[-1].bytes == at_7


def tiles(rows, tile, columns, inner):
    return function(f"""
{constants(0, 1, rows, tile, columns, inner)}
scf.for %r = %c0 to %c{rows} step %c{tile} {{
  %height = affine.min affine_map<(d) -> ({rows} - d, {tile})>(%r)
  scf.for %k = %c0 to %height step %c{inner} {{
    %part = affine.min affine_map<(d, e) -> (e - d, {inner})>(%k, %height)
    scf.for %j = %c0 to %c{columns} step %c{tile} {{
      %width = affine.min affine_map<(d) -> ({columns} - d, {tile})>(%j)
      %t = tensor.splat %x[%part, %width] : T?x?
    }}
  }}
}}""")


@pytest.mark.parametrize(
    ("rows", "tile", "columns", "inner"),
    [*itertools.product([5, 100], [8], [16, 61], [3]), (10**9 + 1, 32, 10**6 + 3, 5)],
)
def test_tiles_add_up_to_the_whole(rows, tile, columns, inner):
    found = footprint(tiles(rows, tile, columns, inner))
    assert (found.allocated_bytes, found.peak_bytes, found.exact) == (4 * rows * columns, 4 * inner * tile, True)


def test_a_size_that_differs_on_every_trip():
    def triangle(trips):
        return footprint(function(f"scf.forall (%j) in ({trips}) {{\n%t = tensor.splat %x[%j] : T?\n}}"))

    assert (triangle(100).allocated_bytes, triangle(100).peak_bytes) == (4 * 4950, 4 * 99)
    assert (triangle(10**9).exact, triangle(10**9).buffers[0].formula) == (False, f"4 B {TIMES} %j")


def test_an_assumed_size_gives_a_loop_its_trips():
    text = function("scf.forall (%j) in (%i) {\n%t = tensor.splat %x : T4\n}")
    assert (footprint(text, "%i=5").allocated_bytes, footprint(text, "%i=5").exact) == (80, True)


def test_a_static_pad_of_a_dynamic_tile_counts_both():
    text = function(f"""
{constants(0, 3, 8)}
scf.for %j = %c0 to %c8 step %c3 {{
  %n = affine.min affine_map<(d) -> (8 - d, 3)>(%j)
  %rest = affine.apply affine_map<(d) -> (3 - d)>(%n)
  %s = tensor.extract_slice %a[%j] [%n] [1] : T8 to T?
  %p = tensor.pad %s low[0] high[%rest] {{
  ^bb0(%k: index):
    tensor.yield %x : f32
  }} : T? to T3
}}""")
    (cost,) = (each.cost for each in whycopy.analyze(text).findings if each.cost)
    assert (cost.allocated_bytes, cost.copied_bytes) == (36, 32) == (footprint(text).allocated_bytes, 32)


def test_a_long_chain_of_sizes_needs_no_recursion():
    chain = "".join(f"%n{k + 1} = arith.maxsi %n{k}, %c0 : index\n" for k in range(3000))
    text = function(f"{constants(0)}%n0 = arith.addi %i, %i : index\n{chain}%t = tensor.splat %x[%n3000] : T?")
    assert footprint(text, "2").allocated_bytes == 16


def test_the_option(here):
    write_files(here, {"a.mlir": APPEND})
    (file,) = json.loads(invoke("analyze", "a.mlir", "--format", "json", "--assume-size", "3").stdout)["files"]
    assert file["functions"][0]["peak_bytes"] == 4 * 1536
    misspelt = invoke("analyze", "a.mlir", "--assume-size", "dim(%pas, 2)=3", "--assume-size", "%past=4")
    assert misspelt.stderr == "warning: --assume-size names `%pas`, which no input has\n"
    assert misspelt.stdout.endswith("assuming sizes: dim(%pas, 2)=3, %past=4\n")
    wrong = invoke("analyze", "a.mlir", "--assume-size", "past=-1")
    assert wrong.exit_code == 2 and "`past=-1` is no size to assume" in wrong.stderr
