"""Check `precise`, `unsafe-in-place` and `needless-copy` by running generated programs on a small interpreter.

Usage: python -m bench.soundness [PROGRAMS [FIRST_SEED]]
"""

import sys

from tests.support.programs import program
from tests.support.soundness import Outcome, run_with_decisions

BATCH = 50


def outcome(seeds, model):
    total = Outcome(*(set() for _ in Outcome._fields))
    for start in range(0, len(seeds), BATCH):
        batch = seeds[start : start + BATCH]
        found = run_with_decisions([program(seed, forced_writes=False) for seed in batch], model)
        for kept, indices in zip(total, found, strict=True):
            kept.update(batch[index] for index in indices)
    return total


def main(count=2300, first_seed=0):
    seeds = range(first_seed, first_seed + count)
    precise = outcome(seeds, "precise")
    print(f"precise: {len(precise.wrong)} of {len(precise.accepted)} programs compute wrong values", flush=True)
    old = outcome(seeds, "llvm-22")
    print(f"llvm-22: {len(old.wrong)} of {len(old.accepted)} do, {len(old.wrong - old.warned)} without unsafe-in-place")
    print(f"llvm-22: {len(old.spared)} have a needless-copy, and {len(old.wrong_when_spared)} go wrong without it")
    failed = {"precise": precise.wrong, "missed": old.wrong - old.warned, "needed": old.wrong_when_spared}
    for name, seeds in failed.items():
        if seeds:
            print(f"{name}: seeds {sorted(seeds)}")
    return int(any(failed.values()))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
