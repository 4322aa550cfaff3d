"""How many allocations and copies LLVM 22 inserts, and how many whycopy predicts."""

import re
import subprocess
from typing import NamedTuple

from tests.support.compilers import compiler
from whycopy.analysis.analyze import analyze_sources
from whycopy.base.options import Options
from whycopy.frontend.source import Source

BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
OPTIONS = Options(model="llvm-22", allow_return_allocs_from_loops=True)
_SEPARATOR = "\n// -----\n"
_BATCH = 100


class Counts(NamedTuple):
    allocations: int
    copies: int

    def __str__(self):
        return f"{self.allocations} allocations and {self.copies} copies"


def predicted_counts(texts):
    """None for a text that cannot be analyzed."""
    return [
        Counts(
            sum(each.allocations for each in report.functions),
            sum(each.copies + each.identical_view_copies for each in report.functions),
        )
        if report.status == "ok"
        else None
        for report in analyze_sources((Source("<text>", text) for text in texts), OPTIONS)
    ]


def real_counts(texts):
    """Less those that the text already has. None for a text that the compiler does not bufferize."""
    found = []
    for first in range(0, len(texts), _BATCH):
        batch = texts[first : first + _BATCH]
        for before, after in zip(_count(batch), _count(batch, BUFFERIZE), strict=True):
            found.append(before and after and Counts(after[0] - before[0], after[1] - before[1]))
    return found


def _count(texts, *passes):
    command = [compiler("llvm-22"), "--split-input-file", "--allow-unregistered-dialect", *passes]
    run = subprocess.run(command, input=_SEPARATOR.join(texts), capture_output=True, text=True)
    outputs = run.stdout.split("// -----\n")
    if len(texts) == 1:
        outputs = [run.stdout if run.returncode == 0 else ""]
    elif run.returncode not in (0, 1) or len(outputs) != len(texts):
        # The compiler crashed on one of the texts, or one has separators of its own.
        half = len(texts) // 2
        return _count(texts[:half], *passes) + _count(texts[half:], *passes)
    return [
        Counts(*(len(re.findall(rf"\bmemref\.{name}\b", output)) for name in ("alloc", "copy")))
        if output.strip()
        else None
        for output in outputs
    ]
