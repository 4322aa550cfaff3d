"""`whycopy facts`."""

from pathlib import Path
from typing import Annotated

import typer

from whycopy.base.options import Options
from whycopy.base.text import encode
from whycopy.batch.inputs import Input
from whycopy.batch.runner import Batch
from whycopy.batch.tasks.facts import Facts
from whycopy.cli import batches, console
from whycopy.cli.shared_options import Dump, with_options
from whycopy.datalog.rules import OWN
from whycopy.datalog.vocabulary import rule_set
from whycopy.facts import LOWERINGS


@batches.with_limits
@with_options
def facts(
    options: Options,
    batch: Batch,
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
    task = Facts(options, tuple(names), as_fact_files=bool(output), with_empty_tables=bool(relations))
    source, listed = batches.run_one(batch, task, Input(path, dump))
    console.show_problems(source, listed.problems)
    for name, text in listed.texts.items():
        title = name.removeprefix(OWN)
        if output:
            output.mkdir(parents=True, exist_ok=True)
            (output / f"{title}.facts").write_bytes(encode(text))
        else:
            console.write_lines([f"{title}: {declared[name].doc}", text, ""])
    if listed.problems:
        raise typer.Exit(console.FAILED)


_SETTINGS = ("model", "function_boundaries", "distinct_arguments", "out_of_place")
