"""The option string is read as MLIR reads it."""

import re

import pytest

from whycopy import Options
from whycopy.base.pass_options import PassOptions


def parsed(text, **fields):
    return Options(one_shot_bufferize=text, **fields).pass_options


def test_the_string_has_the_defaults_of_the_pass():
    assert Options().pass_options == PassOptions(function_boundaries=True, allow_unknown_ops=True)
    assert parsed("") == PassOptions(function_boundaries=False, allow_unknown_ops=False)


@pytest.mark.parametrize(
    "text",
    [
        "allow-unknown-ops dialect-filter=tensor,scf check-parallel-regions=0",
        "  allow-unknown-ops=1\n dialect-filter={tensor, scf} may-have-parallel-regions=false ",
        "allow-unknown-ops=True dialect-filter='tensor' dialect-filter=\"scf\" check-parallel-regions=FALSE",
        "one-shot-bufferize{allow-unknown-ops=true dialect-filter={tensor,scf} check-parallel-regions=false}",
        "allow-unknown-ops dialect-filter=tensor,scf check-parallel-regions=0 buffer-alignment=16 copy-before-write=0",
    ],
)
def test_every_spelling_means_the_same(text):
    expected = PassOptions(allow_unknown_ops=True, dialect_filter=("tensor", "scf"), check_parallel_regions=False)
    assert parsed(text) == expected


def test_a_flag_counts_unless_the_string_sets_its_option():
    assert parsed("", heuristic="top-down").heuristic == "top-down"
    assert parsed("analysis-heuristic=bottom-up", heuristic="top-down").heuristic == "bottom-up"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("bufferize-function-boundary", "did you mean `bufferize-function-boundaries`?"),
        ("allow-return-allocs", "did you mean `allow-return-allocs-from-loops`?"),
        ("allow-unknown-ops=yes", "is true or false, not `yes`"),
        ("buffer-alignment=wide", "is a number"),
        ("analysis-heuristic=topdown", "is one of bottom-up, top-down"),
        ("analysis-heuristic=fuzzer", "cannot be predicted"),
        ("unknown-type-conversion=infer-layout-map", "not `infer-layout-map`"),
        ("no-analysis-func-filter=f", "needs `bufferize-function-boundaries`"),
        ("copy-before-write test-analysis-only", "cannot go with"),
        ("must-infer-memory-space use-encoding-for-memory-space", "exclude each other"),
    ],
)
def test_what_the_pass_would_refuse_is_an_error(text, complaint):
    with pytest.raises(ValueError, match=re.escape(complaint)):
        Options(one_shot_bufferize=text)


def test_iree_has_options_of_its_own():
    with pytest.raises(ValueError, match="IREE's own options"):
        Options(model="iree", one_shot_bufferize="")
