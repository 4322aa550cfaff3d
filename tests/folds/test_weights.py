import pytest

from tests.support.printed import refusals
from whycopy.folds.weights import COSTLIER, ERROR, MISCOMPILED, NO_CHEAPER, Weight

OLD = Weight(failures=1, copies=2, copied_bytes=64, peak_bytes=64, allocations=2)


@pytest.mark.parametrize(
    ("changed", "objection"),
    [
        ({}, NO_CHEAPER),
        ({"failures": 0, "copies": 9}, ""),
        ({"failures": 0, "miscompiles": 2}, ERROR),
        ({"lossy_writes": 1, "copies": 0}, ERROR),
        ({"failures": 2, "copies": 0}, ERROR),
        ({"copies": 1, "peak_bytes": 99}, ""),
        ({"copies": 1, "copied_bytes": 65}, COSTLIER),
        ({"copies": 3, "copied_bytes": 1}, COSTLIER),
        ({"peak_bytes": 63, "allocations": 9}, ""),
        ({"peak_bytes": 65, "allocations": 1}, COSTLIER),
        ({"allocations": 1}, ""),
        ({"allocations": 3}, COSTLIER),
    ],
)
def test_the_first_tier_that_differs_decides_and_nothing_in_it_may_rise(changed, objection):
    assert OLD.objection_to(OLD._replace(**changed)) == objection


def test_a_miscompiled_function_changes_only_to_end_a_miscompile():
    miscompiled = OLD._replace(miscompiles=2)
    assert miscompiled.objection_to(miscompiled._replace(copies=0)) == MISCOMPILED
    assert miscompiled.objection_to(miscompiled._replace(miscompiles=1, copies=9)) == ""


def test_no_fold_puts_a_write_of_a_diagonal_out_of_place():
    text = """func.func @f(%n: index, %x: i32) -> tensor<2x2xi32> {
      %c1 = arith.constant 1 : index
      %ones = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
      %own = scf.for %i = %c1 to %n step %c1 iter_args(%same = %ones) -> tensor<2x2xi32> {
        scf.yield %same : tensor<2x2xi32>
      }
      %r = linalg.generic {indexing_maps = [affine_map<(d) -> (d, d)>], iterator_types = ["parallel"]}
          outs(%own : tensor<2x2xi32>) {
      ^bb0(%old: i32):
        linalg.yield %x : i32
      } -> tensor<2x2xi32>
      return %r : tensor<2x2xi32>
    }"""
    assert refusals("iter-args", text) == {ERROR}
