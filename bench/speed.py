"""Time whycopy beside `iree-opt`'s One-Shot analysis, as whole processes, and check the targets.

Usage: python -m bench.speed [PART...] [MLIR_FILE...] [FOLDER...]

The parts are peer, growth, fold-growth, huge, engines, start-up, wide, rules, edit and corpus. Without arguments, all
of them run. A file is timed beside the peer, and a folder as a corpus.
"""

import os
import shutil
import sys
import tempfile
from itertools import product
from pathlib import Path
from statistics import median

from bench import corpus
from bench.processes import ANALYZE, PEER, PHASES, best, measure, peer_command
from bench.shapes import SHAPES
from whycopy.datalog.engines import available_engines

GIB = 1024
TAUGHT = Path(__file__).parents[1] / "fixtures/dialects/signal.dl"
# The peer needs many minutes on some shapes. It is stopped at this multiple of our time, which bounds the ratio.
PATIENCE = 60
# How many times the peer's time `analyze` may take, by the name of the file.
MOST_TIMES_THE_PEER = {"minilm-for.mlir": 8, "densenet121.mlir": 1.8}
FOLD = [ANALYZE[0], "fold", "--config", "none", "--no-cache", "--engine", "clingo"]
UNCACHED = [*ANALYZE, "--no-cache", "--engine", "clingo"]


