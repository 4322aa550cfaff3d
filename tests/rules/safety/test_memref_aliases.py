"""Which memrefs may share memory."""

from itertools import combinations

import pytest

M = "memref<4xi32>"


def origins(solve, mlir):
    found = {}
    for value, origin in solve(mlir.replace("!m", M), "memref_origin"):
        found.setdefault(value, set()).add(origin)
    return found


def overlapping(solve, mlir, names, **options):
    """The pairs of these values that may alias."""
    origin, lies, reaches = solve(mlir.replace("!m", M), "memref_origin", "lies_in", "may_reach", **options)

    def areas(name, relation):
        return {area for source, area in relation if (name, source) in origin}

    pairs = combinations(names.split(), 2)
    return {f"{a} {b}" for a, b in pairs if areas(a, lies) & areas(b, reaches) or areas(b, lies) & areas(a, reaches)}


def test_views_selects_and_globals(solve):
    mlir = """
    func.func @f(%c: i1, %bytes: memref<64xi8>, %at: index) {
      %a = memref.alloc() : !m
      %b = memref.alloca() : !m
      %cast = memref.cast %a : !m to memref<?xi32>
      %part = memref.subview %cast[1] [2] [1] : memref<?xi32> to memref<2xi32, strided<[1], offset: 1>>
      %grid = memref.reinterpret_cast %b to offset: [0], sizes: [2, 2], strides: [2, 1] : !m to memref<2x2xi32>
      %view = memref.view %bytes[%at][] : memref<64xi8> to !m
      %pick = arith.select %c, %a, %view : !m
      %g = memref.get_global @g : !m
      %again = memref.get_global @g : !m
      %h = memref.get_global @h : !m
      return
    }"""
    assert origins(solve, mlir) == {
        **{name: {name} for name in ("%bytes", "%a", "%b", "%g", "%h")},
        **{"%cast": {"%a"}, "%part": {"%a"}, "%grid": {"%b"}, "%view": {"%bytes"}},
        **{"%pick": {"%a", "%bytes"}, "%again": {"%g"}},
    }


def test_regions_and_branches(solve):
    mlir = """
    func.func @f(%c: i1, %n: index, %a: !m, %b: !m, %d: !m) {
      %if = scf.if %c -> !m { scf.yield %a : !m } else { scf.yield %b : !m }
      %r:3 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b, %z = %d) -> (!m, !m, !m) {
        scf.yield %y, %x, %z : !m, !m, !m
      }
      %s = affine.for %j = 0 to %n iter_args(%w = %a) -> !m { affine.yield %d : !m }
      %t = scf.while (%before = %b) : (!m) -> !m {
        scf.condition(%c) %before : !m
      } do {
      ^bb0(%after: !m):
        scf.yield %d : !m
      }
      cf.cond_br %c, ^join(%a : !m), ^join(%d : !m)
    ^join(%met: !m):
      return
    }"""
    assert origins(solve, mlir) == {
        **{name: {name} for name in ("%a", "%b", "%d")},
        **{name: {"%a", "%b"} for name in ("%if", "%x", "%y", "%r#0", "%r#1")},
        **{name: {"%d"} for name in ("%z", "%r#2")},
        **{name: {"%a", "%d"} for name in ("%s", "%w", "%met")},
        **{name: {"%b", "%d"} for name in ("%t", "%before", "%after")},
    }


def test_unknown_producers_alias_anything(solve):
    mlir = """
    func.func private @outside() -> !m
    func.func @f(%table: memref<1x!m>, %c: i1, %exact: !m {llvm.noalias}) {
      %a = memref.alloc() : !m
      %b = memref.alloc() : !m
      %loaded = affine.load %table[0] : memref<1x!m>
      %made = "other.make"() : () -> !m
      %given = call @outside() : () -> !m
      cf.cond_br %c, ^odd, ^end(%a : !m)
    ^odd:
      "other.jump"(%b)[^end] : (!m) -> ()
    ^end(%met: !m):
      return
    }"""
    assert solve(mlir.replace("!m", M), "unknown_memref") == {"%loaded", "%made", "%given", "%met"}
    assert overlapping(solve, mlir, "%a %b %exact %made") == {"%a %made", "%b %made", "%exact %made"}


