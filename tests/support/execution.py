"""Runs MLIR programs with LLVM 22, on a poisoned heap, and many to a process."""

import os
import re
import shutil
import subprocess
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pytest

import whycopy

MLIR_OPT = shutil.which("mlir-opt-22")
needs_llvm = pytest.mark.skipif(MLIR_OPT is None, reason="needs mlir-opt-22 and mlir-runner")
SEPARATOR = "\n// -----\n"

_BOUNDARIES = "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
AS_USUAL = (f"{_BOUNDARIES} allow-return-allocs-from-loops",)
"""The options of each run of One-Shot."""
# With `copy-before-write`, LLVM 22 reads uninitialized memory at a call that passes a tensor, and on some processors
# crashes or hangs. So the functions' bodies go first, then their boundaries, and last the copies made for calls.
COPY_BEFORE_WRITE = (
    "copy-before-write allow-unknown-ops allow-return-allocs-from-loops unknown-type-conversion=identity-layout-map",
    f"{_BOUNDARIES} dialect-filter=func allow-unknown-ops unknown-type-conversion=identity-layout-map",
    "copy-before-write",
)
# Nothing here canonicalizes: the reference run must not do the folds that it checks. Affine operations are lowered
# twice, as a `linalg.index` is a symbol and the induction variable that it becomes is none.
_LOWERING = [
    *("lower-affine", "convert-bufferization-to-memref", "convert-linalg-to-loops", "scf-forall-to-for"),
    *("func.func(lower-vector-mask,lower-vector-multi-reduction)", "convert-vector-to-scf{full-unroll}"),
    *("expand-strided-metadata", "lower-affine", "convert-scf-to-cf", "convert-vector-to-llvm", "convert-to-llvm"),
    "reconcile-unrealized-casts",
]
_HEAP = Path(__file__).with_name("poisoned_heap.mlir").read_text()
HARNESS = "\n".join([*_LOWERING, _HEAP])
"""All but the program, its bufferization and LLVM itself that decides what a run prints."""
_CRASHED, _ENDED = "\x01", "\x02"
_SYMBOL = r'@(?:[\w$.]+|"[^"\n]*")'
_DECLARATION = re.compile(rf"(?m)^ *llvm\.func ({_SYMBOL})\(.*(?<!\{{)$")
_ALLOCA = re.compile(r"%(\w+) = llvm\.alloca (%\w+) x (i\d+|f\d+|vector<\w+>) .*")
_POISON_ALLOCA = r"""\g<0>
%end_of_\1 = llvm.getelementptr %\1[\2] : (!llvm.ptr, i64) -> !llvm.ptr, \3
llvm.call @fill_with_poison(%\1, %end_of_\1) : (!llvm.ptr, !llvm.ptr) -> ()"""
_ERROR = re.compile(r"(?m)^(?:.*?within split at <stdin>:(\d+))?.*?error: (.*)")


class Run(NamedTuple):
    """What a program or the compiler printed, or else the fault that kept it from doing so."""

    printed: str = ""
    fault: str = ""


def mlir_opt(text, *flags):
    """What `mlir-opt-22` prints. Raises if it rejects the text."""
    run = _process([MLIR_OPT, *flags], text)
    if run.returncode:
        raise ChildProcessError(f"mlir-opt exited with {run.returncode}: {run.stderr[:2000]}")
    return run.stdout


def _process(command, text):
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=600, env=environment)


