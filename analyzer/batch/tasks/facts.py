"""What `facts` does with each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from whycopy.analysis.analyze import parse_into
from whycopy.analysis.query import evaluate
from whycopy.base.findings import FileReport, Problem
from whycopy.batch.base import Task
from whycopy.datalog.souffle import format_facts
from whycopy.datalog.vocabulary import rule_set
from whycopy.frontend.source import Source
from whycopy.reports.tables import column_names, readable_rows, table_lines


@dataclass
class Listed:
    texts: dict[str, str]
    """By relation. There are none if no chunk parses."""
    problems: list[Problem]


@dataclass(frozen=True)
class Facts(Task[Listed]):
    relations: tuple[str, ...]
    as_fact_files: bool
    with_empty_tables: bool
    result_type = Listed

    def run(self, sources: Sequence[Source]) -> list[Listed]:
        return [self._listed(source) for source in sources]

    def _listed(self, source: Source) -> Listed:
        report = FileReport(path=source.path)
        if not (chunks := parse_into(source, report, self.options)):
            return Listed({}, report.problems)
        program, tables = evaluate(chunks, list(self.relations), self.options)
        texts = {}
        for name, rows in tables.items():
            relation = rule_set(self.options).relations[name]
            if self.as_fact_files:
                texts[name] = format_facts(rows)
            elif (rows or self.with_empty_tables) and (header := column_names(relation)):
                texts[name] = "\n".join(table_lines(header, readable_rows(relation, rows, program)))
            elif rows or self.with_empty_tables:
                texts[name] = str(bool(rows)).lower()
        return Listed(texts, report.problems)
