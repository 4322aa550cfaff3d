"""Rounds and trials: what is kept, what is refused, and how much work that takes."""

from dataclasses import replace

import pytest

import whycopy
from tests.support.copies import fill, function, refusals
from whycopy.folds import all_folds, drafts
from whycopy.folds.edits import Edit, Rewrite
from whycopy.folds.rewriter import FoldError, fold_source
from whycopy.folds.trials import MOST_TRIALS
from whycopy.frontend.source import Source

ARGUMENTS = "%t: T4, %x: i32, %i: index"
SWAP = "%w = tensor.insert %x into %t[%i] : T4\n%old = tensor.extract %t[%i] : T4\nreturn %w, %old : T4, i32"
CALL = "%{0}:2 = call @{1}(%{2}, %x, %i) : (T4, i32, index) -> (T4, i32)"


@pytest.fixture
def parsed(monkeypatch):
    """The texts that the rewriter parses."""
    texts, parse = [], drafts.parse
    monkeypatch.setattr(drafts, "parse", lambda source, split: texts.append(source.text) or parse(source, split=split))
    return texts


def swaps(count, name="f"):
    lines = []
    for k in range(count):
        lines += [f"%t{k + 1} = tensor.insert %x into %t{k}[%i] : T4", f"%old{k} = tensor.extract %t{k}[%i] : T4"]
    return function("\n".join([*lines, f"return %t{count} : T4"]), "%t0: T4, %x: i32, %i: index", name)


def fold_with(text, spoil):
    """`read-first`, with the edits that `spoil` gives for a site in place of its own."""
    fold = all_folds()["read-first"]

    def rewrite(program, sites, tables):
        for each in fold.rewrite(program, sites, tables):
            edits = spoil(program.use(each.site))
            yield each if edits is None else Rewrite(each.site, edits)

    return fold_source(Source("a.mlir", text), [replace(fold, rewrite=rewrite)], whycopy.Options())


def useless(use):
    return [Edit(use.start, use.start, " ")]


def reasons(result):
    return [finding.message.rpartition(": ")[2] for finding in result.refused]


def test_many_sites_take_one_trial_and_the_result_says_what_they_saved(parsed):
    result = whycopy.fold(swaps(40))
    assert (len(result.applied), len(parsed)) == (40, 2)
    assert [(each.allocations, each.copies) for each in (*result.before, *result.after)] == [(40, 40), (0, 0)]


def test_nothing_is_weighed_for_the_report_if_nothing_changes():
    result = whycopy.fold(swaps(0))
    assert (result.before, result.after) == ([], [])


def test_a_finished_chunk_is_not_read_again_and_places_stay_those_of_the_input(parsed):
    lines = ["%e = tensor.empty() : T4", fill("%z", "%e"), "%h0 = tensor.insert %x into %z[%i] : T4"]
    lines += ["%old = tensor.extract %h0[%i] : T4", "%h1 = tensor.insert %old into %z[%i] : T4", "return %h1 : T4"]
    result = whycopy.fold(swaps(0, "idle") + "// -----\n" + function("\n".join(lines), ARGUMENTS))
    assert [(finding.fold, finding.line) for finding in result.applied] == [
        ("repeat-producer", 7),
        ("reuse-destination", 10),
    ]
    assert ["@idle" in text for text in parsed] == [True, False, False, True]


@pytest.mark.parametrize(("calls", "why"), [(1, "result-is-no-cheaper"), (2, "result-costs-more")])
def test_a_copy_that_would_only_move_to_a_distant_caller_stays(calls, why):
    middle = function(CALL.format("r", "f", "t") + "\nreturn %r#0, %r#1 : T4, i32", ARGUMENTS, "g")
    lines = ["%k = arith.constant dense<1> : T4", *(CALL.format(f"r{k}", "g", "k") for k in range(calls)), "return"]
    text = function(SWAP, ARGUMENTS) + middle
    assert whycopy.fold(text, only=["read-first"]).changed
    assert refusals("read-first", text + function("\n".join(lines), ARGUMENTS, "h")) == {why}


def test_a_site_that_does_not_pay_is_refused_and_the_other_functions_are_folded():
    text = swaps(1) + swaps(1, "g")
    result = fold_with(text, lambda use: useless(use) if use.start > text.index("@g") else None)
    assert ([each.function for each in result.applied], reasons(result)) == (["f"], ["result-is-no-cheaper"])
    assert result.text.endswith(swaps(1, "g"))


def test_a_site_that_brings_an_error_is_found_among_those_that_pay():
    loop = "%l = scf.for %j = %i to %i step %i iter_args(%a = %t2) -> tensor<4xi32> { scf.yield %t0 : tensor<4xi32> }\n"
    text = swaps(4)
    result = fold_with(text, lambda use: [Edit(use.op.start, use.op.start, loop)] if use.name == "%t2" else None)
    assert (len(result.applied), reasons(result)) == (3, ["result-has-new-error"])


def test_the_trials_are_bounded(parsed):
    result = fold_with(swaps(40), useless)
    assert (result.changed, len(parsed)) == (False, 1 + MOST_TRIALS)
    assert reasons(result) == ["too-many-trials"] * 40


def test_a_result_that_does_not_parse_names_its_fold():
    with pytest.raises(FoldError, match="the result of read-first does not parse"):
        fold_with(swaps(1), lambda use: [Edit(use.start, use.end, "%nowhere")])
