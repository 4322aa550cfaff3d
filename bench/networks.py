"""Copies, peak, run time and heap of whole networks: as lowered, after the best upstream recipe, and folded.

Usage: python -m bench.networks [--calls N] [--aim COST] FILE...

Each file has one function on tensors. It fails if a folded network gives other bits, or runs over 3% slower.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import whycopy
from bench import driver
from tests.support.execution import mlir_opt
from whycopy.frontend.types import parse_type

MOST_SLOWDOWN = 1.03
MIB = 2**20
BUFFERIZE = ["--one-shot-bufferize=bufferize-function-boundaries", "--canonicalize", "--cse", "--canonicalize"]
FREE = ["--buffer-deallocation-pipeline", "--optimize-allocation-liveness"]
DECOMPOSITION = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.tensor.decompose_concat
      transform.apply_patterns.linalg.decompose_pad
    } : !transform.any_op
    transform.yield
  }
}
"""


class Buffers(NamedTuple):
    copies: int
    peak: int
    """In bytes, of the buffers of static size."""
    ir: str


def recipes(library):
    fuse = ["--linalg-generalize-named-ops", "--linalg-fold-unit-extent-dims", "--linalg-fuse-elementwise-ops"]
    decompose = [f"--transform-preload-library=transform-library-paths={library}", "--transform-interpreter"]
    return {
        "fuse": fuse[2:],
        "generalize, fuse": fuse,
        "fuse, decompose, eliminate": [*fuse[2:], *decompose, "--eliminate-empty-tensors"],
        "generalize, fuse, decompose, eliminate": [*fuse, *decompose, "--eliminate-empty-tensors"],
    }


def buffers(text, *passes):
    """What LLVM 22 makes of it, with each buffer freed after its last use."""
    buffered = mlir_opt(text, *passes, *BUFFERIZE)
    freed, live, peak = mlir_opt(buffered, *FREE), {}, 0
    for made, type, gone in re.findall(r"(%\w+) = memref\.alloc\(.* : (memref<.*>)|memref\.dealloc (%\w+)", freed):
        live |= {made: parse_type(type).bytes or 0} if made else {gone: 0}
        peak = max(peak, sum(live.values()))
    return Buffers(buffered.count("memref.copy "), peak, freed)


def best_upstream(text):
    """The recipe with the fewest copies, and then the lowest peak."""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as library:
        library.write(DECOMPOSITION)
        library.flush()
        results = {}
        for name, passes in recipes(library.name).items():
            try:
                results[name] = buffers(text, *passes)
            except ChildProcessError as error:
                print(f"  `{name}` fails: {str(error).splitlines()[0][:160]}", file=sys.stderr)
    return min(results.items(), key=lambda item: item[1][:2])


def compare(path, calls, aim):
    """Prints the rows of one network, and gives its faults."""
    text = path.read_text(encoding="utf-8")
    folded = whycopy.fold(text, whycopy.Options(model="llvm-22", aim=aim)).text
    recipe, upstream = best_upstream(text)
    forms = {"as lowered": buffers(text), f"upstream: {recipe}": upstream, "folded": buffers(folded)}
    runs = {name: driver.measure(form.ir, calls) for name, form in forms.items() if calls}
    for name, form in {**forms, "folded, then CSE": buffers(folded, "--canonicalize", "--cse")}.items():
        ran = f"{run.seconds:.2f} | {run.heap_bytes / MIB:.1f}" if (run := runs.get(name)) else " | "
        print(f"| {path.stem} | {name} | {form.copies} | {form.peak / MIB:.1f} | {ran} |", flush=True)
    if calls:
        before, after = runs["as lowered"], runs["folded"]
        yield from ["gives other bits"] * (after.digests != before.digests)
        yield from ["gives the same bits for other inputs, so they prove nothing"] * (len(set(before.digests)) < calls)
        yield from [f"takes {after.seconds / before.seconds:.2f} times as long"] * (
            after.seconds > MOST_SLOWDOWN * before.seconds
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--calls", type=int, default=2, help="how often each program runs; 0 only counts")
    parser.add_argument("--aim", default="copies")
    arguments = parser.parse_args()
    print("| Network | Form | Copies | Peak, MiB | Seconds | Heap, MiB |\n|---|---|---|---|---|---|")
    faults = [
        f"{path.stem} {fault}" for path in arguments.files for fault in compare(path, arguments.calls, arguments.aim)
    ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
