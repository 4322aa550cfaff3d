import re
import shutil
import subprocess
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import whycopy
from tests.support.mutations import analyze_cleanly, mutated, read_cleanly, seeds
from tests.support.reading import FIXTURES, decisions

NAMES = ["running-sum.mlir", "syntax/known-ops.mlir", "syntax/known-ops.generic.mlir", "syntax/other-dialects.mlir"]


def program(name):
    return re.sub("//.*", "", (FIXTURES / name).read_text())


programs = st.sampled_from(NAMES).map(program)
randoms = st.randoms(use_true_random=True)
original_decisions = cache(decisions)
SEEDS = seeds()


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def outside_types(pattern, replace, text):
    """Types, attributes and strings are single tokens, which a comment cannot be put into."""
    return re.sub(rf'(\w<[^{{\n]*>|"[^"\n]*")|{pattern}', lambda match: match[1] or replace(match[0]), text)


@examples(60)
@given(st.sampled_from(range(len(SEEDS))), randoms)
def test_any_mutation_gives_facts_or_a_clean_error(seed, random):
    read_cleanly(mutated(SEEDS[seed], random))


@examples(4)
@given(st.sampled_from([NAMES[0], NAMES[3]]).map(program), randoms)
def test_any_mutation_that_parses_is_explained_and_folded(text, random):
    mutants = (mutated(text, random) for _ in range(200))
    analyze_cleanly(next(filter(read_cleanly, mutants)))


@examples(4)
@given(programs, randoms)
def test_renaming_values_changes_no_decision(text, random):
    names = sorted(set(re.findall(r"%\w+", text)))
    numbers = random.sample(range(len(names)), len(names))
    renamed = {
        name: f"%{random.choice(['', 'v', 'a.b-', '$_'])}{number}" for name, number in zip(names, numbers, strict=True)
    }
    assert decisions(re.sub(r"%\w+", lambda name: renamed[name[0]], text)) == original_decisions(text)


@examples(4)
@given(programs, randoms)
def test_respacing_changes_no_decision(text, random):
    # Where an unknown syntax ends can depend on its lines, so those stay.
    spaces = [" ", "\t", "   "] + ["\n", "\r\n  "] * (" x." not in text)
    spaced = outside_types(r"(?<=\S) +", lambda _: random.choice(spaces), text)
    assert decisions(spaced) == original_decisions(text)


@pytest.mark.parametrize("name", NAMES[:3])
def test_a_program_on_one_line_has_the_same_decisions(name):
    text = program(name)
    assert decisions(" ".join(text.split())) == original_decisions(text)


@examples(4)
@given(programs, randoms, st.text(st.characters(exclude_characters="\n\r\0"), max_size=20))
def test_comments_change_no_decision(text, random, words):
    comments = ["", f" // a {words}", ' // %x = "({[<', " // CHECK: } // -----"]
    commented = re.sub("\n", lambda _: random.choice(comments) + "\n", text)
    assert decisions(commented) == original_decisions(text)


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic", "--mlir-print-debuginfo"]])
@pytest.mark.parametrize("name", NAMES[:2])
def test_printing_changes_no_decision(name, flags):
    printed = subprocess.run(
        ["mlir-opt-22", FIXTURES / name, *flags], capture_output=True, text=True, check=True
    ).stdout
    assert sorted(decisions(printed), key=str) == sorted(original_decisions(program(name)), key=str)


@examples(6)
@given(randoms)
def test_a_fold_with_nothing_to_do_returns_the_same_bytes(random):
    text = (FIXTURES / "syntax/other-dialects.mlir").read_text()
    text = "\ufeff" + re.sub("\n", lambda _: random.choice(["\n", "\r\n", " \t\n\n", " // caf\udce9\n"]), text).rstrip()
    assert whycopy.fold(text).text == text
