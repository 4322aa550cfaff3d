"""`sibling-fusion`: each condition from both sides, and the text that it writes."""

from itertools import product
from textwrap import dedent

import pytest

import whycopy
from tests.support.execution import mlir_opt, needs_llvm, outputs

M = "memref<16xi32>"
GRID = "memref<8x8xi32>"
PRELUDE = f"""
func.func private @external()
func.func private @twice(%value: i32) -> i32 {{
  %more = arith.addi %value, %value : i32
  return %more : i32
}}
func.func private @widen(%part: memref<4xi32, strided<[1], offset: 4>>, %zero: i32) {{
  %all = memref.reinterpret_cast %part to offset: [0], sizes: [16], strides: [1]
      : memref<4xi32, strided<[1], offset: 4>> to {M}
  affine.store %zero, %all[3] : {M}
  return
}}
func.func private @clear(%buffer: {M}, %zero: i32) {{
  affine.store %zero, %buffer[0] : {M}
  return
}}
"""


def pair(first="", second="", between="", ranges=("0 to 4", "0 to 4"), before="", after=""):
    """Two loops that read `%in`, over `%i` and `%j`. `%t` and `%u` are allocations."""
    return f"""{PRELUDE}
func.func @f(%in: {M}, %out: {M}, %n: index, %m: index, %z: i32, %c: i1) {{
  %t = memref.alloc() : {M}
  %u = memref.alloc() : {M}
  %grid = memref.alloc() : {GRID}
  %four = arith.constant 4 : index
  {before}
  %sum = affine.for %i = {ranges[0]} iter_args(%s = %z) -> i32 {{
    %x = affine.load %in[%i] : {M}
    {first}
    affine.yield %x : i32
  }}
  {between}
  affine.for %j = {ranges[1]} {{
    %y = affine.load %in[%j] : {M}
    {second}
  }} {after}
  return
}}"""


def store(place, type=M):
    return f"affine.store %z, {place} : {type}"


def load(place, type=M):
    return f"%loaded = affine.load {place} : {type}"


def window(offset, stride=1):
    return f"memref<4xi32, strided<[{stride}], offset: {offset}>>"


def subview(name, offset):
    return f"{name} = memref.subview %t[{offset}] [4] [1] : {M} to {window(offset)}"


