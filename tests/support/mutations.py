"""Random damage to MLIR text, and the check that any text gives a result or a clean error."""

import contextlib
import re

import whycopy
from tests.support.reading import FIXTURES
from whycopy.base.findings import Problem
from whycopy.facts import LOWERINGS, lower
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source, decode
from whycopy.frontend.verifier import violations
from whycopy.reports.explanation import render_problem

OPTIONS = whycopy.Options(engine="clingo")
TOKEN = re.compile(r"\s+|[%^@#!]?[\w$.]+|->|.", re.DOTALL)
ODDITIES = [
    *'()[]{}<>"%^@#!:,=-?*\\\n\r\t\0é\ufeff\udce9',
    *["->", "//", "\n// -----\n", "{-#", "#-}", "loc(", "loc(#loc)", "#1", ":3", "()", "[]", "{}", "tensor<*xf32>"],
    *["0", "-1", "0x", "1.5", "4294967296", "9" * 5000, "(" * 2000 + ")" * 2000, "\n// -----// IR Dump A //----- //\n"],
]


def seeds(*folders):
    paths = sorted(
        path for folder in (FIXTURES, *folders) for kind in ("*.mlir", "*.log") for path in folder.rglob(kind)
    )
    return [decode(path.read_bytes()) for path in paths if path.stat().st_size < 20_000]


def mutated(text, random):
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        by_line = random.random() < 0.2
        parts = (text.splitlines(keepends=True) if by_line else TOKEN.findall(text)) or [""]
        place, other = random.randrange(len(parts)), random.randrange(len(parts))
        kind = random.choice(["delete", "copy", "swap", "oddity", "alike", "alike", "alike", "number", "empty", "cut"])
        if kind == "delete":
            del parts[place : place + random.choice([1, 1, 2, 3, 5])]
        elif kind == "copy":
            parts[place:place] = parts[other : other + random.choice([1, 3])]
        elif kind == "swap":
            parts[place], parts[other] = parts[other], parts[place]
        elif kind == "oddity":
            parts[place : place + random.randrange(2)] = [random.choice(ODDITIES)]
        elif kind == "alike":
            # A value for a value or a name for a name often still parses, and so reaches the analysis.
            first = random.choice(["%", "%", "^", "#", parts[place][:1]])
            if alike := [index for index, part in enumerate(parts) if part.startswith(first)]:
                parts[random.choice(alike)] = parts[random.choice(alike)]
        elif kind == "number":
            numbers = ["0", "-1", "3", "?", "4294967296", "9" * 19, "9" * 5000, "0x10", "1.5"]
            parts = [_replace_one(r"(?<![\w%#])\d+", random.choice(numbers), "".join(parts), random)]
        elif kind == "empty":
            parts = [_replace_one(r"(?<=[(\[{])[^][(){}]+(?=[)\]}])", "", "".join(parts), random)]
        else:
            del parts[place:]
        text = "".join(parts)
    return text


def _replace_one(pattern, replacement, text, random):
    start, end = random.choice([match.span() for match in re.finditer(pattern, text)] or [(0, 0)])
    return text[:start] + replacement + text[end:]


def read_cleanly(text):
    """Parse, verify, lower to every fact, and show each error. Returns whether all of the text parsed."""
    source = Source("mutant.mlir", text)
    chunks, errors = parse(source)
    for error in errors:
        assert 1 <= error.line <= source.line_count + 1
        shown = render_problem(source, Problem(error.line, error.column, error.cause))
        assert shown.startswith(f"mutant.mlir:{error.line}:{error.column}: error: ")
    assert all(violation.cause for chunk in chunks for violation in violations(chunk))
    program = Program(chunks)
    for relation in LOWERINGS:
        lower(program, relation)
    return not errors


def analyze_cleanly(text):
    assert str(whycopy.explain(text, OPTIONS))
    # A fold that goes wrong on an invalid program says so, and leaves the input as it was.
    with contextlib.suppress(whycopy.FoldError):
        assert not parse(Source("folded.mlir", whycopy.fold(text, OPTIONS).text))[1]
