"""`whycopy fold`."""

import difflib
import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from whycopy import folds
from whycopy.base import wording
from whycopy.base.findings import Footprint
from whycopy.base.options import Aim, Options
from whycopy.base.paths import quoted
from whycopy.base.previews import lines_of
from whycopy.base.writing import remove_leftovers
from whycopy.batch.base import Failure
from whycopy.batch.files import STANDARD_INPUT, replace_text
from whycopy.batch.inputs import Input
from whycopy.batch.runner import Batch
from whycopy.batch.tasks.fold import Fold, Folded
from whycopy.cli import batches, console
from whycopy.cli.coverage import Coverage
from whycopy.cli.shared_options import Dump, Paths, with_options, words
from whycopy.folds.guard import Verifier
from whycopy.folds.rewriter import FoldError, FoldResult
from whycopy.frontend.source import InputError, Source
from whycopy.reports.explanation import render_group
from whycopy.reports.summary import before_and_after


class _Handled(NamedTuple):
    """All that is kept of a file."""

    complaints: Sequence[str] = ()
    explanation: Sequence[str] = ()
    output: str = ""
    summary: str = ""
    before: Sequence[Footprint] = ()
    after: Sequence[Footprint] = ()


@batches.with_batch
@with_options
def fold(
    context: typer.Context,
    options: Options,
    batch: Batch,
    paths: Paths,
    write: Annotated[bool, typer.Option("--write", help="Replace each file with its result.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Print a unified diff.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Change nothing; exit 1 if a fold applies.")] = False,
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Apply only this fold. Repeatable.")] = None,
    skip: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Leave this fold out. Repeatable.")] = None,
    aim: Annotated[Aim, typer.Option(help="The cost that wins where a fold trades one for another.")] = Aim.COPIES,
    verify: Annotated[
        str | None, typer.Option(metavar="PATH-TO-mlir-opt", help="Have this compiler verify each result first.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show what proves or refuses each candidate.")] = False,
    exclude: batches.Exclude = None,
    dump: Dump = None,
) -> None:
    """Apply the proven folds. Without --write, --diff or --check, print the result for one file."""
    options = replace(options, aim=aim)
    prints_program = not (write or diff or check)
    # `fold FILE > NEW` has to print the program, whatever the settings leave out of a batch.
    is_filter = prints_program and not any(map(os.path.isdir, paths))
    coverage = Coverage(context, paths, None if is_filter else exclude, dump, to_write=write)
    files = coverage.files
    if prints_program and len(files) > 1:
        console.fail("several results cannot share standard output: use --write, --diff or --check")
    if prints_program and not files:
        console.fail("there is no program to print: every file is excluded")
    if write and (check or STANDARD_INPUT in paths):
        console.fail("--write cannot be used with --check" if check else "--write needs a file, not standard input")
    if write:
        files = _without_repeats(files)
        for file in files:
            remove_leftovers(Path(os.path.realpath(file.path)).parent)
    try:
        named = tuple(words(only))
        task = Fold(options, tuple(chosen.name for chosen in folds.select(named, words(skip))), named, explain)
        verifier = None if verify is None else Verifier(verify, options)
    except ValueError as error:
        console.fail(str(error))
    if check and not task.names:
        console.fail("no fold is left to check: `skip` leaves out all that `only` names")

    # Standard output holds only the program or the diff, so that it can be piped.
    remarks = sys.stderr if prints_program or diff else sys.stdout

    def handle(source: Source, outcome: Folded | Failure) -> _Handled:
        if isinstance(outcome, Folded) and outcome.failure:
            outcome = outcome.failure
        if check:
            coverage.see(source, options, has_results=isinstance(outcome, Failure) or bool(outcome.before))
        if isinstance(outcome, Failure):
            return _Handled(console.failure_lines(source, outcome))
        result = outcome.of(source)
        try:
            if verifier and (result.changed or prints_program):
                verifier.check(result)
            if write and result.changed:
                replace_text(source, result.text)
        except InputError as error:
            return _Handled(console.failure_lines(source, Failure.of_error(error)))
        except FoldError as error:
            return _Handled([console.complaint(f"{quoted(source.path)}: {error.cause}\nThe file is left as it was.")])
        return _Handled(
            explanation=_explanation(result, explain, console.has_colour(remarks)),
            output=result.text if prints_program else _diff(result) if diff and result.changed else "",
            summary=_summary(result, "applied" if write or prints_program else "would apply") if result.changed else "",
            before=result.before,
            after=result.after,
        )

    before: list[Footprint] = []
    after: list[Footprint] = []
    status = 0
    with batches.running(batch, task, files, handle) as results:
        for handled in results:
            console.write_lines(handled.complaints, sys.stderr)
            console.write_lines(handled.explanation, remarks)
            console.write(handled.output)
            console.write_lines([handled.summary] * bool(handled.summary), remarks)
            before += handled.before
            after += handled.after
            if handled.complaints:
                status = console.FAILED
            elif check and handled.summary:
                status = max(status, console.CHECK_FAILED)
    if before or after:
        console.write_lines([before_and_after(before, after)], remarks)
    if coverage.remark and not prints_program:
        console.tell(coverage.remark)
    raise typer.Exit(console.FAILED if check and not coverage.is_enough_for_a_gate() else status)


def _without_repeats(files: list[Input]) -> list[Input]:
    """A file that is reached twice would be found changed the second time."""
    first: dict[str, Input] = {}
    for file in files:
        first.setdefault(os.path.realpath(file.path), file)
    return list(first.values())


def _summary(result: FoldResult, verb: str) -> str:
    counts = Counter(finding.fold for finding in result.applied)
    applied = wording.listed([f"{name} ({wording.counted(count, 'time')})" for name, count in counts.items()])
    return f"{quoted(result.source.path)}: {verb} {applied}"


def _explanation(result: FoldResult, in_full: bool, colour: bool) -> list[str]:
    verdicts = (
        sorted([*result.applied, *result.refused, *result.leftovers], key=lambda finding: finding.span)
        if in_full
        else []
    )
    parts = [render_group(result.source, [finding], colour) + "\n" for finding in (*verdicts, *result.remarks)]
    return parts or [f"{quoted(result.source.path)}: nothing is copied, and no fold has a candidate here"] * in_full


def _diff(result: FoldResult) -> str:
    before, after = lines_of(result.source.text), lines_of(result.text)
    name = quoted(result.source.path)
    # As in git's diffs, a tab tells `patch` where a name with spaces ends.
    name += "\t" * (" " in name)
    lines = difflib.unified_diff(before, after, name, name)
    return "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)
