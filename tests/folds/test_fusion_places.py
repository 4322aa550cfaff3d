"""`producer-fusion` outside an inner loop, through a reshape, with an index that runs backwards, and yielding tiles."""

import pytest

import whycopy
from tests.support.execution import needs_llvm
from tests.support.folding import assert_same_in_generic_form
from tests.support.stateful import M, T, binary, function, outcome, refusals

FOLD = "producer-fusion"
SQUARE = binary("%p", "mul", "%m", "%m", type="$M")
FILL = "%p_e = tensor.empty() : $M\n%p = linalg.fill ins(%x : i32) outs(%p_e : $M) -> $M\n"


def row(result, source, at="%i"):
    return f"{result} = tensor.extract_slice {source}[{at}, 0] [1, 4] [1, 1] : $M to $T\n"


def into_rows(before, tile, after="", returned="%t, %u, %r", end="%c4", parallel=False):
    """Adds `%u` to each `%tile`, and stacks the sums."""
    insertion = "insert_slice %sum into %s[%i, 0] [1, 4] [1, 1] : $T into $M"
    head, tail = f"scf.for %i = %c0 to {end} step %c1 iter_args", f"%next = tensor.{insertion}\nscf.yield %next : $M"
    if parallel:
        head, tail = "scf.forall (%i) in (4) shared_outs", f"scf.forall.in_parallel {{\ntensor.parallel_{insertion}\n}}"
    body = f"{tile}{row('%slot', '%s')}{binary('%sum', 'add', '%tile', '%u', '%slot')}{tail}"
    return function(f"{before}%o = tensor.empty() : $M\n%r = {head}(%s = %o) -> ($M) {{\n{body}\n}}\n{after}", returned)


def reduction(before, init, tile, end="%c4"):
    """Adds `%tile` to each row, `%n` times over."""
    return function(
        f"""{before}%r = scf.for %i = %c0 to {end} step %c1 iter_args(%s = {init}) -> ($M) {{
          %rows = scf.for %k = %c0 to %n step %c1 iter_args(%a = %s) -> ($M) {{
            {tile}{row("%slot", "%a")}{binary("%sum", "add", "%slot", "%tile", "%slot")}
            %next = tensor.insert_slice %sum into %a[%i, 0] [1, 4] [1, 1] : $T into $M
            scf.yield %next : $M
          }}
          scf.yield %rows : $M
        }}""",
        "%t, %u, %r",
    )


def indexed(index):
    maps = f"affine_map<(i, j) -> ({index}, j)>, affine_map<(i, j) -> (i, j)>"
    return f"""%p_e = tensor.empty() : $M
    %p = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}
        ins(%m : $M) outs(%p_e : $M) {{
    ^bb0(%in: i32, %out: i32):
      %square = arith.muli %in, %in : i32
      linalg.yield %square : i32
    }} -> $M\n"""


def flattened(step):
    flat = f"{SQUARE}%flat = tensor.collapse_shape %p [[0, 1]] : $M into tensor<16xi32>\n"
    at = f"%at = affine.apply affine_map<(i) -> ({step})>(%i)\n"
    return into_rows(flat, f"{at}%tile = tensor.extract_slice %flat[%at] [4] [1] : tensor<16xi32> to $T\n")


EXPANDED = f"""%long = tensor.collapse_shape %m [[0, 1]] : $M into tensor<16xi32>
{binary("%q", "mul", "%long", "%long", type="tensor<16xi32>")}
%p = tensor.expand_shape %q [[0, 1]] output_shape [4, 4] : tensor<16xi32> into $M\n"""
COLUMN = "%tile = tensor.extract_slice %p[0, %i] [4, 1] [1, 1] : $M to $T\n"
TILE, WHOLE_AGAIN = row("%tile", "%p"), binary("%z", "sub", "%r", "%p", "%r", "$M")
PEEK = "%one = tensor.extract %a[%c3, %c3] : $M\n%tile = tensor.splat %one : $T\n"
OWN_INIT = "%z = bufferization.alloc_tensor() copy(%m) : $M\n"
FUSED = {
    "fill under a reduction": reduction(FILL, "%p", "%tile = tensor.cast %u : $T to $T\n"),
    "input of a reduction": reduction(SQUARE + OWN_INIT, "%z", TILE),
    "collapsed": flattened("4 * i"),
    "collapsed, backwards": flattened("12 - 4 * i"),
    "expanded": into_rows(EXPANDED, TILE),
    "reversed": into_rows(indexed("3 - i"), TILE),
    "needed afterwards": into_rows(SQUARE, TILE, WHOLE_AGAIN, "%t, %u, %z"),
    "needed after threads": into_rows(SQUARE, TILE, WHOLE_AGAIN, "%t, %u, %z", parallel=True),
}


@needs_llvm
@pytest.mark.parametrize("name", FUSED)
def test_the_producer_is_computed_once_and_in_the_loop(name):
    found = outcome(FUSED[name], FUSED.values(), [FOLD])
    before_loop, _, loop = found.text.partition(" scf.for")
    assert found.is_same
    assert "linalg." not in before_loop
    assert loop.count(" = linalg.") == FUSED[name].count(" = linalg.")


@needs_llvm
def test_generic_form_folds_alike():
    assert_same_in_generic_form(
        FOLD, [FUSED[name] for name in ("reversed", "needed afterwards", "needed after threads")]
    )


@pytest.mark.parametrize(
    ("why", "program"),
    [
        ("not-covered", reduction(FILL, "%p", "%tile = tensor.cast %u : $T to $T\n", end="%c3")),
        (
            "seen-outside-tile",
            reduction(FILL, "%p", PEEK),
        ),
        ("not-tileable", flattened("3 * i")),
        ("not-tileable", into_rows(EXPANDED, COLUMN)),
        ("many-users", into_rows(SQUARE, TILE, WHOLE_AGAIN, "%t, %u, %z", end="%c3")),
    ],
)
def test_each_refusal_is_named(why, program):
    assert why in refusals(FOLD, program)


def test_a_named_fusion_adds_no_buffer_to_its_own_function_to_spare_a_caller():
    threads = f"""%p = linalg.fill ins(%x : i32) outs(%m : $M) -> $M
    %r = scf.forall (%i) in (4) shared_outs(%s = %p) -> ($M) {{
      {row("%slot", "%s")}{binary("%sum", "add", "%slot", "%u", "%slot")}
      scf.forall.in_parallel {{ tensor.parallel_insert_slice %sum into %s[%i, 0] [1, 4] [1, 1] : $T into $M }}
    }}"""
    caller = f"""func.func @caller(%n: index, %c: i1, %x: i32, %t: {T}, %u: {T}) {{
      %k = arith.constant dense<1> : {M}
      %r:3 = call @f(%n, %c, %x, %t, %u, %k) : (index, i1, i32, {T}, {T}, {M}) -> ({T}, {T}, {M})
      return
    }}"""
    assert "shared_outs(%s = %m)" in whycopy.fold(function(threads, "%t, %u, %r") + caller, only=[FOLD]).text


def test_an_index_that_stops_the_fold_is_shown():
    (refusal,) = whycopy.fold(into_rows(indexed("i floordiv 2"), TILE), only=[FOLD]).refused
    assert "indexed by `d0 floordiv 2`" in refusal.labels[0].text
