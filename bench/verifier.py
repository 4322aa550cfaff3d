"""Hold the verifier against a compiler on programs with one small change each.

python -m bench.verifier [--compiler PROGRAM] [--count N] [--seed N] [--show N] [FOLDER...]
"""

import argparse
import random
import re
import subprocess
from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from pathlib import Path

from tests.support.reading import FIXTURES
from whycopy.frontend.parser import parse
from whycopy.frontend.source import Source
from whycopy.frontend.verifier import violations

VALUE, NUMBER = re.compile(r"%[\w.$]+(?:#\d+)?"), re.compile(r"(?<=[<x\[ (])(?:\d+|\?)(?=[x\],)])")
TYPE = re.compile(r"(?:tensor|memref)<[^<>]*>|\b(?:f32|index)\b")
LIST_ITEM = re.compile(r", %[\w.$]+|%[\w.$]+, |(?<=[\[(])%[\w.$]+(?=[\])])|, d?\d+")


def mutated(text, rng):
    """The mistakes of a rewriter: a wrong value, size or type, an entry too few or too many, a misplaced line."""
    kind = rng.choice([VALUE, VALUE, NUMBER, TYPE, LIST_ITEM, "retype", "move"])
    if kind == "move":
        lines = text.splitlines(keepends=True) or [""]
        place = rng.randrange(len(lines))
        line = lines.pop(place)
        lines.insert(max(place + rng.randint(-6, 6), 0), line)
        return "".join(lines)
    found = list((TYPE if kind == "retype" else kind).finditer(text))
    if not found:
        return text
    place = rng.randrange(len(found))
    old, other = found[place], rng.choice(found[max(place - 12, 0) : place + 4])[0]
    if kind == "retype":
        # Changed everywhere, a type still fits each use, so that only the operations' own rules can object.
        return text.replace(old[0], NUMBER.sub(rng.choice(["?", "1", "3"]), old[0], count=1))
    new = rng.choice(["", old[0] * 2]) if kind is LIST_ITEM else other
    return text[: old.start()] + new + text[old.end() :]


def rejections(compiler, texts):
    """The compiler's first error for each text; empty if it accepts it."""
    pieces = [f"{text}\n// -----\n" for text in texts]
    command = [compiler, "--split-input-file", "--allow-unregistered-dialect", "-o", "/dev/null"]
    done = subprocess.run(command, input="".join(pieces), capture_output=True, text=True, errors="replace")
    if done.returncode < 0:
        half = len(texts) // 2
        return rejections(compiler, texts[:half]) + rejections(compiler, texts[half:]) if half else ["a crash"]
    starts, errors = list(accumulate((piece.count("\n") for piece in pieces), initial=0)), [""] * len(texts)
    for line, cause in re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.M):
        place = bisect_right(starts, int(line) - 1) - 1
        errors[place] = errors[place] or cause
    return errors


def objections(text):
    """The parser's errors, and the verifier's."""
    chunks, errors = parse(Source("<mutant>", text))
    found = [f"{each.op.name}: {each.cause}" for chunk in chunks for each in violations(chunk)]
    return [error.cause for error in errors], found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[FIXTURES])
    parser.add_argument("--compiler", default="iree-opt")
    for name, default in (("count", 2000), ("seed", 0), ("show", 20)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    paths = sorted(path for folder in options.folders for path in folder.rglob("*.mlir") if path.stat().st_size < 8000)
    seeds = [re.sub(r"//.*", "", chunk) for path in paths for chunk in path.read_text().split("// -----")]
    seeds = [seed for seed, error in zip(seeds, rejections(options.compiler, seeds), strict=True) if not error]
    rng = random.Random(options.seed)
    texts = sorted({mutated(rng.choice(seeds), rng) for _ in range(options.count)} | set(seeds))
    tally, missed, false = Counter(), Counter(), Counter()
    for text, error in zip(texts, rejections(options.compiler, texts), strict=True):
        unparsed, found = objections(text)
        if error:
            tally["rejected"] += 1
            tally["caught by the parser" if unparsed else "caught by the verifier" if found else "missed"] += 1
            missed.update([] if unparsed or found else [re.sub(r"\d+|<.*>", "_", error)[:150]])
        else:
            tally["accepted"] += 1
            false.update((unparsed + found)[:1])
    for title, counter in (("missed", missed), ("false alarm", false)):
        for cause, count in counter.most_common(options.show):
            print(f"{title} {count:4} {cause}")
    print(*(f"{count} {name}" for name, count in sorted(tally.items())), f"{false.total()} false alarms", sep=", ")
    return bool(false)


if __name__ == "__main__":
    raise SystemExit(main())
