"""A comparison as text, as Markdown for a pull request, and as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from enum import StrEnum

from whycopy.base import wording
from whycopy.base.paths import quoted
from whycopy.reports import markdown
from whycopy.reports.comparison.changes import CauseChange, Comparison, FunctionChange, PassChange, Totals
from whycopy.reports.tables import table_lines
from whycopy.reports.terminal import paint, printable

VERSION = 1
_MOST_CAUSES = 8
_MOST_IN_PASS = 3
# GitHub refuses a comment of more than 65,536 characters.
_MOST_ROWS = 100
_LONGEST_CELL = 160


class ComparisonFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


def render(comparison: Comparison, log: str, format: ComparisonFormat, colour: bool) -> str:
    """`log` is the path of the log, if it is of one."""
    if format == ComparisonFormat.JSON:
        return json.dumps({"version": VERSION, "worse": comparison.worse, **asdict(comparison)}) + "\n"
    lines = _markdown(comparison) if format == ComparisonFormat.MARKDOWN else _text(comparison, log, colour)
    return "".join(f"{line}\n" for line in lines)


def _text(comparison: Comparison, log: str, colour: bool) -> Iterator[str]:
    if start := comparison.start:
        yield printable(f"{quoted(log)}:{start.line}: {_at_the_start(start)}")
        for each in comparison.passes:
            yield f"{quoted(log)}:{each.line}: " + paint(printable(_pass_headline(each)), "strong", colour)
            causes = [(cause, f" in {_name(function)}") for function in each.functions for cause in function.causes]
            causes.sort(key=lambda entry: (entry[0].severity != "error", -abs(entry[0].change.copied_bytes)))
            yield from _cause_lines(causes, _MOST_IN_PASS, colour)
        if rows := _lasting(comparison):
            header = ["copied", "copies", "errors", "still there at the end, by pass"]
            yield from ("", *table_lines(header, ([*row[1:], row[0]] for row in rows), right=range(3)))
    else:
        for function in _worst_first(comparison.functions):
            change = _difference(function.before, function.after) or "the totals are the same"
            yield paint(printable(f"{quoted(function.path)}: {_name(function)}: {change}"), "strong", colour)
            yield from _cause_lines([(cause, "") for cause in function.causes], _MOST_CAUSES, colour)
    yield from [""] * bool(comparison.functions or start)
    for name, old, new, _ in _figures(comparison):
        yield f"{name + ':':<13}{old}, unchanged" if old == new else f"{name + ':':<13}{old} -> {new}"
    yield paint(_verdict(comparison), "strong", colour)


def _cause_lines(causes: Sequence[tuple[CauseChange, str]], most: int, colour: bool) -> Iterator[str]:
    shown = causes if len(causes) <= most + 1 else causes[:most]
    for cause, where in shown:
        kind = paint(f"{cause.severity}[{cause.code}]", cause.severity, colour)
        change = _difference(Totals(), cause.change)
        story = printable(f"{cause.description}{where}{change and f': {change}'}")
        yield f"  {cause.kind:<8} {quoted(cause.path)}:{cause.line}: {kind}: {story}"
    if rest := causes[len(shown) :]:
        change = _difference(Totals(), sum((cause.change for cause, _ in rest), Totals()))
        yield f"  and {len(rest):,} more causes{change and f': {change}'}"


def _markdown(comparison: Comparison) -> Iterator[str]:
    yield from ("### whycopy", "", f"{_verdict(comparison)[0].upper()}{_verdict(comparison)[1:]}.", "")
    figures = ([name.capitalize(), old, new, change] for name, old, new, change in _figures(comparison))
    yield from markdown.table(["", "Before", "After", "Change"], figures, right=[1, 2, 3])
    if start := comparison.start:
        yield from ("", markdown.prose(f"At the start, {_at_the_start(start)}."))
        passes = [[f"{each.line}", _cell(_pass_headline(each))] for each in comparison.passes]
        yield from _table(["Line of the log", "Pass"], passes)
        lasting = [[_cell(name), *numbers] for name, *numbers in _lasting(comparison)]
        yield from _table(["Still there at the end, by pass", "Copied", "Copies", "Errors"], lasting)
    else:
        functions = _worst_first(comparison.functions)
        rows = [
            [_code(each.path), _code(_name(each)), _difference(each.before, each.after), "worse" * each.worse]
            for each in functions
        ]
        yield from _table(["File", "Function", "Change", ""], rows)
        rows = [
            [
                cause.kind,
                _code(f"{cause.path}:{cause.line}"),
                _code(cause.code),
                _cell(cause.description),
                _difference(Totals(), cause.change),
            ]
            for function in functions
            for cause in function.causes
        ]
        yield from _table(["", "Place", "Finding", "Cause", "Change"], rows)
    yield from _table(["Could not be analyzed"], [[_code(problem)] for problem in comparison.problems])


def _table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    if rows:
        yield from ("", *markdown.table(header, rows[:_MOST_ROWS]))
    if len(rows) > _MOST_ROWS:
        yield from ("", f"{len(rows) - _MOST_ROWS:,} more rows are left out. `--format json` has them all.")


def _cell(text: str) -> str:
    return markdown.prose(text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}...")


def _code(text: str) -> str:
    return markdown.code(text if len(text) <= _LONGEST_CELL else f"...{text[-_LONGEST_CELL:]}")


def _name(function: FunctionChange) -> str:
    return f"@{function.function}" if function.function else "the code outside functions"


def _worst_first(functions: Sequence[FunctionChange]) -> list[FunctionChange]:
    def weight(function: FunctionChange) -> tuple[int, ...]:
        change = function.after - function.before
        return not function.worse, -change.errors, -abs(change.copied_bytes), -abs(change.copies)

    return sorted(functions, key=weight)


def _signed(number: int, text: str) -> str:
    return f"{'-' if number < 0 else '+'}{text}"


def _count(number: int, noun: str, plural: str = "") -> str:
    return _signed(number, wording.counted(abs(number), noun, plural)) if number else ""


def _bytes(number: int) -> str:
    return _signed(number, wording.size(abs(number))) if number else ""


def _difference(before: Totals, after: Totals) -> str:
    """As in `+2 copies, +8 KiB; +1 allocation, +4 KiB; peak +4 KiB`."""
    change = after - before

    def both(count: str, byte_count: int, verb: str) -> str:
        size = _bytes(byte_count)
        return f"{count}, {size}" if count and size else count or (size and f"{size} {verb}")

    parts = [
        _count(change.errors, "error"),
        both(_count(change.copies, "copy", "copies"), change.copied_bytes, "copied"),
        both(_count(change.allocations, "allocation"), change.allocated_bytes, "allocated"),
        f"peak {_bytes(change.peak_bytes)}" * bool(change.peak_bytes),
    ]
    return "; ".join(filter(None, parts))


def _figures(comparison: Comparison) -> Iterator[tuple[str, str, str, str]]:
    """A name, the figure before and after, and the change."""

    def row(totals: Totals) -> list[tuple[int, int]]:
        counts = [(totals.copies, totals.copied_bytes), (totals.allocations, totals.allocated_bytes)]
        return [(totals.errors, 0), *counts]

    before, after = comparison.before, comparison.after
    for name, old, new in zip(("errors", "copies", "allocations"), row(before), row(after), strict=True):
        if name != "errors" or old[0] or new[0]:
            shown = [f"{count:,}" + f" ({wording.size(size)})" * bool(size) for count, size in (old, new)]
            change = f"{new[0] - old[0]:+,}" + f" ({_bytes(new[1] - old[1])})" * (old[1] != new[1])
            yield name, shown[0], shown[1], change * (old != new)
    peaks = wording.size(before.peak_bytes), wording.size(after.peak_bytes)
    yield "peak", *peaks, _bytes(after.peak_bytes - before.peak_bytes)


def _verdict(comparison: Comparison) -> str:
    changed, worse = len(comparison.functions), sum(each.worse for each in comparison.functions)
    text = f"{wording.counted(changed, 'function')} changed" if changed else "no cost or finding changed"
    text += f", {worse:,} for the worse" if worse else ", none for the worse" * bool(changed)
    if comparison.start:
        text = f"over {wording.counted(comparison.dumps, 'dump')}, {text}"
    return text + "; some input could not be analyzed" * bool(comparison.problems)


def _at_the_start(start: PassChange) -> str:
    totals = start.after
    has = wording.counted(totals.copies, "copy", "copies")
    has += f" ({wording.size(totals.copied_bytes)})" * bool(totals.copied_bytes)
    has += f" and {wording.counted(totals.errors, 'error')}" * bool(totals.errors)
    if not start.name:
        return f"the input has {has}"
    advice = "; `--input FILE` shows which that pass brought" * bool(totals.copies or totals.errors)
    return f"the first dump, after `{start.name}`, has {has}{advice}"


def _pass_headline(change: PassChange) -> str:
    name = f"`{change.name}`" if change.name else "a pass that the log does not name"
    return f"{name}{change.deed and f' {change.deed}'}: {_difference(change.before, change.after) or 'the same totals'}"


def _lasting(comparison: Comparison) -> list[list[str]]:
    """For each pass that brought something that lasts: its name, and the bytes, copies and errors."""
    assert comparison.start
    first = f"the input, or `{comparison.start.name}`" if comparison.start.name else "the input"
    named = [(first, comparison.start.lasting)]
    named += [(f"`{each.name or '?'}` (line {each.line})", each.lasting) for each in comparison.passes]
    return [
        [name, wording.size(totals.copied_bytes), f"{totals.copies:,}", f"{totals.errors:,}"]
        for name, totals in sorted(named, key=lambda entry: -entry[1].copied_bytes)
        if totals.copies or totals.errors
    ]
