"""Judges folds by running programs before and after them, as One-Shot usually bufferizes and with a copy at each write.

The two modes may disagree with each other: a program that prints the memref behind a tensor sees which writes were in
place. A fold has to keep what each mode prints.
"""

import hashlib
import sqlite3
from bisect import bisect_left
from enum import Enum
from functools import partial
from itertools import accumulate, zip_longest
from typing import NamedTuple

import whycopy
from tests.generators import programs_near
from tests.generators.disturbances import DISTURBANCES, disturb
from tests.support.execution import AS_USUAL, COPY_BEFORE_WRITE, HARNESS, SEPARATOR, Run, examples, in_halves, runs

MODES = {"as usual": AS_USUAL, "with copy-before-write": COPY_BEFORE_WRITE}


class Outcome(Enum):
    INVALID = "discarded, as LLVM 22 rejects them"
    UNDEFINED = "discarded, as they crash or print poison"
    MISCOMPILED = "discarded, as LLVM 22 gets them wrong"
    UNCHANGED = "left alone"
    KEPT = "folded, and print the same"
    REPAIRED = "folded, and no longer hit a fault of LLVM 22"
    BROKEN = "BROKEN"


FOLDED = (Outcome.KEPT, Outcome.REPAIRED)
CHECKED = (*FOLDED, Outcome.UNCHANGED, Outcome.BROKEN)


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str = ""
    """The kind of fault, and after a colon its details."""
    folded: str = ""
    folds: tuple = ()


class Runner:
    """Runs programs in both modes. With a `store`, no text is run again, whatever becomes of whycopy."""

    def __init__(self, store=":memory:"):
        self._store = sqlite3.connect(store, timeout=600)
        self._store.execute("create table if not exists runs (key primary key, printed, fault)")

    def both(self, programs):
        return list(zip(*(self._runs(programs, stages) for stages in MODES.values()), strict=True))

    def _runs(self, programs, stages):
        keys = [hashlib.sha256(f"{HARNESS}\n{stages}\n{text}".encode()).digest() for text in programs]
        new = {key: text for key, text in zip(keys, programs, strict=True) if not self._stored(key)}
        rows = [(key, *run) for key, run in zip(new, runs(list(new.values()), stages), strict=True)]
        with self._store:
            self._store.executemany("insert or replace into runs values (?, ?, ?)", rows)
        return [Run(*self._stored(key)) for key in keys]

    def _stored(self, key):
        return self._store.execute("select printed, fault from runs where key = ?", [key]).fetchone()


def fold_each(programs, only):
    """A `Run` of whycopy for each program, with the names of the folds that changed it."""
    if not programs:
        return []
    last_lines = list(accumulate((text + SEPARATOR).count("\n") for text in programs))
    try:
        result = whycopy.fold(SEPARATOR.join(programs), only=only)
    except Exception as error:  # Even a crash is a result here, and must not end the search.
        if len(programs) == 1:
            return [(Run(fault=f"fold raises {type(error).__name__}: {error}"), ())]
        if not isinstance(error, whycopy.InputError) or not error.line:
            return in_halves(partial(fold_each, only=only), programs)
        at = bisect_left(last_lines, error.line)
        others = fold_each(programs[:at] + programs[at + 1 :], only)
        return others[:at] + fold_each([programs[at]], only) + others[at:]
    folds = [set() for _ in programs]
    for finding in result.applied:
        folds[bisect_left(last_lines, finding.span.line)].add(finding.fold)
    return [(Run(text), tuple(sorted(names))) for text, names in zip(result.text.split(SEPARATOR), folds, strict=True)]


def judge(programs, only=(), runner=None):
    """A `Verdict` on each program. Only those that are valid and defined in both modes are folded."""
    runner = runner or Runner()
    before = dict(zip(programs, runner.both(programs), strict=True))
    verdicts = {text: verdict for text, pair in before.items() if (verdict := _discarded(pair))}
    defined, changed = [text for text in before if text not in verdicts], {}
    for text, (run, folds) in zip(defined, fold_each(defined, only), strict=True):
        if run.fault or run.printed == text:
            verdicts[text] = Verdict(Outcome.BROKEN if run.fault else Outcome.UNCHANGED, run.fault)
        else:
            changed[text] = run.printed, folds
    results = [folded for folded, _ in changed.values()]
    checks = zip(changed.items(), runner.both(results), fold_each(results, only), strict=True)
    for (text, (folded, folds)), after, (again, _) in checks:
        outcome, reason = _compared(text, before[text], after)
        if outcome in FOLDED and again != Run(folded):
            outcome, reason = Outcome.BROKEN, f"a second fold is not idle: {again.fault or 'it changes the result'}"
        verdicts[text] = Verdict(outcome, reason, folded, folds)
    return [verdicts[text] for text in programs]


def _discarded(pair):
    for run in pair:
        if run.fault:
            return Verdict(
                Outcome.UNDEFINED if run.fault in ("crashes", "prints poison") else Outcome.INVALID, run.fault
            )
    return None


def _compared(program, before, after):
    if before == after:
        return Outcome.KEPT, ""
    if before[1] == after[1] and not after[0].fault and _is_miscompiled(program, before):
        return Outcome.REPAIRED if after[0] == before[1] else Outcome.MISCOMPILED, ""
    mode, old, new = next(each for each in zip(MODES, before, after, strict=True) if each[1] != each[2])
    if new.fault:
        kind, _, details = new.fault.partition(": ")
        return Outcome.BROKEN, f"the result {kind}: {mode}; {details}"
    lines = enumerate(zip_longest(old.printed.splitlines(), new.printed.splitlines()), start=1)
    difference = next(f"line {number} was {was} and is {now}" for number, (was, now) in lines if was != now)
    return Outcome.BROKEN, f"the result prints something else: {mode}; {difference}"


def _is_miscompiled(program, before):
    """It takes both signs: the input prints something else without in-place writes, and the model says why."""
    findings = whycopy.analyze(program, whycopy.Options(model="llvm-22", allow_return_allocs_from_loops=True)).findings
    return before[0] != before[1] and any(finding.code == "unsafe-in-place" for finding in findings)


class Round(NamedTuple):
    """The verdicts on the programs of one fold and seed."""

    only: list
    plain: list
    """`(program, [], verdict)` for the programs as they were generated."""
    disturbed: list
    """`(program, disturbances, verdict)` for the variants of those on which the fold fired."""


def attack(fold, seed, runner=None, among=DISTURBANCES, originals=12, variants=10):
    """Even seeds apply `fold` alone, so that no other takes its sites away. Odd ones apply all folds."""
    programs, only = examples(programs_near(fold, seed), originals), [] if seed % 2 else [fold]
    plain = list(zip(programs, [[]] * originals, judge(programs, [fold], runner), strict=True))
    drafts = disturb([text for text, _, verdict in plain if verdict.outcome in FOLDED], variants, among)
    verdicts = iter(judge([draft.text for draft in drafts if not draft.fault], only, runner))
    disturbed = [
        (text, names, Verdict(Outcome.INVALID, fault) if fault else next(verdicts)) for text, names, fault in drafts
    ]
    return Round(only, plain, disturbed)
