"""What the real compilers do, to compare whycopy with. Only tests and benchmarks use these programs."""

import re
import shutil
import subprocess
from typing import NamedTuple

from whycopy.analysis.analyze import analyze_sources
from whycopy.frontend.source import Source

PROGRAMS = {"llvm-22": "mlir-opt-22", "llvm-24": "iree-opt"}
FAILURES = ("not-bufferizable", "unavoidable-conflict", "yield-not-equivalent")
_BITS = {'"true"': True, '"false"': False, '"none"': None}
_SEPARATOR = "\n// -----\n"
_PRINTING = ["--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"]
_ANNOTATION = re.compile(r'__inplace_operands_attr__ = \[(.*?)\].* loc\("[^"]*":(\d+):(\d+)\)$', re.MULTILINE)
_TENSOR_CALL = re.compile(r"\bcall\b.*tensor<")


class Outcome(NamedTuple):
    fails: bool
    counts: tuple[int, int] | None
    """The allocations and copies that are inserted; None if the pass fails."""
    decisions: dict | None
    """`{(line, column): bits}`; None if the analysis fails or is skipped."""


def compiler(model):
    return shutil.which(PROGRAMS[model])


def pass_arguments(options):
    if options.one_shot_bufferize is not None:
        return options.one_shot_bufferize
    words = ["allow-unknown-ops", f"analysis-heuristic={options.heuristic}"]
    words += ["bufferize-function-boundaries"] * options.function_boundaries
    words += ["allow-return-allocs-from-loops"] * options.allow_return_allocs_from_loops
    return " ".join(words)


def _outputs(texts, model, *flags):
    """For each text, the line before its first and what the compiler prints: "" if it fails, None if it crashes."""
    command = [
        compiler(model),
        "--split-input-file",
        "--allow-unregistered-dialect",
        "--mlir-disable-threading",
        *flags,
    ]
    run = subprocess.run(command, input=_SEPARATOR.join(texts), capture_output=True, text=True)
    outputs = run.stdout.split("// -----\n")
    if len(texts) == 1:
        return [(0, {0: run.stdout, 1: ""}.get(run.returncode))]
    if run.returncode not in (0, 1) or len(outputs) != len(texts):
        # The compiler crashed on one of the texts, or one has separators of its own.
        half = len(texts) // 2
        return _outputs(texts[:half], model, *flags) + _outputs(texts[half:], model, *flags)
    found, line = [], 0
    for text, output in zip(texts, outputs, strict=True):
        found.append((line, output.strip()))
        line += text.count("\n") + 2
    return found


def _counts(output):
    return [len(re.findall(rf"\bmemref\.{name}\b", output)) for name in ("alloc", "copy")]


def _skips_analysis(options):
    return options.pass_options.copy_before_write or options.pass_options.no_analysis_func_filter


def _may_crash(text, options):
    """Without its analysis, LLVM 22 reads uninitialized memory at a call, and on some processors crashes or hangs."""
    return options.model == "llvm-22" and _skips_analysis(options) and _TENSOR_CALL.search(text)


def real_outcomes(texts, options):
    """None for a text that is not valid, or on which the compiler crashes or may do so."""
    safe = [text for text in texts if not _may_crash(text, options)]
    outcomes = dict(zip(safe, _outcomes(safe, options), strict=True)) if safe else {}
    return [outcomes.get(text) for text in texts]


def _outcomes(texts, options):
    model, words = options.model, pass_arguments(options)
    plain, bufferized = _outputs(texts, model), _outputs(texts, model, f"--one-shot-bufferize={words}")
    analyzed = [(0, "")] * len(texts)
    if not _skips_analysis(options):
        analyzed = _outputs(texts, model, f"--one-shot-bufferize=test-analysis-only {words}", *_PRINTING)
    found = []
    for (_, before), (_, after), (start, annotated) in zip(plain, bufferized, analyzed, strict=True):
        if not before or after is None:
            found.append(None)
            continue
        decisions = {
            (int(line) - start, int(column)): tuple(_BITS[word] for word in bits.split(", "))
            for bits, line, column in _ANNOTATION.findall(annotated or "")
        }
        counts = tuple(new - old for new, old in zip(_counts(after), _counts(before), strict=True)) if after else None
        found.append(Outcome(not after, counts, decisions or None))
    return found


def predicted_outcomes(texts, options):
    found = []
    for report in analyze_sources((Source(str(number), text) for number, text in enumerate(texts)), options):
        assert report.status == "ok", report.message
        fails = any(each.severity == "error" and each.code in FAILURES for each in report.findings)
        allocations = sum(each.allocations for each in report.functions)
        copies = sum(each.copies + each.identical_view_copies for each in report.functions)
        decisions = {(op.line, op.column): op.in_place for op in report.operations}
        found.append(Outcome(fails, None if fails else (allocations, copies), decisions))
    return found


def _difference(ours, real):
    for place in sorted({*real.decisions, *ours.decisions}, reverse=True) if real.decisions else ():
        if ours.decisions.get(place) != real.decisions.get(place):
            return f"decisions: line {place[0]} is {ours.decisions.get(place)}, not {real.decisions.get(place)}"
    if ours.fails != real.fails:
        return f"failure: only {'the compiler' if real.fails else 'whycopy'} has one"
    return "" if ours.counts == real.counts else f"counts: {ours.counts} allocations and copies, not {real.counts}"


def disagreements(texts, options):
    """`{index: what differs}`, and the outcomes of the compiler by index, for the texts that it has one for."""
    real = {index: outcome for index, outcome in enumerate(real_outcomes(texts, options)) if outcome}
    ours = predicted_outcomes([texts[index] for index in real], options)
    found = {index: _difference(predicted, real[index]) for index, predicted in zip(real, ours, strict=True)}
    return {index: difference for index, difference in found.items() if difference}, real
