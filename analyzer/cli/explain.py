"""`whycopy explain`."""

import os
import re
import sys
from typing import Annotated

import typer

from whycopy.analysis.explain import explain_source
from whycopy.base.options import Options
from whycopy.batch.files import read_source
from whycopy.cli import console
from whycopy.cli.shared_options import Dump, with_options
from whycopy.frontend.source import InputError
from whycopy.reports.explanation import render_explanation


@with_options
def explain(
    options: Options,
    place: Annotated[str, typer.Argument(metavar="FILE[:LINE]", help="A file, or - for standard input.")],
    dump: Dump = None,
) -> None:
    """Show why each write is out of place; or, at a line, why it is in or out of place."""
    # A place pasted from `analyze` also has a column, and perhaps a last colon.
    at_line = None if os.path.exists(place) else re.fullmatch(r"(.+?):(\d{1,12})(?::\d+)?:?", place)
    path, line = (at_line[1], int(at_line[2])) if at_line else (place, None)
    try:
        source = read_source(path, dump)
    except InputError as error:
        console.show_error(error)
        raise typer.Exit(console.FAILED) from None
    if line is not None and not 1 <= line <= source.line_count:
        console.fail(f"{source.path} has no line {line}: its lines are 1 to {source.line_count}")
    explanation = explain_source(source, line, options)
    problems = explanation.report.problems
    console.show_problems(source, problems)
    if explanation.groups or not problems:
        console.write(render_explanation(explanation, console.has_colour(sys.stdout)))
    if problems:
        raise typer.Exit(console.FAILED)
