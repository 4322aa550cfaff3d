"""`whycopy compare`."""

import os
import sys
from dataclasses import replace
from typing import Annotated, NamedTuple

import typer

from whycopy.base.findings import FileReport
from whycopy.base.options import Options
from whycopy.base.paths import quoted
from whycopy.batch.base import Failure
from whycopy.batch.files import STANDARD_INPUT
from whycopy.batch.inputs import Input
from whycopy.batch.runner import Batch
from whycopy.batch.tasks.analyze import Analyze, Analyzed
from whycopy.batch.tasks.compare import Trace
from whycopy.cli import batches, console
from whycopy.cli.coverage import Coverage
from whycopy.cli.shared_options import Dump, with_options
from whycopy.frontend import logs
from whycopy.frontend.source import InputError, Source
from whycopy.reports.comparison.changes import CauseChange, Comparison, FunctionChange, Version, changes
from whycopy.reports.comparison.formats import ComparisonFormat, render


@batches.with_batch
@with_options
def compare(
    context: typer.Context,
    options: Options,
    batch: Batch,
    before: Annotated[
        str, typer.Argument(metavar="BEFORE|LOG", help="A file or a folder; or alone, a compiler's log.")
    ],
    after: Annotated[
        str | None, typer.Argument(metavar="[AFTER]", help="Its later version.", show_default=False)
    ] = None,
    format: Annotated[ComparisonFormat, typer.Option(help="How to report.")] = ComparisonFormat.TEXT,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if any function got worse.")] = False,
    input: Annotated[
        str | None, typer.Option(metavar="FILE", help="With a log: the file that the compiler was given.")
    ] = None,
    exclude: batches.Exclude = None,
    dump: Dump = None,
) -> None:
    """Show the copies and errors that came and went: between two versions, or from pass to pass of a log."""
    if [before, after, input].count(STANDARD_INPUT) > 1:
        console.fail("standard input can be read only once")
    is_covered, log = True, ""
    if after is None:
        if dump is not None or os.path.isdir(before):
            console.fail("--dump and folders need two versions to compare: name the later one too")
        log, comparison = _of_log(options, batch, before, input)
    else:
        if input is not None:
            console.fail("--input goes with one log, and not with two versions")
        if os.path.isdir(before) != os.path.isdir(after) and os.path.exists(before) and os.path.exists(after):
            console.fail(f"compare takes two files or two folders, and not {quoted(before)} and {quoted(after)}")
        earlier, later = (_Side(top, Coverage(context, [top], exclude, dump)) for top in (before, after))
        comparison = _of_versions(options, batch, earlier, later)
        is_covered = not check or later.coverage.is_enough_for_a_gate()
    console.write(render(comparison, log, format, console.has_colour(sys.stdout)))
    if comparison.problems or not is_covered:
        raise typer.Exit(console.FAILED)
    raise typer.Exit(console.CHECK_FAILED if check and comparison.worse else 0)


class _Side(NamedTuple):
    top: str
    coverage: Coverage


class _Read(NamedTuple):
    version: Version
    complaints: list[str]
    problems: list[str]


def _of_versions(options: Options, batch: Batch, earlier: _Side, later: _Side) -> Comparison:
    """A file that cannot be analyzed in full is left out on both sides, or its costs would seem to have gone."""
    later_paths = {file.name for file in later.coverage.files}

    def keep(source: Source, outcome: Analyzed | Failure) -> _Read:
        if not isinstance(outcome, Failure) and source.dump is None and len(logs.banners(source)) > 1:
            outcome = Failure.of_file("this is a log: pick one of its dumps with --dump, or compare it alone")
        if isinstance(outcome, Failure):
            report, complaints = FileReport(path="", problems=[outcome.problem]), console.failure_lines(source, outcome)
        else:
            report, complaints = outcome.report, console.problem_lines(source, outcome.report.problems)
        if source.path in later_paths:
            later.coverage.see(source, options, has_results=report != FileReport(path=report.path))
        problems = [f"{source.path}:{each.line}:{each.column}: {each.message}" for each in report.problems]
        return _Read(Version.of(source, report), complaints, problems)

    comparison = Comparison()
    files = [(side, file) for side in (earlier, later) for file in side.coverage.files]
    pairs: dict[str, dict[bool, _Read]] = {}
    with batches.running(batch, Analyze(options), [file for _, file in files], keep) as results:
        for (side, file), read in zip(files, results, strict=True):
            console.write_lines(read.complaints, sys.stderr)
            comparison.problems += read.problems
            name = os.path.relpath(file.path, side.top) if os.path.isdir(side.top) else ""
            pairs.setdefault(name, {})[side is later] = read
    for _, pair in sorted(pairs.items()):
        if not any(read.problems for read in pair.values()):
            absent = Version(next(iter(pair.values())).version.path)
            old, new = (pair[side].version if side in pair else absent for side in (False, True))
            comparison.before += old.totals
            comparison.after += new.totals
            comparison.functions += changes(old, new)
    return comparison


def _of_log(options: Options, batch: Batch, path: str, input_path: str | None) -> tuple[str, Comparison]:
    try:
        given = None if input_path is None else Input(input_path).read(batch.limits.seconds)
    except InputError as error:
        console.write_lines(console.failure_lines(error.source, Failure.of_error(error)), sys.stderr)
        raise typer.Exit(console.FAILED) from None
    except TimeoutError:
        console.fail("--input is a pipe that stayed open for longer than --timeout")
    log, found = batches.run_one(batch, Trace(options, given.text if given else None), Input(path))
    comparison = found.comparison

    def place(line: int) -> tuple[Source, int]:
        return (given, -line) if given and line < 0 else (log, line)

    def placed(function: FunctionChange) -> FunctionChange:
        return replace(function, path=log.path, causes=list(map(placed_cause, function.causes)))

    def placed_cause(cause: CauseChange) -> CauseChange:
        source, line = place(cause.line)
        return replace(cause, path=source.path, line=line)

    for problem in found.problems:
        source, line = place(problem.line)
        console.show_problems(source, [replace(problem, line=line)])
        comparison.problems.append(f"{source.path}:{line}:{problem.column}: {problem.message}")
    for functions in (comparison.functions, *(each.functions for each in comparison.passes)):
        functions[:] = map(placed, functions)
    return log.path, comparison
