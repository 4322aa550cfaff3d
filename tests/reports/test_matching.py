import pytest

from whycopy.reports.identity import Identity
from whycopy.reports.matching import Record, Weight, match


def copy(context="here", function="f", severity="warning", **measures):
    identity = Identity(function, "read-after-write", "tensor.insert", "tensor<4xf32>", True, context)
    return Record(identity, Weight(severity, **{"allocations": 1, "copies": 1, "copied_bytes": 16} | measures))


@pytest.mark.parametrize(
    "change",
    [
        *({"severity": "error"}, {"runs": 2}, {"dynamic_loops": 1}, {"copies": 2}, {"allocations": 2}),
        *({"copied_bytes": 17}, {"copied_bytes": None}, {"allocated_bytes": 1}),
    ],
    ids=str,
)
@pytest.mark.parametrize("context", ["here", "moved"])
def test_more_by_any_measure_is_worse_and_less_is_not(change, context):
    assert match([copy()], [copy(context, **change)]) == ({}, {0: 0}, [], [])
    assert match([copy(**change)], [copy(context)]) == ({0: 0}, {}, [], [])


def test_what_has_no_partner_came_or_went():
    assert match([copy(function="g"), copy()], [copy(), copy(function="h"), copy()]) == ({0: 1}, {}, [1, 2], [0])


def test_a_light_finding_does_not_take_the_partner_that_a_heavy_one_needs():
    earlier, later = [copy("a", runs=100), copy("b", runs=2)], [copy("c"), copy("d", runs=50)]
    assert match(earlier, later).kept == {0: 1, 1: 0}


def test_an_unrecorded_weight_covers_any():
    assert match([copy()._replace(weight=None)], [copy(severity="error", runs=9)]).kept == {0: 0}


def test_alike_findings_are_paired_in_order():
    assert match([copy()] * 20_000, [copy("moved")] * 20_000).kept == {at: at for at in range(20_000)}
