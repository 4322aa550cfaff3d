"""Disturb generated programs on which a fold fires, and run them before and after folding.

Each round takes one fold and one seed, so `--fold NAME --seed N --programs 1` repeats it. Programs that a fold breaks
are saved with their results, and `--shrink FILE` makes one of them smaller.
"""

import argparse
import gc
import re
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

from tests.generators.disturbances import DISTURBANCES
from tests.support.differential import CHECKED, FOLDED, Outcome, Runner, attack, judge
from tests.support.execution import MLIR_OPT
from tests.support.shrinking import shrink
from whycopy.folds import all_folds

LEAST_FIRING = 0.3


def _arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=10_000, help="how many disturbed programs to check, at least")
    parser.add_argument("--fold", action="append", choices=list(all_folds()), help="take only this fold's programs")
    parser.add_argument("--disturbance", action="append", choices=DISTURBANCES, help="draw only this disturbance")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=Path("build/differential"), help="for failures and past runs")
    parser.add_argument("--shrink", type=Path, metavar="FILE", help="print a smaller form of a saved failure")
    return parser.parse_args()


def _round(arguments, seed, fold):
    return attack(fold, seed, Runner(arguments.folder / "runs.sqlite"), arguments.disturbance or DISTURBANCES)


def _save(path, program, disturbances, verdict, only):
    notes = [
        f"disturbances: {' '.join(disturbances)}",
        f"only: {' '.join(only)}",
        f"applied: {' '.join(verdict.folds)}",
    ]
    notes.append(verdict.reason.partition("\n")[0])
    path.write_text(program + "".join(f"\n// {note}" for note in notes) + "\n", newline="")
    if verdict.folded:
        path.with_suffix(".folded.mlir").write_text(verdict.folded, newline="")
    print(f"{path} ({', '.join(disturbances) or 'undisturbed'}; {', '.join(verdict.folds)}): {notes[-1][:160]}")


def _checked(counts):
    return sum(counts[outcome] for outcome in CHECKED)


def _folded(counts):
    return sum(counts[outcome] for outcome in FOLDED)


def _search(arguments):
    """The outcomes of the plain programs, of the disturbed ones, and of those by fold and by disturbance."""
    folds, plain, total, parts = arguments.fold or list(all_folds()), Counter(), Counter(), defaultdict(Counter)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for seed in count(arguments.seed):
            for fold, found in zip(folds, pool.map(partial(_round, arguments, seed), folds), strict=True):
                plain.update(verdict.outcome for _, _, verdict in found.plain)
                for _, disturbances, verdict in found.disturbed:
                    for counts in (total, parts[fold], *(parts[name] for name in disturbances)):
                        counts[verdict.outcome] += 1
                for number, (program, disturbances, verdict) in enumerate(found.plain + found.disturbed):
                    if verdict.outcome is Outcome.BROKEN:
                        path = arguments.folder / f"{fold}-{seed}-{number}.mlir"
                        _save(path, program, disturbances, verdict, found.only if disturbances else [fold])
                progress = f"{total.total()} made, {_checked(total)} checked, {_folded(total)} folded"
                print(f"up to {fold}, seed {seed}: {progress}, {total[Outcome.BROKEN]} broken", flush=True)
            # The second test ends a search in which no fold fires at all.
            if _checked(total) >= arguments.programs or plain.total() > 100 + 10 * total.total():
                return plain, total, {name: parts[name] for name in [*folds, *DISTURBANCES] if name in parts}


def _report(plain, total, parts):
    print(f"\n{'':24}{'made':>8}{'checked':>9}{'folded':>8}{'broken':>8}")
    for name, counts in [*parts.items(), ("undisturbed", plain)]:
        print(f"{name:24}{counts.total():8}{_checked(counts):9}{_folded(counts):8}{counts[Outcome.BROKEN]:8}")
    print(f"\nOf {total.total():,} disturbed programs, {_checked(total):,} were checked:")
    for outcome in Outcome:
        print(f"{total[outcome]:8,} {outcome.value}")


def _shrink(path, runner):
    program = path.read_bytes().decode()
    only = " ".join(re.findall(r"// only: (.*)", program)).split()
    if judge([program], only, runner)[0].outcome is not Outcome.BROKEN:
        sys.exit(f"no fold breaks {path}")
    smaller = shrink(program, only, runner)
    verdict = judge([smaller], only, runner)[0]
    print(f"{smaller}\n// applied: {' '.join(verdict.folds)}\n// {verdict.reason.splitlines()[0]}")


def main():
    arguments = _arguments()
    # As in the command, which would otherwise scan its IR again and again.
    gc.set_threshold(1_000_000, 50, 50)
    if not MLIR_OPT:
        sys.exit("mlir-opt-22 is not on PATH")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    if arguments.shrink:
        return _shrink(arguments.shrink, Runner(arguments.folder / "runs.sqlite"))
    plain, total, parts = _search(arguments)
    _report(plain, total, parts)
    rare = _folded(total) < LEAST_FIRING * max(_checked(total), 1)
    if rare:
        print(f"A fold fired on less than {LEAST_FIRING:.0%} of them.")
    return int(rare or bool(total[Outcome.BROKEN] + plain[Outcome.BROKEN]))


if __name__ == "__main__":
    sys.exit(main())
