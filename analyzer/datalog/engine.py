"""What every engine does."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from whycopy.datalog.rules import Rules

Table = list[tuple[Any, ...]]


class EngineError(Exception):
    """An engine is missing or failed. This is never reported as an empty result."""


class Engine(Protocol):
    name: str

    def solve(self, rules: Rules, facts: Mapping[str, Table], outputs: Sequence[str]) -> dict[str, Table]:
        """The rows of `outputs`, in no particular order. A relation that `facts` leaves out starts empty."""
        ...
