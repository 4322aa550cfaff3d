"""Time whycopy beside `iree-opt`'s One-Shot analysis, as whole processes, and check the targets.

Usage: python -m bench.speed [peer] [growth] [huge] [start-up] [corpus] [MLIR_FILE...] [FOLDER...]

Without arguments, all five parts run. A file is timed beside the peer, and a folder as a corpus.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from bench import corpus
from bench.processes import ANALYZE, PEER, PHASES, best, measure, peer_command
from bench.shapes import SHAPES
from whycopy.datalog.engines import available_engines

GIB = 1024
# The peer needs many minutes on some shapes. It is stopped at this multiple of our time, which bounds the ratio.
PATIENCE = 60


class Bench:
    def __init__(self, folder):
        self.folder, self.missed = folder, []

    def file(self, shape, size):
        path = self.folder / f"{shape}-{size}.mlir"
        path.write_text(SHAPES[shape](size))
        return path

    def ours(self, path, engine="clingo", repeats=1):
        run = best([*ANALYZE, "--no-cache", "--timings", "--engine", engine, path], repeats)
        phases = " ".join(f"{run.phases[name]:8.2f}" for name in PHASES)
        print(f"{path.stem:24} {engine:8} {run.seconds:8.2f} {run.mebibytes:6.0f} {phases}", flush=True)
        return run

    def on_each_engine(self, path, repeats=1):
        return {engine: self.ours(path, engine, repeats) for engine in available_engines()}["clingo"]

    def verdict(self, text, holds):
        print(f"  {'ok    ' if holds else 'MISSED'} {text}", flush=True)
        self.missed += [] if holds else [text]

    def peer(self):
        for shape in ("chain", "shared", "slices", "ladder"):
            path = self.file(shape, 1000)
            ours = self.on_each_engine(path, repeats=3)
            peer = measure(peer_command(path), PATIENCE * ours.seconds)
            ratio, bound = peer.seconds / ours.seconds, "" if peer.finished else "more than "
            self.verdict(f"{shape}: the peer takes {bound}{peer.seconds:.0f} s, {ratio:.0f} times ours", ratio >= 50)

    def growth(self):
        for shape in SHAPES:
            small, large = self.ours(self.file(shape, 1000)), self.on_each_engine(self.file(shape, 10_000))
            slower, larger = large.seconds / small.seconds, large.mebibytes / small.mebibytes
            text = f"{shape}: 10 times the input takes {slower:.1f} times the time and {larger:.1f} times the memory"
            self.verdict(text, slower <= 15 and larger <= 12 and large.mebibytes < GIB)

    def huge(self):
        small, large = self.ours(self.file("chain", 10_000), repeats=2), self.ours(self.file("chain", 200_000))
        slower = large.seconds / small.seconds
        text = f"chain: 20 times the input takes {slower:.1f} times the time, in {large.mebibytes / GIB:.1f} GiB"
        self.verdict(text, slower <= 30 and large.mebibytes < 4 * GIB)

    def start_up(self):
        for path in (self.file("chain", 9), self.file("ladder", 2), self.file("scratch-loops", 3)):
            self.on_each_engine(path)
            # The two take turns, as a shared machine changes its speed by a third from one minute to the next.
            commands = [sys.executable, "-c", "import lark, typer"], [*ANALYZE, "--no-cache", path]
            rounds = [[measure(command).seconds for command in commands] for _ in range(15)]
            floor, ours = map(median, zip(*rounds, strict=True))
            ratio = ours / floor
            self.verdict(f"{path.stem}: {ratio:.1f} times the {floor:.2f} s of importing lark and typer", ratio <= 5)

    def corpus(self, folder=None):
        for text, holds in corpus.verdicts(folder):
            self.verdict(text, holds)

    def beside_peer(self, path):
        ours, peer = self.on_each_engine(path, repeats=3), best(peer_command(path), 3)
        ratio = ours.seconds / peer.seconds
        self.verdict(f"{path.name}: {ratio:.1f} times the peer's {peer.seconds:.2f} s", ratio <= 10)


def main(arguments):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        parts = {"peer": bench.peer, "growth": bench.growth, "huge": bench.huge, "start-up": bench.start_up}
        parts["corpus"] = bench.corpus
        chosen = arguments or list(parts)
        if not shutil.which(PEER) and set(chosen) - {"growth", "huge", "start-up"}:
            sys.exit("iree-opt is not on PATH; `make bench` installs it")
        print(f"{'input':24} {'engine':8} {'seconds':>8} {'MiB':>6} {' '.join(f'{name:>8}' for name in PHASES)}")
        for each in chosen:
            if each in parts:
                parts[each]()
            else:
                (bench.corpus if Path(each).is_dir() else bench.beside_peer)(Path(each))
    print(f"{len(bench.missed)} targets missed")
    return int(bool(bench.missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
