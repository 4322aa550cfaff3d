"""The checks in fixtures/queries, each with a program that it flags and one that it does not."""

from tests.support.reading import FIXTURES

UPDATE = """
func.func @update(%t: tensor<SIZExf32>, %x: f32, %i: index) -> (tensor<SIZExf32>, f32) {
  %new = tensor.insert %x into %t[%i] : tensor<SIZExf32>
  %old = tensor.extract %t[%i] : tensor<SIZExf32>
  return %new, %old : tensor<SIZExf32>, f32
}"""


def found(solve, check, mlir):
    rows = solve(mlir, "user_finding", rules=[FIXTURES / f"queries/{check}.dl"])
    assert {code for code, *_ in rows} <= {check}
    return {(subject, message) for _, _, subject, message in rows}


def test_allocation_in_loop(solve):
    mlir = """
        func.func @f(%x: f32, %i: index) {
          %once = tensor.splat %x : tensor<4xf32>
          affine.for %k = 0 to 8 {
            %often = tensor.from_elements %x : tensor<1xf32>
          }
          return
        }"""
    assert found(solve, "allocation-in-loop", mlir) == {
        ("tensor.from_elements", "a buffer for `%often` is allocated on every trip")
    }


def test_large_copy(solve):
    assert found(solve, "large-copy", UPDATE.replace("SIZE", "257")) == {
        ("tensor.insert(%t)", "`%t` is copied: 1028 bytes")
    }
    assert found(solve, "large-copy", UPDATE.replace("SIZE", "256")) == set()


def test_overwritten_input(solve):
    mlir = """
        func.func @main(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
          %new = tensor.insert %x into %t[%i] : tensor<4xf32>
          return %new : tensor<4xf32>
        }"""
    assert found(solve, "overwritten-input", mlir) == {("%t", "@main overwrites its input `%t`")}
    assert found(solve, "overwritten-input", mlir.replace("@main", "private @main")) == set()
    assert found(solve, "overwritten-input", mlir.replace(", %x:", " {bufferization.writable = true}, %x:")) == set()


def test_peak_over_budget(solve):
    assert found(solve, "peak-over-budget", UPDATE.replace("SIZE", "65537")) == {
        ("func.func", "@update needs 262148 bytes at once")
    }
    assert found(solve, "peak-over-budget", UPDATE.replace("SIZE", "65536")) == set()


def test_dynamic_allocation(solve):
    assert found(solve, "dynamic-allocation", UPDATE.replace("SIZE", "?")) == {
        ("tensor.insert(%t)", "this allocates a buffer for a tensor<?xf32>")
    }
    assert found(solve, "dynamic-allocation", UPDATE.replace("SIZE", "4")) == set()


def test_buffer_across_call(solve):
    mlir = """
        func.func private @work()
        func.func @f(%x: f32, %i: index) -> f32 {
          %t = tensor.splat %x : tensor<4xf32>
          BEFORE
          %v = tensor.extract %t[%i] : tensor<4xf32>
          AFTER
          return %v : f32
        }"""
    call = "func.call @work() : () -> ()"
    across, behind = (mlir.replace("BEFORE", one).replace("AFTER", other) for one, other in ((call, ""), ("", call)))
    assert found(solve, "buffer-across-call", across) == {("func.call", "`%t` stays allocated during this call")}
    assert found(solve, "buffer-across-call", behind) == set()
