"""How many allocations and copies LLVM 22 inserts, and how many whycopy predicts."""

from tests.support.compilers import predicted_outcomes, real_outcomes
from whycopy.base.options import Options

OPTIONS = Options(model="llvm-22", one_shot_bufferize="bufferize-function-boundaries allow-return-allocs-from-loops")


def predicted_counts(texts):
    """None where the pass is predicted to fail."""
    return [outcome.counts for outcome in predicted_outcomes(texts, OPTIONS)]


def real_counts(texts):
    """Less those that the text already has. None for a text that the compiler does not bufferize."""
    return [outcome and outcome.counts for outcome in real_outcomes(texts, OPTIONS)]
