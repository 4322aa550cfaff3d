"""The documented relations say what they promise, of every function."""

import pytest

import whycopy
from whycopy.datalog.rules import documented_relations

T = "tensor<8xf32>"
SIGNATURE = f"({T}, memref<8xf32>, index, i1) -> ({T}, f32)"
ENTRY = f"""
func.func @entry(%t: {T} {{my.role = "in\\22put\\09"}}, %m: memref<8xf32>, %i: index, %c: i1) -> ({T} {{my.out}}, f32)
    attributes {{my.level = 3 : i64}} {{
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %x = memref.load %m[%i] : memref<8xf32>
  %r = scf.for %k = %c0 to %c8 step %c2 iter_args(%acc = %t) -> ({T}) {{
    %s = tensor.extract_slice %acc[%k] [2] [1] : {T} to tensor<2xf32>
    %f = linalg.fill ins(%x : f32) outs(%s : tensor<2xf32>) -> tensor<2xf32>
    %next = tensor.insert_slice %f into %acc[%k] [2] [1] : tensor<2xf32> into {T}
    affine.for %j = 0 to 1000000000 {{
      scf.if %c {{
        %often = tensor.empty(%i) : tensor<?x3xi8>
      }}
    }}
    scf.yield %next : {T}
  }}
  %w = tensor.insert %x into %r[%i] : {T}
  cf.br ^again
^again:
  %old = tensor.extract %w[%i] : {T}
  cf.cond_br %c, ^again, ^end
^end:
  return %r, %old : {T}, f32
}}
"""
CALLER = f"""
func.func @caller(%u: {T}, %n: memref<8xf32>, %j: index, %d: i1) {{
  %out:2 = func.call @entry(%u, %n, %j, %d) : {SIGNATURE}
  return
}}
"""


def test_a_function_has_the_same_rows_with_and_without_a_caller(tmp_path):
    names = [name for names in documented_relations().values() for name in names]
    (tmp_path / "none.dl").write_text("")
    alone, called = (whycopy.query(tmp_path / "none.dl", mlir, relations=names) for mlir in (ENTRY, ENTRY + CALLER))

    def of_entry(rows):
        lines = ({cell.line for cell in row.values() if isinstance(cell, whycopy.Thing)} for row in rows)
        inside = set(range(2, ENTRY.count("\n") + 1))
        return [row for row, found in zip(rows, lines, strict=True) if found and found <= inside]

    assert [name for name in names if of_entry(alone[name]) != of_entry(called[name])] == []
    assert all(of_entry(alone[name]) for name in ("writes_argument", "returns_alias", "memref_origin", "live_range"))


def test_what_a_function_without_a_caller_does_to_its_arguments(solve):
    assert solve(ENTRY, "writes_argument", "returns_alias") == ({("func.func", 0)}, {("func.func", 0, 0)})


def test_names_and_attributes_come_back_as_their_text(solve):
    mlir = ENTRY.replace("@entry", 'private @"a \\22b\\22\\0A"')
    assert solve(mlir, "function_name", "function_visibility", "argument_attribute", "result_attribute") == (
        {("func.func", 'a "b"\n')},
        {("func.func", "private")},
        {("func.func", 0, "my.role", 'in"put\t')},
        {("func.func", 0, "my.out", "")},
    )
    texts, integers = solve(mlir, "attribute", "integer_attribute")
    assert (("func.func", "my.level", "3 : i64") in texts, ("func.func", "my.level", 3) in integers) == (True, True)


@pytest.mark.parametrize(
    ("relation", "rows"),
    [
        ("tensor_bytes", {("%s", 8)}),
        ("tensor_rank", {("%s", 1), ("%often", 2)}),
        ("tensor_size", {("%s", 0, 2), ("%often", 1, 3)}),
        ("element_type", {("%s", "f32"), ("%often", "i8")}),
        ("value_type", {("%s", "tensor<2xf32>"), ("%often", "tensor<?x3xi8>")}),
    ],
)
def test_types(solve, relation, rows):
    assert {row for row in solve(ENTRY, relation) if row[0] in ("%s", "%often")} == rows


def test_a_size_stops_at_the_largest_number(solve):
    assert solve("%big = tensor.empty() : tensor<65536x65536xf32>", "tensor_bytes") == {("%big", 2**31 - 1)}


def test_loops_and_how_often_an_operation_runs(solve):
    trips, runs, loops = solve(ENTRY, "trip_count", "run_count", "in_loop")
    assert trips == {("scf.for", 4), ("affine.for", 10**9)}
    asked = ("memref.load", "linalg.fill", "tensor.empty", "tensor.extract")
    assert [dict(runs).get(op) for op in asked] == [1, 4, 2**31 - 1, None]
    assert {row for row in loops if row[0] in asked} == {
        ("linalg.fill", "scf.for"),
        ("tensor.empty", "scf.for"),
        ("tensor.empty", "affine.for"),
    }


@pytest.mark.parametrize("visibility", ["public", "private"])
def test_a_call_that_passes_one_memref_twice(solve, visibility):
    mlir = f"""
        func.func {visibility} @callee(%a: memref<8xf32>, %b: memref<8xf32>) {{ return }}
        func.func @caller(%m: memref<8xf32>) {{
          func.call @callee(%m, %m) : (memref<8xf32>, memref<8xf32>) -> ()
          return
        }}"""
    assert solve(mlir, "arguments_overlap") == {("%a", "%b", "func.call"), ("%b", "%a", "func.call")}
