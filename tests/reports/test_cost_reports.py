"""The text, the JSON and the explanation of what a program costs."""

import json

import pytest

import whycopy
from tests.support.snippets import SCRATCH_TILE, SHARED_FILL, TILE_IN_PLACE, function
from whycopy import Footprint
from whycopy.diagnosis import available_folds as availability
from whycopy.reports.json_report import render_json
from whycopy.reports.summary import before_and_after, summary
from whycopy.reports.text import text_lines

BOTH = function(SCRATCH_TILE, name="tile") + function(SHARED_FILL, name="fill")


@pytest.fixture(autouse=True)
def no_folds(monkeypatch):
    monkeypatch.setattr(availability, "all_folds", dict)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%w = tensor.insert %x into %b[%i] : T4", "1 tensor operand, all in place"),
        (SCRATCH_TILE, "4 tensor operands, all in place; 1 copy (16 B), 1 allocation (16 B), peak 16 B at line 2"),
        (TILE_IN_PLACE, "5 tensor operands, all in place; 0 copies, 0 allocations, and 1 copy between identical views"),
        (
            SHARED_FILL,
            "2 of 7 tensor operands out of place; 2 copies (32 B), 3 allocations (48 B), peak 48 B at line 5",
        ),
    ],
)
def test_the_summary_counts_what_is_inserted(body, expected):
    assert summary([whycopy.analyze(function(body))]) == expected


def test_text_ends_with_shared_causes_functions_and_totals():
    report = whycopy.analyze(BOTH)
    lines = [line.removeprefix(report.path) for line in text_lines([report])]
    assert [line.split(": ")[1] for line in lines[:3]] == ["warning[implicit-copy]", *["warning[read-after-write]"] * 2]
    assert lines[3:] == [
        "",
        ":9: 2 operands are out of place because of `%z`, the result of `linalg.fill`: "
        "2 copies (32 B), 2 allocations (32 B)",
        ":1: @tile: 1 copy (16 B), 1 allocation (16 B), peak 16 B at line 2",
        ":7: @fill: 2 copies (32 B), 3 allocations (48 B), peak 48 B at line 11",
        "1 file: 2 of 11 tensor operands out of place; 3 copies (48 B), 4 allocations (64 B)",
    ]


def test_json_has_functions_and_causes():
    (file,) = json.loads("".join(render_json([whycopy.analyze(BOTH)])))["files"]
    assert [each["at_peak"] for each in file["functions"][0].pop("buffers")] == [True]
    assert file["functions"][0] == {
        "floor_bytes": 16,
        "allocated_formula": None,
        "copied_formula": None,
        "function": "tile",
        "line": 1,
        "allocations": 1,
        "copies": 1,
        "identical_view_copies": 0,
        "allocated_bytes": 16,
        "copied_bytes": 16,
        "peak_bytes": 16,
        "peak_line": 2,
        "exact": True,
    }
    assert [(cause["name"], cause["code"], cause["findings"], cause["copied_bytes"]) for cause in file["causes"]] == [
        ("%z", "read-after-write", [1, 2], 32),
        ("%e", "implicit-copy", [0], 16),
    ]


def test_explain_opens_with_the_costliest_cause_and_ends_with_the_functions():
    parts = str(whycopy.explain(BOTH)).split("\n\n")
    assert parts[0].endswith("2 causes follow, the costliest first.")
    assert parts[1].startswith("warning[read-after-write]: 2 operands are out of place because of `%z`")
    assert parts[2].startswith("warning[implicit-copy]")
    assert [line.split(": ")[1] for line in parts[3].splitlines()] == ["@tile", "@fill"]


def test_explain_multiplies_by_static_trips():
    body = "scf.forall (%j) in (5) {\n%r = tensor.concat dim(0) %a, %b : (T8, T4) -> T12\n}"
    assert (
        "cost: 1 allocation of 48 bytes, and 2 copies of 48 bytes together, "
        "on each iteration of scf.forall (line 2, 5 trips): 5 times per call, 240 B in all"
    ) in " ".join(str(whycopy.explain(function(body))).split())


def test_explain_at_a_line_tells_of_a_copy_between_identical_views():
    assert "becomes a copy between identical views" in str(whycopy.explain(function(TILE_IN_PLACE), line=4))
    assert "identical" not in str(whycopy.explain(function(SCRATCH_TILE), line=4))


def test_before_and_after_sums_counts_and_takes_the_highest_peak():
    one = Footprint(function="f", line=1, allocations=2, allocated_bytes=2048, peak_bytes=1024, peak_line=2)
    other = Footprint(
        function="g", line=5, allocations=1, allocated_bytes=512, copies=1, copied_bytes=8, peak_bytes=512
    )
    assert before_and_after([one, other], [one]).splitlines() == [
        "allocations: 3 (2.5 KiB) -> 2 (2 KiB)",
        "copies:      1 (8 B) -> 0",
        "peak:        1 KiB, unchanged",
    ]


def test_before_and_after_claims_no_bytes_that_are_not_static():
    dynamic = Footprint(function="f", line=1, allocations=1, exact=False)
    assert before_and_after([dynamic], []).splitlines()[::2] == [
        "allocations: 1 -> 0",
        "peak:        not static -> 0 B",
    ]
