"""`whycopy analyze`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from whycopy.base.assumptions import absent_names, warnings_of
from whycopy.base.findings import FileReport
from whycopy.base.options import Options
from whycopy.base.timings import seconds_by_phase, start_timing
from whycopy.batch.base import Failure
from whycopy.batch.runner import Batch
from whycopy.batch.tasks.analyze import Analyze, Analyzed
from whycopy.cli import batches, console
from whycopy.cli.coverage import Coverage
from whycopy.cli.gate import Gate, is_same_file
from whycopy.cli.shared_options import Dump, Paths, is_on_command_line, with_options, words
from whycopy.datalog.vocabulary import misspelt_op_warnings, rule_set
from whycopy.frontend.source import Source
from whycopy.reports.formats import FormatName, select_format
from whycopy.reports.matching import record
from whycopy.reports.terminal import printable


class _Reported(NamedTuple):
    """All that is kept of a file."""

    report: FileReport
    complaints: list[str]
    part: Any


@batches.with_batch
@with_options
def analyze(
    context: typer.Context,
    options: Options,
    batch: Batch,
    paths: Paths,
    format: Annotated[FormatName, typer.Option(help="How to report.")] = FormatName.TEXT,
    fail_on: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="Exit 1 on a finding of this code or severity. Repeatable.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 on a warning or an error, unless --fail-on says otherwise.")
    ] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Exit 1 only on findings that are not in this baseline.")
    ] = None,
    write_baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accept the findings of these files into this baseline.")
    ] = None,
    exclude: batches.Exclude = None,
    dump: Dump = None,
    timings: Annotated[
        bool, typer.Option("--timings", help="Print the seconds of each phase on standard error.")
    ] = False,
) -> None:
    """Predict One-Shot's decisions: one line for each finding, and a summary."""
    start_timing()
    rules = rule_set(options)
    gate = _gate(context, fail_on, check, baseline, write_baseline, rules.user_codes)
    coverage = Coverage(context, paths, exclude, dump)
    chosen = select_format(format, options, console.has_colour(sys.stdout), coverage.remark)
    absent = absent_names(options.assume_size, "")

    def keep(source: Source, outcome: Analyzed | Failure) -> _Reported:
        if isinstance(outcome, Failure):
            complaints = console.failure_lines(source, outcome)
            outcome = Analyzed(FileReport(path="", problems=[outcome.problem], timed_out=outcome.timed_out))
        else:
            complaints = console.problem_lines(source, outcome.report.problems)
        # A cached result may be that of another file with the same text.
        report = replace(outcome.report, path=source.path)
        wanted = gate.has_baseline or chosen.shows_identities
        records = [record(source, finding) for finding in report.findings] if wanted else []
        identities = [each.identity for each in records]
        gate.see(report, records)
        absent.intersection_update(absent_names(absent, source.text))
        if gate.can_fail or not source.text:
            coverage.see(source, options, has_results=report != FileReport(path=report.path))
        return _Reported(report, complaints, chosen.part(source, report, outcome.previews, identities))

    reports, parts = [], []
    with batches.running(
        batch, Analyze(options, chosen.shows_folds, chosen.shows_folded), coverage.files, keep
    ) as results:
        for reported in results:
            console.write_lines(reported.complaints, sys.stderr)
            reports.append(reported.report)
            parts.append(reported.part)
    occurring = {name for report in reports for name in report.op_names}
    console.write_lines(map(printable, misspelt_op_warnings(rules, occurring)), sys.stderr)
    console.write_lines(warnings_of(absent), sys.stderr)
    passed, verdict = gate.close(reports)
    for text in chosen.whole(reports, parts):
        console.write(text)
    console.write_lines([*map(console.note, chosen.remarks(reports)), *verdict], sys.stderr)
    if not gate.can_fail:
        coverage.name_empty_files()
    if timings:
        console.write_lines((f"{name:<9}{seconds:8.3f} s" for name, seconds in seconds_by_phase().items()), sys.stderr)
    if (gate.can_fail and not coverage.is_enough_for_a_gate()) or any(report.status != "ok" for report in reports):
        raise typer.Exit(console.FAILED)
    raise typer.Exit(0 if passed else console.CHECK_FAILED)


def _gate(
    context: typer.Context,
    fail_on: list[str] | None,
    check: bool,
    baseline: Path | None,
    to_write: Path | None,
    user_codes: list[str],
) -> Gate:
    if is_on_command_line(context, "fail_on") and not words(fail_on):
        console.fail("--fail-on takes a code or a severity, and is empty here")
    is_asked_for = check or any(is_on_command_line(context, name) for name in ("fail_on", "baseline"))
    # To write the baseline of the settings' own gate is to accept what that gate would fail on.
    if to_write and not is_asked_for and (baseline is None or is_same_file(baseline, to_write)):
        return Gate([], None, to_write)
    return Gate(words(fail_on) or ["warning"] * (check or bool(baseline)), baseline, to_write, user_codes)
