"""`whycopy explain`."""

import os
import re
import sys
from typing import Annotated

import typer

from whycopy.base.assumptions import absent_names, warnings_of
from whycopy.base.options import Options
from whycopy.base.paths import quoted
from whycopy.batch.inputs import Input
from whycopy.batch.runner import Batch
from whycopy.batch.tasks.explain import Explain
from whycopy.cli import batches, console
from whycopy.cli.shared_options import Dump, with_options
from whycopy.reports.explanation import render_explanation


@batches.with_limits
@with_options
def explain(
    options: Options,
    batch: Batch,
    place: Annotated[str, typer.Argument(metavar="FILE[:LINE]", help="A file, or - for standard input.")],
    peak: Annotated[
        bool, typer.Option("--peak", help="Show the buffers that are live at each function's peak.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="Show every cause and every buffer in full.")] = False,
    dump: Dump = None,
) -> None:
    """Show why each write is out of place; or, at a line, why it is in or out of place."""
    # A place pasted from `analyze` also has a column, and perhaps a last colon.
    at_line = None if os.path.exists(place) else re.fullmatch(r"(.+?):(\d{1,12})(?::\d+)?:?", place)
    path, line = (at_line[1], int(at_line[2])) if at_line else (place, None)
    source, explanation = batches.run_one(batch, Explain(options, line, peak, everything), Input(path, dump))
    if line is not None and not 1 <= line <= source.line_count:
        console.fail(f"{quoted(source.path)} has no line {line}: its lines are 1 to {source.line_count}")
    console.write_lines(warnings_of(absent_names(options.assume_size, source.text)), sys.stderr)
    explanation.source = source
    problems = explanation.report.problems
    console.show_problems(source, problems)
    if explanation.groups or explanation.peaks or not problems:
        console.write(render_explanation(explanation, console.has_colour(sys.stdout)))
    if problems:
        raise typer.Exit(console.FAILED)
