"""What a batch is made of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from whycopy.base import memory
from whycopy.base.findings import Problem
from whycopy.base.options import Options
from whycopy.datalog.engines import EngineError
from whycopy.frontend.source import InputError, Source

Result = TypeVar("Result")


class BatchError(Exception):
    """The batch as a whole cannot go on."""


@dataclass(frozen=True)
class Failure:
    """Why a file has no result."""

    problem: Problem
    timed_out: bool = False

    @staticmethod
    def of_file(cause: str) -> Failure:
        return Failure(Problem(1, 1, cause))

    @staticmethod
    def of_error(error: InputError) -> Failure:
        return Failure(Problem(error.line, error.column, error.cause))

    @staticmethod
    def of_timeout(seconds: float) -> Failure:
        return Failure(Problem(1, 1, f"stopped after {seconds:g} s; --timeout sets that limit"), timed_out=True)


@dataclass(frozen=True)
class Limits:
    """For each file."""

    seconds: float | None = None
    bytes: int | None = None


@dataclass(frozen=True)
class Task(ABC, Generic[Result]):
    """A file's result may depend on its text and on these fields, and on nothing else: not on its path, nor on the
    files beside it. That is why the cache, the grouping and the number of workers never show in the output.
    """

    options: Options
    result_type: ClassVar[type]

    @property
    def shares_work(self) -> bool:
        """Several files at once take less time than each alone."""
        return False

    @abstractmethod
    def run(self, sources: Sequence[Source]) -> list[Result]: ...

    def with_cache(self) -> Task[Result]:
        """The same task, allowed to keep parts of its work in the cache."""
        return self


def attempt(task: Task[Result], sources: Sequence[Source]) -> list[Result] | Failure:
    try:
        return task.run(sources)
    except Exception as error:
        if memory.is_exhausted(error) or (isinstance(error, EngineError) and memory.mentions_it(str(error))):
            raise MemoryError from None
        if isinstance(error, InputError):
            return Failure.of_error(error)
        if isinstance(error, EngineError):
            return Failure.of_file(str(error))
        return Failure.of_file(f"whycopy has a fault, which this file shows: {type(error).__name__}: {error}")