ROW = f"%row = memref.subview %grid[1, 0] [1, 4] [1, 1] : {GRID} to {window(8)}"
FLAT = f"%flat = memref.reinterpret_cast %t to offset: [0], sizes: [4], strides: [0] : {M} to {window(0, 0)}"
USES_SUM = "%k = arith.addi %sum, %z : i32"
FILL = f"linalg.fill ins(%z : i32) outs(%u : {M})"
CLEAR = f"func.call @clear(%t, %z) : ({M}, i32) -> ()"
STEPPED = ("0 to 8 step 4",) * 2
VERDICTS = {
    "only reads": (pair(), ""),
    "same values, other spelling": (pair(ranges=("0 to 4 step 2", "0 to 3 step 2")), ""),
    "constant bound": (pair(ranges=("0 to 4", "0 to %four")), ""),
    "other bound": (pair(ranges=("0 to %n", "0 to %m")), "different-bounds"),
    "other start": (pair(ranges=("0 to %n", "1 to %n")), "different-bounds"),
    "other step": (pair(ranges=("0 to %n", "0 to %n step 2")), "different-steps"),
    "attributes": (pair(after="{parallel}"), "has-attributes"),
    "same element": (pair(store("%t[%i]"), load("%t[%j]")), ""),
    "reads behind": (pair(store("%t[%i + 1]"), load("%t[%j]")), ""),
    "reads ahead": (pair(store("%t[%i]"), load("%t[%j + 1]")), "reversed-dependence"),
    "overwrites ahead": (pair(load("%t[%i]"), store("%t[%j + 1]")), "reversed-dependence"),
    "one cell": (pair(store("%t[0]"), store("%t[0]")), "reversed-dependence"),
    "odd and even": (pair(store("%t[%i + %i]"), load("%t[%j * 2 + 3]")), ""),
    "out of range": (pair(store("%t[%i]"), load("%t[%j + 4]")), ""),
    "unknown distance": (pair(store("%t[%i]"), load("%t[%j + symbol(%n)]")), "reversed-dependence"),
    "loaded subscript": (
        pair(store("%t[%i]"), f"%at = arith.index_cast %y : i32 to index\n%w = memref.load %t[%at] : {M}"),
        "reversed-dependence",
    ),
    "vectors apart": (
        pair(store("%t[%i]"), f"%w = affine.vector_load %t[%j] : {M}, vector<4xi32>", ranges=STEPPED),
        "",
    ),
    "vectors overlap": (
        pair(store("%t[%i]"), f"%w = affine.vector_load %t[%j] : {M}, vector<5xi32>", ranges=STEPPED),
        "reversed-dependence",
    ),
    "vector wraps": (
        pair(store("%grid[%i, 0]", GRID), f"%w = affine.vector_load %grid[%j, 6] : {GRID}, vector<4xi32>"),
        "reversed-dependence",
    ),
    "subview apart": (pair(store("%t[%i]"), load("%v[%j]", window(4)), before=subview("%v", 4)), ""),
    "subview ahead": (pair(store("%t[%i]"), load("%v[%j]", window(1)), before=subview("%v", 1)), "reversed-dependence"),
    "other row": (pair(store("%grid[0, 3 - %i]", GRID), load("%row[%j]", window(8)), before=ROW), ""),
    "same row": (pair(store("%grid[1, 3 - %i]", GRID), load("%row[%j]", window(8)), before=ROW), "reversed-dependence"),
    "stride zero": (
        pair(store("%flat[%i]", window(0, 0)), load("%flat[%j]", window(0, 0)), before=FLAT),
        "unproven-dependence",
    ),
    "arguments": (pair(second=store("%out[%j]")), "may-alias arguments-may-alias"),
    "select": (pair(store("%t[%i]"), load("%e[%j]"), before=f"%e = arith.select %c, %t, %u : {M}"), "may-alias"),
    "unknown buffer": (pair(second=store("%e[%j]"), before=f'%e = "other.make"() : () -> {M}'), "may-alias"),
    "untyped buffer": (
        pair(second=f"memref.store %z, %e[%j] : {M}", before="%e = other.make"),
        "may-alias",
    ),
    "whole copy": (pair(load("%t[%i]"), f"memref.copy %u, %t : {M} to {M}"), "reversed-dependence"),
    "copy from": (pair(load("%t[%i]"), f"linalg.copy ins(%t : {M}) outs(%u : {M})"), ""),
    "pure call": (pair(second="%w = func.call @twice(%y) : (i32) -> i32"), ""),
    "writing call": (pair(load("%t[%i]"), CLEAR), "reversed-dependence"),
    "call past its subview": (
        pair(load("%t[%i]"), f"func.call @widen(%v, %z) : ({window(4)}, i32) -> ()", before=subview("%v", 4)),
        "reversed-dependence",
    ),
    "external call": (pair(second="func.call @external() : () -> ()"), "unknown-effects may-alias"),
    "one prints": (pair("vector.print %x : i32"), ""),
    "both print": (pair("vector.print %x : i32", "vector.print %y : i32"), "both-print"),
    "result inside": (pair(second="%w = arith.addi %y, %sum : i32"), "needs-result"),
    "result between": (pair(between=USES_SUM), ""),
    "result through": (pair(second="%w = arith.addi %y, %k : i32", between=USES_SUM), "needs-result"),
    "result through memory": (
        pair(second=load("%t[0]"), between=f"affine.store %sum, %t[0] : {M}"),
        "effect-between",
    ),
    "store between": (pair(between=store("%in[2]")), "effect-between"),
    "store deep between": (
        pair(between=f"scf.if %c {{ scf.if %c {{ {store('%in[2]')} }} }}"),
        "effect-between",
    ),
    "unrelated store": (pair(between=store("%t[2]")), ""),
    "first sinks": (pair(second=store("%u[%j]"), between=f"{USES_SUM}\n{FILL}"), ""),
    "print stays below": (pair(second=store("%u[%j]"), between=f"vector.print %sum : i32\n{FILL}"), ""),
    "neither moves": (pair(second=store("%u[%j]"), between=FILL.replace("%z", "%sum")), "effect-between"),
    "freed between": (pair(load("%t[%i]"), between=f"memref.dealloc %t : {M}"), ""),
    "assertion between": (pair(between='cf.assert %c, "in bounds"'), "unknown-effects effect-between"),
    "unknown between": (pair(between='"other.op"() : () -> ()'), "unknown-effects"),
    "loop between": (pair(between=f"affine.for %k = 0 to 9 {{ {load('%in[%k]')} }}"), "different-bounds"),
    "inside unknown": (pair(before='"other.run"() ({', after="}) : () -> ()"), "inside-unknown-op"),
}


