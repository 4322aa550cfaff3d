import pytest

from whycopy.folds.weights import COSTLIER, ERROR, NO_CHEAPER, Weight

OLD = Weight(failures=1, miscompiles=1, copies=2, copied_bytes=64, peak_bytes=64, allocations=2)


@pytest.mark.parametrize(
    ("changed", "objection"),
    [
        ({}, NO_CHEAPER),
        ({"failures": 0, "copies": 9}, ""),
        ({"failures": 0, "miscompiles": 2}, ERROR),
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
