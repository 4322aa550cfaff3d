"""The real compilers' decisions, to compare ours with. Only tests and benchmarks use these programs."""

import re
import shutil
import subprocess
from bisect import bisect_right
from itertools import accumulate

import whycopy

PROGRAMS = {"llvm-22": "mlir-opt-22", "llvm-24": "iree-opt"}
_BITS = {'"true"': True, '"false"': False, '"none"': None}
_SEPARATOR = "// -----\n"


def compiler(model):
    return shutil.which(PROGRAMS[model])


def pass_flag(options):
    words = ["test-analysis-only", "allow-unknown-ops", f"analysis-heuristic={options.heuristic}"]
    words += ["bufferize-function-boundaries"] * options.function_boundaries
    words += ["allow-return-allocs-from-loops"] * options.allow_return_allocs_from_loops
    return f"--one-shot-bufferize={' '.join(words)}"


def real_decisions(text, options):
    """`{(line, column): bits}`, and the lines at which the compiler reports an error."""
    printing = ["--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"]
    command = [
        compiler(options.model),
        "--split-input-file",
        "--allow-unregistered-dialect",
        pass_flag(options),
        *printing,
    ]
    run = subprocess.run(command, input=text, capture_output=True, text=True)
    if run.returncode not in (0, 1):
        raise ChildProcessError(f"{command[0]} crashed")
    decisions = {}
    for line in run.stdout.splitlines():
        if marked := re.search(r"__inplace_operands_attr__ = \[(.*?)\]", line):
            place = re.search(r":(\d+):(\d+)\)$", line)
            decisions[int(place[1]), int(place[2])] = tuple(_BITS[word] for word in marked[1].split(", "))
    errors = {int(line): message for line, message in re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", run.stderr, re.M)}
    return decisions, errors


def disagreements(programs, options):
    """`{index: what differs}` for the programs on which whycopy and the compiler disagree, and how many it accepts."""
    text = _SEPARATOR.join(programs)
    starts = list(accumulate((program.count("\n") + 1 for program in programs), initial=1))
    try:
        real, errors = real_decisions(text, options)
    except ChildProcessError:
        # The compiler crashes on a few valid programs, which then count as not accepted.
        if len(programs) == 1:
            return {}, 0
        half = len(programs) // 2
        (early, some), (late, more) = disagreements(programs[:half], options), disagreements(programs[half:], options)
        return early | {half + index: difference for index, difference in late.items()}, some + more
    report = whycopy.analyze(text, options)
    assert report.status == "ok", report.message

    def index(line):
        return bisect_right(starts, line) - 1

    rejected = {index(line): message for line, message in errors.items()}
    predicted = {
        index(finding.line): finding.message
        for finding in report.findings
        if finding.severity == "error" and finding.code != "unsafe-in-place"
    }
    found = {
        number: f"rejected only by the compiler: {why}" for number, why in rejected.items() if number not in predicted
    }
    found |= {number: f"rejected only by whycopy: {why}" for number, why in predicted.items() if number not in rejected}
    ours = {(op.line, op.column): op.in_place for op in report.operations}
    for place in sorted({*real, *ours}, reverse=True):
        number = index(place[0])
        if number not in rejected and ours.get(place) != real.get(place):
            found.setdefault(number, f"line {place[0] - starts[number] + 1}: {ours.get(place)}, not {real.get(place)}")
    return found, len(programs) - len(rejected)
