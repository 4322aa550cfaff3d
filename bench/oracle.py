"""Compare whycopy with the real compilers on generated programs, under every option that changes a decision.

Usage: python -m bench.oracle [PROGRAMS_FOR_EACH_SETTING [FIRST_SEED]]
"""

import sys
from itertools import product

from tests.support.compilers import PROGRAMS, compiler, disagreements
from tests.support.programs import program
from whycopy.base.options import Heuristic, Options

BATCH = 100


def main(count=500, seed=0):
    if missing := [name for model, name in PROGRAMS.items() if not compiler(model)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    settings = [{"heuristic": heuristic, "allow_return_allocs_from_loops": True} for heuristic in Heuristic]
    settings += [{"function_boundaries": False, "allow_return_allocs_from_loops": True}, {}]
    failures = 0
    for model, setting in product(PROGRAMS, settings):
        options, accepted, wrong = Options(model=model, **setting), 0, {}
        for first in range(seed, seed + count, BATCH):
            found, compiled = disagreements(
                [program(each) for each in range(first, min(first + BATCH, seed + count))], options
            )
            accepted += compiled
            wrong |= {first + index: difference for index, difference in found.items()}
        words = " ".join(f"{name}={value}" for name, value in setting.items()) or "defaults"
        print(f"{model} {words}: {count - len(wrong)} of {count} agree ({accepted} accepted)", flush=True)
        for failed, difference in sorted(wrong.items())[:5]:
            print(f"  seed {failed}: {difference}")
        failures += len(wrong)
        seed += count
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
