"""`whycopy query`."""

import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from whycopy.analysis.query import Answer
from whycopy.base.options import Options
from whycopy.batch.base import Failure
from whycopy.batch.runner import Batch
from whycopy.batch.tasks import Query
from whycopy.cli import batches, console
from whycopy.cli.shared_options import Dump, Paths, with_options, words
from whycopy.datalog.rules import OWN, Rules
from whycopy.datalog.vocabulary import rule_set
from whycopy.frontend.source import Source
from whycopy.reports.answers import answer_csv, answer_table


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"


@batches.with_batch
@with_options
def query(
    context: typer.Context,
    options: Options,
    batch: Batch,
    program: Annotated[Path, typer.Argument(metavar="RULES", help="A Soufflé file with an `.output`.")],
    paths: Paths,
    format: Annotated[Format, typer.Option(help="How to print the rows.")] = Format.TABLE,
    relation: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Print this relation in place of the outputs. Repeatable.")
    ] = None,
    exclude: batches.Exclude = None,
    dump: Dump = None,
) -> None:
    """Run your own Datalog over the relations of each file."""
    options = replace(options, rules=[*options.rules, program])
    rules = rule_set(options)
    names = _wanted(rules, words(relation), program)
    if format == Format.CSV and len(names) > 1:
        listed = ", ".join(name.removeprefix(OWN) for name in names)
        console.fail(f"a CSV holds one relation; choose among {listed} with --relation")

    def keep(source: Source, outcome: Answer | Failure) -> tuple[str, Answer, list[str]]:
        if isinstance(outcome, Failure):
            nothing = Answer({name: [] for name in names}, [outcome.problem])
            return source.path, nothing, console.failure_lines(source, outcome)
        return source.path, outcome, console.problem_lines(source, outcome.problems)

    answers = []
    with batches.running(batch, Query(options, names), batches.inputs(context, paths, exclude, dump), keep) as results:
        for path, answer, complaints in results:
            console.write_lines(complaints, sys.stderr)
            answers.append((path, answer))
    for name in names:
        rows = [(path, row) for path, answer in answers for row in answer.rows[name]]
        render = answer_csv if format == Format.CSV else answer_table
        console.write("\n" * (name != names[0]) + render(rules.relations[name], rows))
    if any(answer.problems for _, answer in answers):
        raise typer.Exit(console.FAILED)


def _wanted(rules: Rules, chosen: list[str], program: Path) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(map(rules.named, chosen) if chosen else rules.outputs))
    if not names:
        console.fail(f"{program} has no `.output`; add one for the relation to print, or pass --relation")
    if unknown := [name for name in names if name not in rules.relations]:
        console.fail(f"--relation: neither {program} nor whycopy declares `{unknown[0]}`")
    return names
