"""`whycopy analyze`."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated

import typer

from whycopy.analysis import analyze_sources
from whycopy.cli import console
from whycopy.cli.shared_options import Dump, with_options
from whycopy.files import expand, read_source
from whycopy.findings import FileReport, Problem
from whycopy.frontend.source import InputError, Source
from whycopy.options import Options
from whycopy.reports.json_report import render_json
from whycopy.reports.text import text_lines
from whycopy.reports.unknown_ops import unknown_op_lines
from whycopy.timings import seconds_by_phase, start_timing


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


@with_options
def analyze(
    options: Options,
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, or - for standard input.")],
    format: Annotated[Format, typer.Option(help="How to report.")] = Format.TEXT,
    dump: Dump = None,
    timings: Annotated[
        bool, typer.Option("--timings", help="Print the seconds of each phase on standard error.")
    ] = False,
) -> None:
    """Predict One-Shot's decisions: one line for each finding, and a summary."""
    start_timing()
    reports = _reports(list(expand(paths)), dump, options)
    if format == Format.JSON:
        console.write(render_json(reports))
    else:
        *findings, summary = text_lines(reports, console.has_colour(sys.stdout))
        console.write_lines([*findings, *unknown_op_lines(reports), summary])
    if timings:
        console.write_lines((f"{name:<9}{seconds:8.3f} s" for name, seconds in seconds_by_phase().items()), sys.stderr)
    if any(report.status != "ok" for report in reports):
        raise typer.Exit(console.FAILED)


def _reports(paths: list[str], dump: str | None, options: Options) -> list[FileReport]:
    reports: dict[int, FileReport] = {}
    waiting: list[tuple[int, Source]] = []

    def sources() -> Iterator[Source]:
        for position, path in enumerate(paths):
            try:
                waiting.append((position, read_source(path, dump)))
            except InputError as error:
                console.show_error(error)
                reports[position] = FileReport(path=path, problems=[Problem(error.line, error.column, error.cause)])
            else:
                yield waiting[-1][1]

    for report in analyze_sources(sources(), options):
        position, source = waiting.pop(0)
        console.show_problems(source, report.problems)
        reports[position] = report
    return [reports[position] for position in range(len(paths))]
