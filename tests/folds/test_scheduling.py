import pytest

from whycopy.folds.plans.plan import Plan, Step
from whycopy.folds.plans.scheduling import independent


class Touching(Step):
    facts = apply = None

    def __init__(self, changed, relied_on=()):
        self.changes, self.relies_on = lambda: [changed], lambda _: relied_on


@pytest.mark.parametrize(
    ("site", "changed", "relied_on", "is_chosen"),
    [
        (2, (15, 25), (), False),
        (2, (20, 25), (), False),
        (2, (21, 25), (), True),
        (2, (35, 36), (), False),
        (2, (0, 1), [(19, 21)], False),
        (2, (0, 1), [(30, 40)], True),
        (1, (0, 1), (), False),
    ],
)
def test_a_plan_waits_if_it_meets_an_earlier_one(site, changed, relied_on, is_chosen):
    plans = [Plan([1], [Touching((10, 20), [(30, 40)])]), Plan([site], [Touching(changed, relied_on)])]
    assert independent(plans, None) == plans[: 1 + is_chosen]


def test_a_plan_that_waits_holds_up_no_other():
    plans = [Plan([site], claims=[(site, site + 1)]) for site in range(4)]
    assert independent(plans, None) == plans[::2]
