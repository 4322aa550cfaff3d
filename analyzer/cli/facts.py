"""`whycopy facts`."""

from pathlib import Path
from typing import Annotated

import typer

from whycopy.analysis.query import evaluate
from whycopy.base.options import Options
from whycopy.batch.files import read_source
from whycopy.cli import console
from whycopy.cli.shared_options import Dump, with_options
from whycopy.datalog.rules import OWN
from whycopy.datalog.souffle import format_facts
from whycopy.datalog.vocabulary import rule_set
from whycopy.facts import LOWERINGS
from whycopy.frontend.parser import parse
from whycopy.frontend.source import InputError
from whycopy.reports.tables import column_names, readable_rows, table_lines


@with_options
def facts(
    options: Options,
    path: Annotated[str, typer.Argument(metavar="FILE", help="A file, or - for standard input.")],
    relations: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RELATION]...", help="Any relations of the rules. Default: their inputs."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Write Soufflé fact files here.")
    ] = None,
    dump: Dump = None,
) -> None:
    """Show relations as tables, or write them as Soufflé fact files."""
    declared = rule_set(options).relations
    inputs = [*(name for name in declared if name in LOWERINGS), *_SETTINGS]
    names = list(dict.fromkeys(map(rule_set(options).named, relations) if relations else inputs))
    if unknown := [name for name in names if name not in declared]:
        import difflib

        close = difflib.get_close_matches(unknown[0], declared)
        console.fail(f"there is no relation `{unknown[0]}`" + (f"; did you mean {', '.join(close)}?" if close else ""))
    try:
        chunks, errors = parse(read_source(path, dump), split=options.split_input_file)
    except InputError as error:
        chunks, errors = [], [error]
    for problem in errors:
        console.show_error(problem)
    if chunks:
        program, tables = evaluate(chunks, names, options)
        for name, rows in tables.items():
            title = name.removeprefix(OWN)
            if output:
                output.mkdir(parents=True, exist_ok=True)
                (output / f"{title}.facts").write_text(format_facts(rows), encoding="utf-8")
            elif rows or relations:
                header = column_names(declared[name])
                lines = (
                    table_lines(header, readable_rows(declared[name], rows, program))
                    if header
                    else [str(bool(rows)).lower()]
                )
                console.write_lines([f"{title}: {declared[name].doc}", *lines, ""])
    if errors:
        raise typer.Exit(console.FAILED)


_SETTINGS = ("model", "function_boundaries", "distinct_arguments", "out_of_place")