def test_verdicts(solve):
    # One run for all, since starting an engine costs more than the rules do.
    parts = [mlir for mlir, _ in VERDICTS.values()]
    names = [name for name, (mlir, _) in VERDICTS.items() for _ in range(mlir.count("\n") + 2)]
    legal, refused = solve("// first line\n" + "\n// -----\n".join(parts), "legal", "refused")

    def case(site):
        return names[int(site.partition("@")[2].partition(":")[0]) - 2]

    reasons = {(case(site), why) for fold, site, why, _ in refused if fold == "sibling-fusion"}
    assert reasons == {(name, why) for name, (_, whys) in VERDICTS.items() for why in whys.split()}
    # The loop between has another range, but the loops around it fuse.
    fused = {case(site) for fold, site in legal if fold == "sibling-fusion"}
    assert fused == {name for name, (_, why) in VERDICTS.items() if not why} | {"loop between"}


def fold(text, **options):
    return whycopy.fold(text, only=["sibling-fusion"], options=whycopy.Options(**options))


@needs_llvm
def test_every_legal_pair_gives_valid_text():
    legal = [mlir for mlir, why in VERDICTS.values() if not why]
    folded = fold("\n// -----\n".join(legal)).text
    assert mlir_opt(folded, "--split-input-file").count("affine.for") == len(legal)


def test_loops_that_share_no_read_are_no_candidates():
    result = fold(pair().replace("%in[%j]", "%t[%j]"))
    assert (result.applied, result.refused) == ([], [])


def test_the_flag_lets_arguments_through():
    mlir = pair(second=store("%out[%j]"))
    assert [fold(mlir, distinct_arguments=flag).changed for flag in (False, True)] == [False, True]


SUM_AND_COPY = """
func.func @f(%from: memref<4xi32>, %to: memref<4xi32>, %zero: i32) -> i32 {
  %sum = affine.for %i = 0 to 4 iter_args(%s = %zero) -> i32 {
    %e = affine.load %from[%i] : memref<4xi32>
    %next = arith.addi %s, %e : i32
    affine.yield %next : i32
  }
  affine.for %i = 0 to 4 {
    %e = affine.load %from[%i] : memref<4xi32>
    affine.store %e, %to[%i] : memref<4xi32>
  }
  return %sum : i32
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %values = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %bytes = memref.alloc() : memref<20xi8>
  %low = memref.view %bytes[%c0][] : memref<20xi8> to memref<4xi32>
  %high = memref.view %bytes[%c4][] : memref<20xi8> to memref<4xi32>
  vector.store %values, %low[%c0] : memref<4xi32>, vector<4xi32>
  %sum = func.call @f(%low, %high, %zero) : (memref<4xi32>, memref<4xi32>, i32) -> i32
  vector.print %sum : i32
  return
}"""


@needs_llvm
def test_arguments_of_one_plain_type_can_overlap_at_an_offset():
    assert not fold(SUM_AND_COPY).changed
    assert outputs([SUM_AND_COPY, fold(SUM_AND_COPY, distinct_arguments=True).text]) == ["10", "4"]


def test_a_refusal_names_the_call_that_passes_an_overlap():
    (refusal,) = fold(SUM_AND_COPY.replace("func.func @f", "func.func private @f")).refused
    lines = {(label.text.partition(":")[0], label.span.line) for label in refusal.labels}
    assert lines == {("may-alias", 4), ("may-alias", 10), ("passed-overlapping", 23)}


BEFORE = """\
    !v = i32
    func.func @f(%m: memref<4x4xi32>, %z: !v) -> (!v, !v) {
    \t// first
    \taffine.for %i = 0 to 4 {
    \t\t%r = affine.load %m[%i, 0] : memref<4x4xi32>
    \t\t%one = affine.load %m[%i, 1] : memref<4x4xi32>
    \t}

    \t// the start
    \t%one = arith.constant 1 : !v // stays with it
    \t%other = arith.constant 2 : !v

    \t// second
    \t%r:2 = affine.for %j = 0 to 4 // header
    \t    iter_args(%i = %one, %b = %z) -> (!v, !v) {
    \t\t// diagonal
    \t\t%e = affine.load %m[%j, %j] : memref<4x4xi32> // twice
    \t\taffine.yield %e, %i : !v, !v // yield
    \t} // end

    \treturn %r#0, %r#1 : !v, !v
    }
    """