def test_results_of_calls(solve):
    mlir = """
    func.func @make(%first: !m, %second: !m) -> (!m, !m, !m, !m, !m) {
      %new = memref.alloc() : !m
      %other = memref.alloc() : !m
      %g = memref.get_global @g : !m
      return %second, %new, %new, %other, %g : !m, !m, !m, !m, !m
    }
    func.func @f() {
      %a = memref.alloc() : !m
      %b = memref.alloc() : !m
      %here = memref.get_global @g : !m
      %r:5 = call @make(%a, %b) : (!m, !m) -> (!m, !m, !m, !m, !m)
      %s:5 = call @make(%b, %a) : (!m, !m) -> (!m, !m, !m, !m, !m)
      return
    }"""
    found = overlapping(solve, mlir, "%a %b %here %r#0 %r#1 %r#2 %r#3 %r#4 %s#1")
    assert found == {"%b %r#0", "%r#1 %r#2", "%here %r#4"}


def called(calls, visibility="private", extra=""):
    made = "\n".join(f"call @f({operands}) : (!m, !m) -> ()" for operands in calls)
    return f"""
    func.func {visibility} @f(%x: !m, %y: !m) {{
      %own = memref.alloc() : !m
      %g = memref.get_global @g : !m
      return
    }}
    func.func @main(%in: !m, %out: !m) {{
      %a = memref.alloc() : !m
      %b = memref.alloc() : !m
      %same = memref.get_global @g : !m
      %made = "other.make"() : () -> !m
      {made}
      {extra}
      return
    }}"""


ANY = {"%x %y", "%x %g", "%y %g"}


@pytest.mark.parametrize(
    ("mlir", "expected"),
    [
        (called(["%a, %b", "%b, %a"], extra='// @f\n"other.op"() {text = "@f"} : () -> ()'), set()),
        (called(["%a, %b", "%a, %a"]), {"%x %y"}),
        (called(["%a, %same"]), {"%y %g"}),
        (called(["%in, %a", "%a, %in"]), {"%x %g", "%y %g"}),
        (called(["%in, %out"]), ANY),
        (called(["%a, %made"]), {"%x %y", "%y %g"}),
        (called(["%a, %b"], visibility=""), ANY),
        (called([]), ANY),
        (called(["%a, %b"], extra="%pointer = func.constant @f : (!m, !m) -> ()"), ANY),
        (called(["%a, %b"], extra="other.launch with @f"), ANY),
    ],
    ids=[
        "swapped",
        "twice",
        "global",
        "outer-and-own",
        "two-outer",
        "unknown",
        "public",
        "uncalled",
        "address-taken",
        "named",
    ],
)
def test_arguments_are_distinct_only_if_every_caller_is_known_and_proves_it(solve, mlir, expected):
    assert overlapping(solve, mlir, "%x %y %own %g") == expected


def test_overlap_passes_down_a_recursion(solve):
    mlir = """
    func.func private @f(%x: !m, %y: !m, %z: !m, %w: !m) {
      call @f(%y, %z, %x, %w) : (!m, !m, !m, !m) -> ()
      return
    }
    func.func @main() {
      %a = memref.alloc() : !m
      %b = memref.alloc() : !m
      %c = memref.alloc() : !m
      call @f(%a, %a, %b, %c) : (!m, !m, !m, !m) -> ()
      return
    }"""
    assert overlapping(solve, mlir, "%x %y %z %w") == {"%x %y", "%x %z", "%y %z"}


def test_the_flag_separates_arguments_from_each_other_and_noalias_also_from_globals(solve):
    mlir = "func.func @f(%x: !m, %y: !m, %z: !m {llvm.noalias}) { %g = memref.get_global @g : !m\n return }"
    assert overlapping(solve, mlir, "%x %y %z %g") == ANY
    assert overlapping(solve, mlir, "%x %y %z %g", distinct_arguments=True) == {"%x %g", "%y %g"}


def test_layouts_that_name_each_address_once(solve):
    mlir = """
    func.func @f(%plain: memref<?x4xi32>, %spaced: memref<4xi32, 1>,
        %rows: memref<?x4xi32, strided<[8, 1], offset: ?>>,
        %repeated: memref<4xi32, strided<[0]>>, %sliding: memref<4x4xi32, strided<[1, 1]>>,
        %open: memref<4xi32, strided<[?]>>, %long: memref<4x?xi32, strided<[8, 1]>>, %unranked: memref<*xi32>,
        %mapped: memref<4xi32, affine_map<(d) -> (d floordiv 2)>>) { return }"""
    assert solve(mlir, "one_to_one_layout") == {"%plain", "%spaced", "%rows"}
