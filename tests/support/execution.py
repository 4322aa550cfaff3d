"""Runs MLIR programs with LLVM 22, before and after a fold."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

import whycopy

MLIR_OPT = shutil.which("mlir-opt-22")
needs_llvm = pytest.mark.skipif(MLIR_OPT is None, reason="needs mlir-opt-22 and mlir-runner")

_BUFFERIZE = (
    "bufferize-function-boundaries allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map"
)
# Nothing here canonicalizes: the reference run must not do the folds that it checks.
_LOWERING = [
    *("convert-bufferization-to-memref", "convert-linalg-to-loops", "scf-forall-to-for"),
    *("func.func(lower-vector-mask,lower-vector-multi-reduction)", "convert-vector-to-scf{full-unroll}"),
    *("expand-strided-metadata", "lower-affine", "convert-scf-to-cf", "convert-vector-to-llvm", "convert-to-llvm"),
    "reconcile-unrealized-casts",
]
_SEPARATOR = "\n// -----\n"
_GLOBAL_NAME = re.compile(r"@[\w$.]+|#[A-Za-z_]\w*(?![\w.<])")
_END = "<end>"


def mlir_opt(text, *flags):
    """What `mlir-opt-22` prints. Raises if it rejects the text."""
    return _run([MLIR_OPT, *flags], text)


def _run(command, text):
    run = subprocess.run(command, input=text, capture_output=True, text=True, timeout=600)
    if run.returncode:
        raise ChildProcessError(f"{Path(command[0]).name} exited with {run.returncode}: {run.stderr[:2000]}")
    return run.stdout


def outputs(programs, bufferize=""):
    """What the `@main` of each program prints. They are compiled as one module, which is far quicker."""
    renamed = [_GLOBAL_NAME.sub(rf"\g<0>_{number}", text) for number, text in enumerate(programs)]
    calls = [f'func.call @main_{number}() : () -> ()\nvector.print str "{_END}"' for number in range(len(programs))]
    module = "\n".join([*renamed, "func.func @main() {", *calls, "return", "}"])
    passes = ",".join([f"one-shot-bufferize{{{_BUFFERIZE} {bufferize}}}", *_LOWERING])
    lowered = mlir_opt(module, f"--pass-pipeline=builtin.module({passes})")
    tools = Path(MLIR_OPT).resolve().parent
    library = next(tools.parent.glob("lib/libmlir_c_runner_utils.*"))
    printed = _run([tools / "mlir-runner", "-O0", "-entry-point-result=void", f"-shared-libs={library}"], lowered)
    return [part.strip() for part in printed.split(_END)[:-1]]


def _outputs_or_none(programs):
    """`outputs`, with None for each program that is rejected or crashes."""
    try:
        return outputs(programs)
    except ChildProcessError:
        half = len(programs) // 2
        return _outputs_or_none(programs[:half]) + _outputs_or_none(programs[half:]) if half else [None]


def examples(strategy, count, first_seed=0):
    """Up to `count` distinct values of a Hypothesis strategy, the same for the same seed."""
    drawn = {}

    @seed(first_seed)
    @settings(
        max_examples=2 * count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def draw(value):
        drawn[value] = None

    draw()
    return list(drawn)[-count:]


def differential(fold, programs):
    """On how many of `programs` the fold fired, and `(before, after)` for each that then prints something else."""
    text = whycopy.fold(_SEPARATOR.join(programs), only=[fold]).text
    assert not whycopy.fold(text, only=[fold]).changed, f"a second run of {fold} changes its own result"
    folded = text.split(_SEPARATOR)
    printed = zip(programs, folded, outputs(programs), _outputs_or_none(folded), strict=True)
    wrong = [(before, after) for before, after, old, new in printed if old != new or not old]
    return sum(before != after for before, after in zip(programs, folded, strict=True)), wrong
