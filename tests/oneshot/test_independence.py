"""A file's report never depends on the other files of the run."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pipelines import view_program
from tests.support.programs import program
from tests.support.reading import FIXTURES
from tests.support.snippets import function
from whycopy import Options
from whycopy.analysis.analyze import analyze_sources
from whycopy.frontend.source import Source

# Nothing but its scalable vectors sets the models apart on this function.
SCALABLE = function("""
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %v = vector.broadcast %x : f32 to vector<[2]xf32>
    %new = vector.transfer_write %v, %a[%c2] : vector<[2]xf32>, T8
    %old = vector.transfer_read %a[%c0], %x : T8, vector<[2]xf32>""")
WRITTEN = [SCALABLE, *(path.read_text() for path in sorted(FIXTURES.glob("*.mlir")))]
SEEDS = st.integers(0, 10_000)
TEXTS = st.sampled_from(WRITTEN) | st.builds(program, SEEDS) | st.builds(view_program, SEEDS)


def reports(texts, options):
    return list(analyze_sources([Source("a.mlir", text) for text in texts], options))


@pytest.mark.parametrize("model", ["llvm-24", "llvm-22"])
@settings(max_examples=6, deadline=None, derandomize=True)
@given(texts=st.lists(TEXTS, min_size=2, max_size=4))
@pytest.mark.slow
def test_a_report_is_the_same_alone_and_in_company(model, texts):
    options = Options(model=model, engine="clingo")
    assert reports(texts, options) == [reports([text], options)[0] for text in texts]


def test_scalable_vectors_that_may_overlap_are_flagged_alone():
    (report,) = reports([SCALABLE], Options(engine="clingo"))
    assert "unsafe-in-place" in [finding.code for finding in report.findings]
