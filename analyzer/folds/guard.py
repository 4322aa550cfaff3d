"""What stands between a fold and the user's file: faults become errors, and a compiler may check the result."""

from __future__ import annotations

import shutil
import subprocess

from whycopy.base.options import Options
from whycopy.datalog.engines import EngineError
from whycopy.datalog.rules import RuleError
from whycopy.folds.drafts import Job
from whycopy.folds.rewriter import FoldError, FoldResult, run_job
from whycopy.frontend.source import BYTE_ORDER_MARK, InputError, decode, encode

_MOST_LINES = 12


def fold_guarded(job: Job) -> FoldResult:
    """`run_job`, with any fault of a rewrite raised as a FoldError."""
    try:
        return run_job(job)
    except (InputError, FoldError, EngineError, RuleError, MemoryError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        advice = "this is a fault in whycopy, and `--skip NAME` leaves a fold out"
        raise FoldError(job.source.path, f"a fold failed halfway ({cause}); {advice}") from error


class Verifier:
    """The user's own `mlir-opt`, or any tool that takes its options."""

    def __init__(self, program: str, options: Options) -> None:
        path = shutil.which(program)
        if path is None:
            raise ValueError(f"--verify: `{program}` is not an executable file, nor a program on PATH")
        self._program = program
        self._command = [path, "--allow-unregistered-dialect", *["--split-input-file"] * options.split_input_file]

    def check(self, result: FoldResult) -> None:
        """Raises FoldError unless the compiler accepts the result."""
        path = result.source.path
        if (complaint := self._complaint(path, result.text)) is None:
            return
        if earlier := self._complaint(path, result.source.text) if result.changed else complaint:
            raise FoldError(path, f"`{self._program}` already rejects the input, before any fold:\n{earlier}")
        complaint = complaint.replace(f"{path}:", f"{path} (folded):")
        raise FoldError(path, f"`{self._program}` accepts the input, but rejects the result:\n{complaint}")

    def _complaint(self, path: str, text: str) -> str | None:
        data = encode(text.removeprefix(BYTE_ORDER_MARK))
        try:
            run = subprocess.run(self._command, input=data, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        except OSError as error:
            raise FoldError(path, f"cannot run `{self._program}`: {error.strerror}") from None
        if not run.returncode:
            return None
        lines = decode(run.stderr).replace("<stdin>:", f"{path}:").splitlines()[:_MOST_LINES]
        return "\n".join(lines) or f"it exits with status {run.returncode} and says nothing"
