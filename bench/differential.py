"""Run generated programs before and after each fold. Each module of tests/generators/ has those of one fold.

Usage: python -m bench.differential [PROGRAMS_FOR_EACH_FOLD [FOLD...]]
"""

import sys
from importlib import import_module

from tests.support.execution import MLIR_OPT, differential, examples
from whycopy.folds import all_folds

BATCH = 50
LEAST_FIRING = 0.2


def main(count="500", *folds):
    if not MLIR_OPT:
        sys.exit("mlir-opt-22 is not on PATH")
    failed = False
    for fold in folds or all_folds():
        programs = examples(import_module(f"tests.generators.{fold.replace('-', '_')}").programs(), int(count))
        batches = [differential(fold, programs[start : start + BATCH]) for start in range(0, len(programs), BATCH)]
        fired, wrong = sum(fired for fired, _ in batches), [pair for _, pairs in batches for pair in pairs]
        print(f"{fold}: fired on {fired} of {len(programs)} programs; {len(wrong)} print something else", flush=True)
        for before, after in sorted(wrong, key=lambda pair: len(pair[0]))[:1]:
            print(f"// before\n{before}\n// after\n{after}")
        failed = failed or bool(wrong) or fired < LEAST_FIRING * len(programs)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
