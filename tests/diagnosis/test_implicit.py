import pytest

import whycopy
from tests.support.snippets import SCRATCH_TILE, TILE_IN_PLACE, function


def implicit(body):
    return [finding for finding in whycopy.analyze(function(body)).findings if finding.code == "implicit-copy"]


def test_a_scratch_tile_costs_its_buffer_and_a_copy():
    (finding,) = implicit(SCRATCH_TILE)
    assert (
        finding.message == "`tensor.insert_slice` needs a copy of 16 B because `%t` is computed in a buffer of its own"
    )
    assert (finding.line, finding.cause.name) == (4, "%e")
    assert finding.cost == whycopy.Cost(allocations=1, copies=1, bytes=16, type="tensor<4xf32>")
    assert {(label.role, label.span.line) for label in finding.labels} == {("operand", 4), ("write", 4), ("source", 2)}


def test_a_scratch_buffer_is_charged_once():
    again = "%u = tensor.insert_slice %t into %r[4] [4] [1] : T4 into T8\n    return %u"
    assert [finding.cost.allocations for finding in implicit(SCRATCH_TILE.replace("return %r", again))] == [1, 0]


def test_a_copy_between_identical_views_is_no_finding():
    assert implicit(TILE_IN_PLACE) == []


def test_the_copy_back_blames_the_conflict():
    (finding,) = implicit("""
        %s = tensor.extract_slice %a[0] [4] [1] : T8 to T4
        %w = tensor.insert %x into %s[%i] : T4
        %v = tensor.extract %a[%i] : T8
        %r = tensor.insert_slice %w into %a[0] [4] [1] : T4 into T8
        return %r : T8
    """)
    assert finding.message.endswith("because `%s` is out of place on line 2 (read-after-write)")
    assert (finding.cause.name, finding.cost.allocations) == ("%a", 0)


@pytest.mark.parametrize(
    ("body", "figures"),
    [
        ("%r = tensor.concat dim(0) %a, %b : (T8, T4) -> T12", (1, 48, 2, 48)),
        ("%r = tensor.pad %b low[1] high[3] { ^bb0(%j: index): tensor.yield %x : f32 } : T4 to T8", (1, 32, 1, 16)),
        ("%r = tensor.insert_slice %b into %a[0] [4] [1] : T4 into T8", (0, 0, 1, 16)),
        ("%r = tensor.collapse_shape %m [[0, 1]] : T4x6 into T24", (1, 96, 1, 96)),
    ],
)
def test_one_finding_has_all_of_an_operations_cost(body, figures):
    report = whycopy.analyze(function(body))
    (finding,), (total,) = [each for each in report.findings if each.code == "implicit-copy"], report.functions
    for each in (finding.cost, total):
        assert (each.allocations, each.allocated_bytes, each.copies, each.copied_bytes) == figures
    assert finding.help