def in_halves(function, items):
    """For when one item spoils the whole of `function(items)`."""
    return function(items[: len(items) // 2]) + function(items[len(items) // 2 :])


def mlir_opt_each(programs, *flags):
    """A `Run` of `mlir-opt-22` for each program. One that is rejected does not disturb the others."""
    if not programs:
        return []
    run = _process([MLIR_OPT, "--split-input-file", "--mlir-disable-threading", *flags], SEPARATOR.join(programs))
    if run.returncode not in (0, 1):
        crash = [Run(fault="crashes the compiler")]
        return crash if len(programs) == 1 else in_halves(lambda half: mlir_opt_each(half, *flags), programs)
    printed = [part.strip() for part in run.stdout.split("// -----\n")]
    errors = {}
    for chunk, message in _ERROR.findall(run.stderr):
        errors.setdefault(chunk, message)
    # An operation's own `loc` hides which program its error belongs to.
    messages = iter(errors.values() if len(errors) == printed.count("") else [])
    return [
        Run(text) if text else Run(fault=f"is rejected: {next(messages, 'with an error at another location')}")
        for text, _ in zip(printed, programs, strict=True)
    ]


def runs(programs, stages=AS_USUAL):
    """A `Run` of each program's `@main`."""
    passes = ",".join([*(f"one-shot-bufferize{{{options}}}" for options in stages), *_LOWERING])
    lowered = mlir_opt_each(programs, f"--pass-pipeline=builtin.module({passes})")
    executed = iter(_execute([each.printed for each in lowered if not each.fault]))
    return [each if each.fault else next(executed) for each in lowered]


def _execute(modules):
    if not modules:
        return []
    tools = Path(MLIR_OPT).resolve().parent
    library = next(tools.parent.glob("lib/libmlir_c_runner_utils.*"))
    flags = ["-O0", "--optimize-regalloc=false", "--entry-point-result=void", f"--shared-libs={library}"]
    run = _process([tools / "mlir-runner", *flags], _linked(modules))
    if run.returncode:
        failure = [Run(fault=f"cannot be run: {run.stderr.strip()[:200]}")]
        return failure if len(modules) == 1 else in_halves(_execute, modules)
    printed = run.stdout.split(_ENDED)[:-1]
    return [_agreed(*pair) for pair in zip(printed[: len(modules)], printed[len(modules) :], strict=True)]


def _agreed(first, second):
    """What a program does under both poison bytes."""
    if _CRASHED in first + second:
        return Run(fault="crashes")
    return Run(first.strip()) if first == second else Run(fault="prints poison")


def _linked(modules):
    """One module of the LLVM dialect that runs all, each with its own symbols."""
    declarations, bodies, calls = {}, [], []
    for number, module in enumerate(modules, start=1):
        declared = {match[1]: match[0] for match in _DECLARATION.finditer(module)}
        declarations |= declared
        bodies.append(_definitions(module, declared, number))
        calls += [
            f"%n{number} = llvm.mlir.constant({number} : i64) : i64",
            f'%p{number} = llvm.mlir.addressof @"{number}.main" : !llvm.ptr',
            f"llvm.call @run_once(%n{number}, %p{number}) : (i64, !llvm.ptr) -> ()",
        ]
    needed = [text for name, text in declarations.items() if f"llvm.func {name}(" not in _HEAP]
    return "\n".join([_HEAP, *needed, *bodies, "llvm.func @run_all() {", *calls, "llvm.return", "}"])


def _definitions(module, declared, number):
    def renamed(match):
        if match[0] in ("@malloc", "@free"):
            return f"@poisoned_{match[0][1:]}"
        return match[0] if match[0] in declared else '@"{}.{}"'.format(number, match[0].strip('@"'))

    body = _DECLARATION.sub("", module[module.index("{\n") + 2 : module.rindex("}")])
    # The runner optimizes machine code even at -O0, which would take half of all the time.
    body = re.sub(
        r"(?m)^( *llvm\.func .*?)(?: attributes \{.*\})? \{$", r"\1 attributes {no_inline, optimize_none} {", body
    )
    return _ALLOCA.sub(_POISON_ALLOCA, re.sub(_SYMBOL, renamed, body))


def outputs(programs):
    """What the `@main` of each program prints. Raises if one does not run, or has undefined behaviour."""
    results = runs(programs)
    for number, run in enumerate(results):
        if run.fault:
            raise ChildProcessError(f"program {number} {run.fault}")
    return [run.printed for run in results]


def examples(programs, count):
    """The first `count` programs of a generator."""
    return list(islice(programs, count))


def differential(fold, programs):
    """On how many of `programs` the fold fired, and `(before, after)` for each that then prints something else."""
    text = whycopy.fold(SEPARATOR.join(programs), only=[fold]).text
    assert not whycopy.fold(text, only=[fold]).changed, f"a second run of {fold} changes its own result"
    folded = text.split(SEPARATOR)
    printed = zip(programs, folded, outputs(programs), runs(folded), strict=True)
    wrong = [(before, after) for before, after, old, new in printed if Run(old) != new or not old]
    return sum(before != after for before, after in zip(programs, folded, strict=True)), wrong
