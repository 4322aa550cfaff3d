"""`whycopy fold`."""

import difflib
import re
import sys
from collections import Counter
from typing import Annotated, TextIO

import typer

from whycopy import folds, wording
from whycopy.cli import console
from whycopy.cli.shared_options import with_options
from whycopy.files import STANDARD_INPUT, expand, read_source, replace_text
from whycopy.findings import Footprint
from whycopy.folds.guard import Verifier, fold_guarded
from whycopy.folds.rewriter import FoldError, FoldResult
from whycopy.frontend.source import InputError
from whycopy.options import Options
from whycopy.reports.explanation import render_group
from whycopy.reports.summary import before_and_after
from whycopy.reports.terminal import printable


@with_options
def fold(
    options: Options,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, or - for standard input.")],
    write: Annotated[bool, typer.Option("--write", help="Replace each file with its result.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Print a unified diff.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Change nothing; exit 1 if a fold applies.")] = False,
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Apply only this fold. Repeatable.")] = None,
    skip: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Leave this fold out. Repeatable.")] = None,
    verify: Annotated[
        str | None, typer.Option(metavar="PATH-TO-mlir-opt", help="Have this compiler verify each result first.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show what proves or refuses each candidate.")] = False,
) -> None:
    """Apply the proven folds. Without --write, --diff or --check, print the result for one file."""
    files = list(expand(paths))
    prints_program = not (write or diff or check)
    if prints_program and len(files) > 1:
        console.fail("several results cannot share standard output: use --write, --diff or --check")
    if write and (check or STANDARD_INPUT in files):
        console.fail("--write cannot be used with --check" if check else "--write needs a file, not standard input")
    try:
        chosen = folds.select(_names(only), _names(skip))
        verifier = None if verify is None else Verifier(verify, options)
    except ValueError as error:
        console.fail(str(error))

    # Standard output holds only the program or the diff, so that it can be piped.
    remarks = sys.stderr if prints_program or diff else sys.stdout
    before: list[Footprint] = []
    after: list[Footprint] = []
    status = 0
    for path in files:
        try:
            result = fold_guarded(read_source(path), chosen, options)
            if verifier and (result.changed or prints_program):
                verifier.check(result)
            if write and result.changed:
                replace_text(result.source, result.text)
        except (InputError, FoldError) as error:
            _show_failure(error)
            status = console.FAILED
            continue
        if explain:
            _explain(result, remarks)
        if prints_program or diff:
            console.write(_diff(result) if diff else result.text)
        if result.changed:
            console.write_lines([_summary(result, "applied" if write or prints_program else "would apply")], remarks)
            status = max(status, console.CHECK_FAILED if check else 0)
            before += result.before
            after += result.after
    if before or after:
        console.write_lines([before_and_after(before, after)], remarks)
    raise typer.Exit(status)


def _names(arguments: list[str] | None) -> list[str]:
    return [name.strip() for names in arguments or () for name in names.split(",")]


def _show_failure(error: InputError | FoldError) -> None:
    if isinstance(error, InputError):
        console.show_error(error)
    else:
        console.complain(f"{error}\nThe file is left as it was.")


def _summary(result: FoldResult, verb: str) -> str:
    counts = Counter(finding.fold for finding in result.applied)
    applied = wording.listed([f"{name} ({wording.counted(count, 'time')})" for name, count in counts.items()])
    return f"{printable(result.source.path)}: {verb} {applied}"


def _explain(result: FoldResult, stream: TextIO) -> None:
    verdicts = sorted([*result.applied, *result.refused], key=lambda finding: finding.span)
    parts = [render_group(result.source, [verdict], console.has_colour(stream)) + "\n" for verdict in verdicts]
    console.write_lines(parts or [f"{printable(result.source.path)}: no fold has a candidate here"], stream)


def _diff(result: FoldResult) -> str:
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (result.source.text, result.text))
    lines = difflib.unified_diff(before, after, result.source.path, result.source.path)
    return "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)