AFTER = """\
    !v = i32
    func.func @f(%m: memref<4x4xi32>, %z: !v) -> (!v, !v) {
    \t// the start
    \t%one = arith.constant 1 : !v // stays with it
    \t// first
    \t%r:2 = affine.for %i = 0 to 4 iter_args(%i_0 = %one, %b = %z) -> (!v, !v) {
    \t\t%r_0 = affine.load %m[%i, 0] : memref<4x4xi32>
    \t\t%one_0 = affine.load %m[%i, 1] : memref<4x4xi32>
    \t\t// second
    \t\t// header
    \t\t// diagonal
    \t\t%e = affine.load %m[%i, %i] : memref<4x4xi32> // twice
    \t\t// yield
    \t\t// end
    \t\taffine.yield %e, %i_0 : !v, !v
    \t}

    \t%other = arith.constant 2 : !v

    \treturn %r#0, %r#1 : !v, !v
    }
    """


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_keeps_comments_aliases_indentation_and_line_ends(newline):
    assert fold(dedent(BEFORE).replace("\n", newline)).text == dedent(AFTER).replace("\n", newline)


def test_a_nest_is_fused_as_deep_as_its_dependences_allow():
    def nests(subscripts):
        first = f"affine.for %k = 0 to 4 {{ {load('%in[%k]')} {store('%grid[%i, %k]', GRID)} }}"
        second = f"affine.for %l = 0 to 4 {{ %w = affine.load %in[%l] : {M} {load(f'%grid[{subscripts}]', GRID)} }}"
        return fold(pair(first, second)).text.count("affine.for")

    assert [nests("%j, %l"), nests("%j, 3 - %l"), nests("%l, %j")] == [2, 3, 4]


def carrying(*counts):
    """A function with a loop for each count, which has so many iter_args. All use the same names inside."""
    lines, results = [], []
    for number, count in enumerate(counts):
        carried, types = [f"%a{index}" for index in range(count)], ", ".join(["i32"] * count)
        header, closing = "affine.for %i = 0 to %n", ""
        if count:
            header = f"%r{number}:{count} = {header} iter_args({' = %z, '.join(carried)} = %z) -> ({types})"
            closing = f"affine.yield {', '.join(['%e', *carried[:-1]])} : {types}"
        lines += [f"%at{number} = arith.constant {number} : index", f"{header} {{"]
        lines += [f"%e = affine.load %m[%i + %at{number}] : {M}", closing, "}"]
        results += [f"%r{number}#{index}" for index in range(count)]
    lines += [f"vector.print {result} : i32" for result in results]
    name = "_".join(map(str, counts))
    return "\n".join([f"func.func @f{name}(%m: {M}, %n: index, %z: i32) {{", *lines, "return", "}"])


@needs_llvm
@pytest.mark.parametrize(
    "respell",
    [
        lambda text: mlir_opt(text, "--mlir-print-op-generic"),
        lambda text: mlir_opt(text, "--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"),
        lambda text: mlir_opt(text, "--mlir-print-debuginfo", "--mlir-print-local-scope"),
        lambda text: " ".join(text.split()),
    ],
    ids=["generic", "generic with locations", "numbered with locations", "one line"],
)
def test_every_spelling_folds_to_the_same_program(respell):
    whole = "\n".join([*(carrying(*counts) for counts in product(range(3), repeat=2)), carrying(1, 0, 2, 1, 1)])
    expected = fold(whole)
    assert expected.text.count("affine.for") == 10
    assert mlir_opt(fold(respell(whole)).text) == mlir_opt(expected.text)


@needs_llvm
def test_results_without_names_and_mixed_forms():
    mlir = """
    func.func @f(%m: memref<4xi32>, %z: i32) -> i32 {
      affine.for %i = 0 to 4 iter_args(%a = %z) -> i32 {
        %e = affine.load %m[%i] : memref<4xi32>
        affine.yield %e : i32
      }
      %r = "affine.for"(%z) <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (4)>,
          step = 1 : index, operandSegmentSizes = array<i32: 0, 0, 1>}> ({
      ^bb0(%i: index, %a: i32):
        %e = affine.load %m[%i] : memref<4xi32>
        "affine.yield"(%a) : (i32) -> ()
      }) : (i32) -> i32
      return %r : i32
    }"""
    printed = mlir_opt(fold(mlir).text)
    assert (printed.count("affine.for"), printed.count("return %0#1")) == (1, 1)
