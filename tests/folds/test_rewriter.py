"""Rounds and trials: what is kept, what is refused, and how much work that takes."""

from dataclasses import replace

import pytest

import whycopy
from tests.support.copies import fill, function, refusals, spelled
from whycopy.folds import all_folds, drafts
from whycopy.folds.drafts import Job
from whycopy.folds.plans.creations import Snapshot
from whycopy.folds.plans.plan import Plan
from whycopy.folds.plans.steps import Move, Redirect
from whycopy.folds.rewriter import run_job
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


def fold_with(text, steps_for, named=(), **traits):
    """`read-first`, with the steps that `steps_for` gives for a site in place of its own."""
    fold = all_folds()["read-first"]

    def plans(program, sites, tables):
        for plan in fold.plans(program, sites, tables):
            yield Plan(plan.sites, steps_for(program.use(plan.sites[0])) or plan.steps)

    return run_job(Job(Source("a.mlir", text), [replace(fold, plans=plans, **traits)], whycopy.Options(), named))


def useless(use):
    """Safe, and of no use: the write keeps its copy, which is only made by hand."""
    copy = Snapshot(use.op, use.value)
    return [copy, Redirect(use, copy)]


def reasons(result):
    return [finding.message.rpartition(": ")[2] for finding in result.refused]


def test_many_sites_take_one_trial_and_the_result_says_what_they_saved(parsed):
    result = whycopy.fold(swaps(40))
    assert (len(result.applied), len(parsed)) == (40, 2)
    assert [(each.allocations, each.copies) for each in (*result.before, *result.after)] == [(40, 40), (0, 0)]


def test_nothing_is_weighed_for_the_report_if_nothing_changes():
    result = whycopy.fold(swaps(0))
    assert (result.before, result.after) == ([], [])


def test_a_trial_reads_only_the_chunks_that_it_changes_and_places_stay_those_of_the_input(parsed):
    lines = ["%e = tensor.empty() : T4", fill("%z", "%e"), "%h0 = tensor.insert %x into %z[%i] : T4"]
    lines += ["%old = tensor.extract %h0[%i] : T4", "%h1 = tensor.insert %old into %z[%i] : T4", "return %h1 : T4"]
    result = whycopy.fold(swaps(0, "idle") + "// -----\n" + function("\n".join(lines), ARGUMENTS))
    assert [(finding.fold, finding.line) for finding in result.applied] == [
        ("repeat-producer", 7),
        ("reuse-destination", 10),
    ]
    # It is read with the input, for the folds that it has not had yet, and for the costs of the result.
    assert ["@idle" in text for text in parsed[:5]] == [True, False, True, False, True]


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
    def yields_a_copy(use):
        yielded = use.op.block.operations[-2].regions[0].blocks[0].operations[-1].operands[0]
        return useless(yielded) if use.name == "%t2" else None

    loop = "%l = scf.for %j = %i to %i step %i iter_args(%a = %t4) -> tensor<4xi32> { scf.yield %a : tensor<4xi32> }"
    result = fold_with(swaps(4).replace("return %t4", f"{loop}\n  return %l"), yields_a_copy)
    assert (len(result.applied), reasons(result)) == (3, ["result-has-new-error"])


def test_the_trials_are_bounded(parsed):
    result = fold_with(swaps(40), useless)
    assert (result.changed, len(parsed)) == (False, 1 + MOST_TRIALS)
    assert reasons(result) == ["too-many-trials"] * 40


def test_a_plan_that_the_kernel_refuses_is_never_carried_out(parsed):
    result = fold_with(swaps(1), lambda use: [Move(use.op.block.operations[-1], before=use.op)])
    assert (len(parsed), reasons(result)) == (1, ["read-needs-write, reader-ends-block"])


def test_a_refusal_says_whether_it_is_about_safety_or_about_gain():
    unsafe = whycopy.fold(swaps(1).replace("  %old0", '  "some.op"() : () -> ()\n  %old0'), only=["read-first"])
    assert "as it is not proven safe: crosses-effect" in unsafe.refused[0].message
    assert "as it would not pay: result-is-no-cheaper" in fold_with(swaps(1), useless).refused[0].message


@pytest.mark.parametrize(("may_cost", "named"), [(True, ["read-first"]), (True, []), (False, ["read-first"])])
def test_only_a_fusion_that_is_named_may_cost_and_that_is_said(may_cost, named):
    def copies_the_result(use):
        returned = use.op.block.operations[-1].operands[0]
        return useless(returned) if returned.value.producer is use.op else []

    result = fold_with(swaps(1), copies_the_result, named, may_cost_if_named=may_cost)
    is_applied = may_cost and bool(named)
    assert ("fold-costs-more" in [each.code for each in result.remarks], result.changed) == (is_applied, is_applied)
    assert is_applied or reasons(result) == ["result-costs-more"]


@pytest.mark.parametrize(
    ("head", "said"),
    [("func.func @f(%t0: T4", ["argument-overwritten"]), ("func.func private @f(%t0: T4", [])],
    ids=["public", "private"],
)
def test_a_write_that_now_lands_in_a_public_argument_is_said(head, said):
    result = whycopy.fold(swaps(1).replace(spelled("func.func @f(%t0: T4"), spelled(head)))
    assert (result.changed, [each.code for each in result.remarks]) == (True, said)
