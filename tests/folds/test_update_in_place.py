import pytest

from tests.support.execution import needs_llvm
from tests.support.stateful import binary, function, outcome, refusals

FOLD, EMPTY = "update-in-place", "%e = tensor.empty() : $M\n"
CHANGE = "%new = tensor.insert %x into %row[%n] : $T\n"


def clamped(name):
    return f"{name}_low = arith.maxsi %i, %c0 : index\n{name} = arith.minsi {name}_low, %c3 : index\n"


def stacked(cut="%i", put="%i", before="", change=CHANGE, end="%c4", init="%e", source="%m", donated=()):
    return function(
        f"""{EMPTY}%r = scf.for %i = %c0 to {end} step %c1 iter_args(%s = {init}) -> ($M) {{
          {before}%row = tensor.extract_slice {source}[{cut}, 0] [1, 4] [1, 1] : $M to $T
          {change}%next = tensor.insert_slice %new into %s[{put}, 0] [1, 4] [1, 1] : $T into $M
          scf.yield %next : $M
        }}""",
        "%t, %u, %r",
        donated,
    )


BACKWARDS, CLAMPS = "%back = arith.subi %c3, %i : index\n", clamped("%p") + clamped("%q")
PARALLEL = f"""{EMPTY}%r = scf.forall (%i) in (4) shared_outs(%s = %e) -> ($M) {{
  %row = tensor.extract_slice %m[%i, 0] [1, 4] [1, 1] : $M to $T
  {CHANGE}scf.forall.in_parallel {{
    tensor.parallel_insert_slice %new into %s[%i, 0] [1, 4] [1, 1] : $T into $M
  }}
}}"""
IN_PLACE = {
    "stacked": stacked(),
    "clamped": stacked("%p", "%q", CLAMPS),
    "backwards": stacked("%back", "%back", BACKWARDS),
    "slices its init": stacked(init="%m", end="%n"),
    "one trip": stacked("0", "%i", end="%c1", init="%m"),
    "other names for one offset": stacked("%p", "%q", CLAMPS, init="%m", source="%s"),
    "threads": function(PARALLEL, "%t, %u, %r"),
    "donated": stacked(change=binary("%new", "add", "%row", "%u"), donated=[("%m", 2)]),
}


@needs_llvm
@pytest.mark.parametrize("name", IN_PLACE)
def test_the_tile_is_updated_where_it_lies(name):
    found = outcome(IN_PLACE[name], IN_PLACE.values(), [FOLD, "reuse-destination"])
    assert (found.is_same, found.copies, found.allocations) == (True, 0, 0)


FILLED = "%e = tensor.splat %x : $M\n"


@pytest.mark.parametrize(
    ("why", "program"),
    [
        ("other-tile", stacked("%back", "%i", BACKWARDS)),
        ("other-tile", stacked("%n", "%n", init="%m")),
        (
            "not-covered",
            stacked(end="%n").replace(EMPTY.replace("$M", "tensor<4x4xi32>"), FILLED.replace("$M", "tensor<4x4xi32>")),
        ),
    ],
)
def test_each_refusal_is_named(why, program):
    assert refusals(FOLD, program) == {why, "keeps-old-elements"}
