"""Compare the predicted numbers of allocations and copies with what LLVM 22 inserts.

Usage: python -m bench.costs [FOLDER | FILE | NUMBER_OF_GENERATED_PROGRAMS]...
"""

import sys
from pathlib import Path

from tests.support.compilers import compiler
from tests.support.inserted import predicted_counts, real_counts
from tests.support.programs import program

TARGET = 0.95


def inputs(argument):
    if argument.isdigit():
        return {f"seed {seed}": program(seed) for seed in range(int(argument))}
    path = Path(argument)
    return {str(file): file.read_text() for file in (sorted(path.rglob("*.mlir")) if path.is_dir() else [path])}


def main(arguments):
    if not arguments:
        sys.exit(__doc__)
    if not compiler("llvm-22"):
        sys.exit("not on PATH: mlir-opt-22")
    missed = False
    for argument in arguments:
        texts = inputs(argument)
        real = {name: counts for name, counts in zip(texts, real_counts(list(texts.values())), strict=True) if counts}
        predicted = dict(zip(real, predicted_counts([texts[name] for name in real]), strict=True))
        wrong = [name for name in real if predicted[name] != real[name]]
        for name in wrong:
            print(f"  {name}: predicted {predicted[name]}, inserted {real[name]}")
        share = 1 - len(wrong) / len(real) if real else 0
        print(
            f"{argument}: {len(real) - len(wrong)} of {len(real)} agree ({share:.1%}); "
            f"{sum(map(any, real.values()))} of them allocate or copy; {len(texts) - len(real)} more do not bufferize"
        )
        missed |= share < TARGET
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
