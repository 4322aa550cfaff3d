"""Times whole processes."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

ANALYZE = [Path(sys.executable).with_name("whycopy"), "analyze", "--format", "json", "--config", "none"]
PEER = "iree-opt"
PHASES = ["start-up", "parse", "facts", "engine", "replay", "report"]


@dataclass
class Run:
    seconds: float
    mebibytes: float
    finished: bool
    phases: dict = field(default_factory=dict)


def peer_command(*arguments):
    # PyPI's `iree-opt` is a launcher. Its start is not the peer's time, and killing it leaves the real one running.
    launcher = Path(shutil.which(PEER)).resolve()
    program = next(launcher.parents[1].glob(f"lib/*/site-packages/iree/compiler/_mlir_libs/{PEER}"), launcher)
    return [program, "--one-shot-bufferize=test-analysis-only bufferize-function-boundaries", *arguments]


def measure(command, limit=None):
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        timer = threading.Timer(limit or 86400, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        lines = errors.read().splitlines()
    stopped = limit is not None and seconds >= limit
    if status and not stopped:
        sys.exit(f"{' '.join(map(str, command))} failed:\n" + "\n".join(lines[:20]))
    phases = {words[0]: float(words[1]) for words in map(str.split, lines) if words and words[0] in PHASES}
    return Run(seconds, usage.ru_maxrss / 1024, not stopped, phases)


def best(command, repeats):
    return min((measure(command) for _ in range(repeats)), key=lambda run: run.seconds)
