"""`whycopy query`."""

import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from whycopy.analysis.query import Answer, wanted_relations
from whycopy.base import wording
from whycopy.base.options import Options
from whycopy.batch.base import Failure
from whycopy.batch.runner import Batch
from whycopy.batch.tasks.query import Query
from whycopy.cli import batches, console
from whycopy.cli.coverage import Coverage
from whycopy.cli.shared_options import Dump, Paths, with_options, words
from whycopy.datalog.rules import OWN, RuleError
from whycopy.datalog.vocabulary import misspelt_op_warnings, rule_set
from whycopy.frontend.source import Source
from whycopy.reports.answers import answer_csv, answer_table, answers_json
from whycopy.reports.terminal import printable


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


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
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if any row is printed.")] = False,
    exclude: batches.Exclude = None,
    dump: Dump = None,
) -> None:
    """Run your own Datalog over the relations of each file."""
    warned = rule_set(options).warnings
    options = replace(options, rules=[*options.rules, program])
    rules = rule_set(options)
    console.write_lines((printable(warning) for warning in rules.warnings if warning not in warned), sys.stderr)
    try:
        names = wanted_relations(rules, words(relation), program)
    except RuleError as error:
        console.fail(str(error))
    if format == Format.CSV and len(names) > 1:
        listed = ", ".join(name.removeprefix(OWN) for name in names)
        console.fail(f"a CSV holds one relation; choose among {listed} with --relation")

    coverage = Coverage(context, paths, exclude, dump)

    def keep(source: Source, outcome: Answer | Failure) -> tuple[str, Answer, list[str]]:
        if check:
            coverage.see(source, options, has_results=isinstance(outcome, Failure) or bool(outcome.problems))
        if isinstance(outcome, Failure):
            nothing = Answer({name: [] for name in names}, [outcome.problem])
            return source.path, nothing, console.failure_lines(source, outcome)
        return source.path, outcome, console.problem_lines(source, outcome.problems)

    answers = []
    with batches.running(batch, Query(options, names), coverage.files, keep) as results:
        for path, answer, complaints in results:
            console.write_lines(complaints, sys.stderr)
            answers.append((path, answer))
    occurring = {name for _, answer in answers for name in answer.op_names}
    console.write_lines(map(printable, misspelt_op_warnings(rules, occurring)), sys.stderr)
    found = [
        (rules.relations[name], [(path, row) for path, answer in answers for row in answer.rows[name]])
        for name in names
    ]
    if format == Format.JSON:
        console.write(answers_json(found, {path: answer.problems for path, answer in answers}))
    else:
        console.write("\n".join((answer_csv if format == Format.CSV else answer_table)(*each) for each in found))
    if check and coverage.remark:
        console.tell(coverage.remark)
    if (check and not coverage.is_enough_for_a_gate()) or any(answer.problems for _, answer in answers):
        raise typer.Exit(console.FAILED)
    if check and (count := sum(len(rows) for _, rows in found)):
        console.write_lines([f"the check fails on {wording.counted(count, 'row')}"], sys.stderr)
        raise typer.Exit(console.CHECK_FAILED)
