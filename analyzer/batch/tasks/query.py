"""What `query` does with each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from whycopy.analysis.query import Answer, answer
from whycopy.batch.base import Task
from whycopy.frontend.source import Source


@dataclass(frozen=True)
class Query(Task[Answer]):
    relations: tuple[str, ...]
    result_type = Answer

    def run(self, sources: Sequence[Source]) -> list[Answer]:
        return [answer(source, self.relations, self.options) for source in sources]
