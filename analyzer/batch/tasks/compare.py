"""What `compare` does with each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from whycopy.analysis.history import History, history
from whycopy.batch.base import Task
from whycopy.frontend.source import Source


@dataclass(frozen=True)
class Trace(Task[History]):
    """Of a compiler's log."""

    input_text: str | None
    result_type = History

    def run(self, sources: Sequence[Source]) -> list[History]:
        return [history(source, self.input_text, self.options) for source in sources]
