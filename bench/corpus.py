"""The targets for a corpus: against the peer, from the cache, on two cores, and at ten times the size."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from bench.processes import ANALYZE, peer_command
from tests.support.programs import program
from whycopy.datalog.engines import available_engines

GENERATED_FILES = 1200
REPEATS = 3


class Run(NamedTuple):
    seconds: float
    digest: str


def analyze(folder, cache, *options):
    start = time.perf_counter()
    done = subprocess.run([*ANALYZE, folder, *options], capture_output=True, env=os.environ | {"WHYCOPY_CACHE": cache})
    seconds = time.perf_counter() - start
    # A real corpus has files that do not parse, so the exit status does not tell whether the batch ran.
    if not done.stdout:
        sys.exit(done.stderr.decode(errors="replace"))
    return Run(seconds, hashlib.sha256(done.stdout).hexdigest())


def peer_seconds(files):
    command = peer_command("--split-input-file")
    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda file: subprocess.run([*command, file], capture_output=True), files))
    return time.perf_counter() - start


def generated(folder):
    folder.mkdir()
    for seed in range(GENERATED_FILES):
        (folder / f"{seed}.mlir").write_text(program(seed))
    return folder


def verdicts(folder=None):
    """What was measured, and whether that meets its target. Without a folder, the corpus is generated."""
    with tempfile.TemporaryDirectory() as scratch:
        is_generated = folder is None
        folder, cache = folder or generated(Path(scratch, "generated")), str(Path(scratch, "cache"))
        files = sorted(folder.rglob("*.mlir"))
        first = analyze(folder, cache, "--jobs", "2")
        cached = min(analyze(folder, cache, "--jobs", "2") for _ in range(REPEATS))
        rounds = [[analyze(folder, cache, "--no-cache", "--jobs", jobs) for jobs in "12"] for _ in range(REPEATS)]
        one, two = map(min, zip(*rounds, strict=True))
        peer = min(peer_seconds(files) for _ in range(REPEATS))
        # The generated programs are dense in conflicts, each of which whycopy explains and prices.
        for engine, most in {"clingo": 2 if is_generated else 1, "souffle": 1}.items():
            if engine in available_engines():
                ours = min(analyze(folder, cache, "--no-cache", "--jobs", "2", "--engine", engine) for _ in range(2))
                ratio = ours.seconds / peer
                text = f"{len(files):,} files on {engine} take {ratio:.1f} times the peer's {peer:.1f} s on two cores"
                yield f"{text}; at most {most}", ratio <= most
        share = cached.seconds / two.seconds
        yield f"from the cache they take {cached.seconds:.2f} s, {share:.1%} of that", share <= 0.1
        faster = one.seconds / two.seconds
        yield f"one core takes {one.seconds:.1f} s, {faster:.2f} times as long", faster >= 1.7
        yield "every run gives the same bytes", len({run.digest for run in (first, cached, *chain(*rounds))}) == 1
        for copy in range(10):
            shutil.copytree(folder, Path(scratch, "ten", str(copy)))
        ten = analyze(Path(scratch, "ten"), cache, "--no-cache", "--jobs", "2")
        slower = ten.seconds / two.seconds
        yield f"ten copies take {ten.seconds:.0f} s, {slower:.1f} times as long", slower <= 12
