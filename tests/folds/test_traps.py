"""Programs written to break a fold, and twins of them that it must still fold. Each file is named after its fold.

`// PRINTS:` has the numbers that a program prints, and `// PRINTS WITH COPIES:` those under `copy-before-write` if they
differ. They are poison where LLVM 22 takes a partial write for a whole one, and does not copy its destination.
`// FOLDS:` marks a twin.
"""

import re
from pathlib import Path

import pytest

from tests.support.differential import Runner, fold_each
from tests.support.execution import SEPARATOR, needs_llvm

FILES = sorted((Path(__file__).parents[2] / "fixtures/traps").glob("*.mlir"))


def directive(name, program):
    return " ".join(re.findall(rf"// {name}: (.*)", program))


def numbers(run):
    return run.fault or " ".join(re.findall(r"[^\s(),]+", run.printed))


@needs_llvm
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_traps_print_what_they_did_and_their_twins_fold(path):
    programs = path.read_text().split(SEPARATOR)
    runner, wrong = Runner(), []
    for only in ([path.stem], []):
        folded = fold_each(programs, only)
        printed = runner.both([run.printed or program for program, (run, _) in zip(programs, folded, strict=True)])
        for program, (run, folds), pair in zip(programs, folded, printed, strict=True):
            title, usual = program.strip().partition("\n")[0], directive("PRINTS", program)
            expected, found = [usual, directive("PRINTS WITH COPIES", program) or usual], list(map(numbers, pair))
            if run.fault or found != expected:
                wrong.append(f"{title} After {', '.join(folds)}: {run.fault or found}, not {expected}")
            elif only and directive("FOLDS", program) and not folds:
                wrong.append(f"{title} It is not folded.")
    assert not wrong, "\n".join(dict.fromkeys(wrong))
