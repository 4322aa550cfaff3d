"""whycopy from Python. Each function takes MLIR as text, or a `Path` to read it from."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from whycopy import folds
from whycopy.analysis.analyze import analyze_sources
from whycopy.analysis.explain import explain_source
from whycopy.analysis.query import answer_chunks, wanted_relations
from whycopy.base.findings import FileReport
from whycopy.base.options import Options
from whycopy.batch.files import read_source
from whycopy.datalog.rules import OWN
from whycopy.datalog.vocabulary import rule_set
from whycopy.folds.drafts import Job
from whycopy.folds.guard import fold_guarded
from whycopy.folds.rewriter import FoldResult
from whycopy.frontend.parser import parse
from whycopy.frontend.source import Source
from whycopy.reports.explanation import Explanation
from whycopy.reports.tables import Cell, column_names


def _source(mlir: str | Path) -> Source:
    return Source("<string>", mlir) if isinstance(mlir, str) else read_source(str(mlir))


def analyze(mlir: str | Path, options: Options | None = None) -> FileReport:
    """The decisions and findings. A chunk that does not parse is listed in `problems`; the others are analyzed."""
    return next(analyze_sources([_source(mlir)], options or Options()))


def explain(
    mlir: str | Path,
    options: Options | None = None,
    *,
    line: int | None = None,
    peak: bool = False,
    everything: bool = False,
) -> Explanation:
    """All findings by cause, or why the writes on `line` are in or out of place. `str()` of it is the text.

    `peak` and `everything` are the command line's `--peak` and `--all`.
    """
    return explain_source(_source(mlir), line, options or Options(), peak=peak, everything=everything)


def fold(
    mlir: str | Path,
    options: Options | None = None,
    *,
    only: Iterable[str] = (),
    skip: Iterable[str] = (),
    explain: bool = False,
) -> FoldResult:
    """The text with every proven fold applied. No file is written.

    `only` and `skip` take one name or several. Raises InputError if any chunk does not parse, FoldError if a fold
    goes wrong, and ValueError for a name that no fold has. `explain` also fills in the `leftovers` of the result.
    """
    named, skipped = ([names] if isinstance(names, str) else list(names) for names in (only, skip))
    return fold_guarded(Job(_source(mlir), folds.select(named, skipped), options or Options(), named, explain))


def query(
    rules: str | Path, mlir: str | Path, options: Options | None = None, *, relations: Iterable[str] = ()
) -> dict[str, list[dict[str, Cell]]]:
    """The rows of each `.output` of the rule file at the path `rules`, or else of `relations`, by column name.

    Raises RuleError for a mistake in the rules, and InputError if any chunk does not parse.
    """
    options = options or Options()
    options = replace(options, rules=[*options.rules, rules])
    declared = rule_set(options)
    names = wanted_relations(declared, [relations] if isinstance(relations, str) else list(relations), Path(rules))
    chunks, errors = parse(_source(mlir), split=options.split_input_file)
    if errors:
        raise errors[0]
    return {
        name.removeprefix(OWN): [dict(zip(column_names(declared.relations[name]), row, strict=True)) for row in rows]
        for name, rows in answer_chunks(chunks, names, options).rows.items()
    }