def in_turns(commands, rounds):
    """The seconds of each command in each round. A shared machine changes its speed from one minute to the next."""
    return list(zip(*([measure(command).seconds for command in commands] for _ in range(rounds)), strict=True))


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
        return {engine: self.ours(path, engine, repeats) for engine in available_engines()}

    def verdict(self, text, holds):
        print(f"  {'ok    ' if holds else 'MISSED'} {text}", flush=True)
        self.missed += [] if holds else [text]

    def peer(self):
        for shape in ("chain", "shared", "slices", "ladder"):
            path = self.file(shape, 1000)
            ours = self.on_each_engine(path, repeats=3)["clingo"]
            peer = measure(peer_command(path), PATIENCE * ours.seconds)
            ratio, bound = peer.seconds / ours.seconds, "" if peer.finished else "more than "
            self.verdict(f"{shape}: the peer takes {bound}{peer.seconds:.0f} s, {ratio:.0f} times ours", ratio >= 50)

    def growth(self):
        for shape, engine in product(SHAPES, available_engines()):
            small, large = (self.ours(self.file(shape, size), engine) for size in (1000, 10_000))
            slower, larger = large.seconds / small.seconds, large.mebibytes / small.mebibytes
            text = f"{shape}: 10 times the input takes {slower:.1f} times the time and {larger:.1f} times the memory"
            self.verdict(f"{engine}, {text}", slower <= 15 and larger <= 12 and large.mebibytes < GIB)

    def fold_growth(self):
        for shape, engine in product(("concats", "pads", "backed", "scans"), available_engines()):
            large, small = ([*FOLD, "--engine", engine, self.file(shape, size)] for size in (5000, 500))
            self.compare(f"{engine}, fold on {shape} at 5000, against 500", large, small, 15, rounds=1)

    def huge(self):
        small, large = self.ours(self.file("chain", 10_000), repeats=2), self.ours(self.file("chain", 200_000))
        slower = large.seconds / small.seconds
        text = f"chain: 20 times the input takes {slower:.1f} times the time, in {large.mebibytes / GIB:.1f} GiB"
        self.verdict(text, slower <= 30 and large.mebibytes <= 1.5 * GIB)

    def start_up(self):
        for path in (self.file("chain", 9), self.file("ladder", 2), self.file("scratch-loops", 3)):
            self.on_each_engine(path)
            commands = [sys.executable, "-c", "import lark, typer"], [*ANALYZE, "--no-cache", path]
            floor, ours = map(median, in_turns(commands, 15))
            ratio = ours / floor
            self.verdict(f"{path.stem}: {ratio:.1f} times the {floor:.2f} s of importing lark and typer", ratio <= 5)

    def corpus(self, folder=None):
        for text, holds in corpus.verdicts(folder):
            self.verdict(text, holds)

    def compare(self, what, slow, quick, most, rounds=3):
        first, second = map(median, in_turns([slow, quick], rounds))
        self.verdict(f"{what}: {first / second:.1f} times {second:.2f} s; at most {most}", first / second <= most)

    def wide(self):
        for name, command, shape, size in (("analyze", UNCACHED, "carried", 60), ("fold", FOLD, "producers", 20)):
            large, small = ([*command, self.file(shape, each)] for each in (10 * size, size))
            self.compare(f"{name} on {shape} at {10 * size}, against {size}", large, small, 5)

    def rules(self):
        plain = [*UNCACHED, self.file("chain", 9)]
        self.compare("20 lines with --rules, against without", [*plain, "--rules", TAUGHT], plain, 1.2, rounds=15)

    def edit(self):
        """Each function has 20 layers. The edit adds a line to the first, which moves all the others."""
        path, command, times = self.folder / "module.mlir", [*ANALYZE, "--engine", "clingo"], []
        for attempt in range(3):
            names = (f"@f{attempt}_{os.urandom(8).hex()}" for _ in range(100))
            text = "".join(SHAPES["shared"](20).replace("@main", name) for name in names)
            for version in (text, text.replace("  return", "  %unused = arith.negf %x : f32\n  return", 1)):
                path.write_text(version)
                times.append(measure([*command, path]).seconds)
        first, again = median(times[::2]), median(times[1::2])
        text = f"100 functions after one is edited: {again / first:.2f} times the first {first:.2f} s; at most 0.3"
        self.verdict(text, again / first <= 0.3)

    def auto(self, path):
        """Within a fifth, as the engines are that close around the size at which `auto` changes over."""
        if len(engines := available_engines()) > 1:
            commands = [[*UNCACHED, "--engine", engine, path] for engine in ("auto", *engines)]
            chosen, *each = map(min, in_turns(commands, 3))
            times = ", ".join(f"{engine} {seconds:.2f} s" for engine, seconds in zip(engines, each, strict=True))
            self.verdict(f"{path.name}: auto takes {chosen:.2f} s; {times}", chosen <= 1.2 * min(each))

    def engines(self):
        for shape, size in product(("chain", "pads"), (100, 5000)):
            self.auto(self.file(shape, size))

    def beside_peer(self, path):
        self.on_each_engine(path)
        self.auto(path)
        most, peer = MOST_TIMES_THE_PEER.get(path.name, 10), peer_command(path)
        ours, theirs = in_turns([[*UNCACHED, path], peer], 3)
        ratio = max(one / other for one, other in zip(ours, theirs, strict=True))
        text = f"{path.name}: up to {ratio:.1f} times the peer's {median(theirs):.2f} s; at most {most}"
        self.verdict(text, ratio <= most)
        if path.name == "densenet121.mlir":
            self.compare("fold, against the peer's analysis", [*FOLD, path], peer, 7)
            for format in ("sarif", "html"):
                self.compare(f"{format}, against fold", [*UNCACHED, "--format", format, path], [*FOLD, path], 1.4)


def main(arguments):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        # A cache of its own, with the translated rules in it before anything is timed.
        os.environ["WHYCOPY_CACHE"] = str(bench.folder / "cache")
        measure([*UNCACHED, "--rules", TAUGHT, bench.file("chain", 9)])
        alone = {"growth": bench.growth, "fold-growth": bench.fold_growth, "huge": bench.huge, "engines": bench.engines}
        alone |= {"start-up": bench.start_up, "wide": bench.wide, "rules": bench.rules, "edit": bench.edit}
        parts = {"peer": bench.peer, **alone, "corpus": bench.corpus}
        chosen = arguments or list(parts)
        if not shutil.which(PEER) and set(chosen) - set(alone):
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
