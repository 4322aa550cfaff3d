"""Compare whycopy with the real compilers on generated programs, under options that are drawn at random.

A program agrees if whycopy predicts whether the pass fails, each decision, and the numbers of allocations and copies.

Usage: python -m bench.oracle [SETS_OF_OPTIONS [FIRST_SEED]]
"""

import sys
from collections import Counter

from tests.support.compilers import PROGRAMS, compiler, disagreements
from tests.support.pipelines import option_string, view_program
from tests.support.programs import program
from whycopy.base.options import Options

PROGRAMS_OF_EACH_KIND = 20


def main(count=40, first=0):
    if missing := [name for model, name in PROGRAMS.items() if not compiler(model)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    totals = Counter()
    for seed in range(first, first + count):
        model = list(PROGRAMS)[seed % len(PROGRAMS)]
        words = option_string(seed, model)
        seeds = range(seed * PROGRAMS_OF_EACH_KIND, (seed + 1) * PROGRAMS_OF_EACH_KIND)
        texts = {f"{make.__name__}({each})": make(each) for make in (program, view_program) for each in seeds}
        if "dialect-filter" in words:
            # The filter crashes on an operation that has no registered dialect.
            texts = {name: text for name, text in texts.items() if '"other.op"' not in text}
        wrong, real = disagreements(list(texts.values()), Options(model=model, one_shot_bufferize=words))
        for index, difference in wrong.items():
            print(f'{model} "{words}" {list(texts)[index]}: {difference}', flush=True)
        totals.update(difference.partition(":")[0] for difference in wrong.values())
        totals.update(compared=len(real), wrong=len(wrong), bufferized=sum(not each.fails for each in real.values()))
    print(
        f"{totals['compared'] - totals['wrong']} of {totals['compared']} agree, "
        f"of which the compilers bufferize {totals['bufferized']}; "
        f"{totals['decisions']} differ in a decision, {totals['failure']} in failing, {totals['counts']} in a count"
    )
    return int(totals["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
