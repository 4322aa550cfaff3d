"""Reads files, hands them out in groups, and puts the results back in order."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from whycopy.base import memory
from whycopy.base.timings import add_seconds, waiting
from whycopy.batch.base import BatchError, Failure, Limits, Result, Task, attempt
from whycopy.batch.executors import Pool, cluster_pool, cores, local_pool
from whycopy.batch.inputs import Input
from whycopy.batch.isolation import carry_out
from whycopy.batch.result_cache import ResultCache, product_digest
from whycopy.frontend.source import InputError, Source

Kept = TypeVar("Kept")

# A group shares the start of the engine. Groups shrink towards the end, so that all workers finish together.
_SMALLEST_GROUP, _LARGEST_GROUP = 24 << 10, 384 << 10
# Far less than is analyzed in a second, so that a group of healthy files stays within the limit of one file.
_GROUP_BYTES_PER_SECOND = 32 << 10
_SECONDS_BETWEEN_CHECKS = 1


@dataclass(frozen=True)
class Batch:
    jobs: int | None = None
    limits: Limits = field(default_factory=Limits)
    use_cache: bool = True
    scheduler: str | None = None

    def run(
        self, task: Task[Result], inputs: Sequence[Input], keep: Callable[[Source, Result | Failure], Kept]
    ) -> Generator[Kept]:
        """What `keep` makes of each file's outcome, in the order of `inputs`.

        It is called as the outcomes arrive, after which the file's text is let go. Close the generator to stop.
        """
        kept: dict[int, Kept] = {}
        following = 0
        with closing(_Run(self, task, inputs).outcomes()) as outcomes:
            for file, outcome in outcomes:
                kept[file.position] = keep(file.source, outcome)
                while following in kept:
                    yield kept.pop(following)
                    following += 1


class _File(NamedTuple):
    position: int
    source: Source
    key: str = ""


class _Run(Generic[Result]):
    def __init__(self, batch: Batch, task: Task[Result], inputs: Sequence[Input]) -> None:
        self._batch, self._task = batch, task.with_cache() if batch.use_cache else task
        self._cache = ResultCache(task) if batch.use_cache else None
        # A large file that came last would keep all but one worker waiting.
        self._unread = deque(sorted(enumerate(inputs), key=lambda entry: -(entry[1].size // _LARGEST_GROUP)))
        self._unread_bytes = sum(each.size for each in inputs)
        # One file has no others to protect, and is done before a worker would have started.
        self._runs_here = len(inputs) == 1 and batch.limits == Limits() and not batch.scheduler
        self._pool: Pool | None = None
        self._running: dict[Future[bytes | Failure], list[_File]] = {}
        self._suspects: deque[_File] = deque()
        self._resources = ExitStack()

    def outcomes(self) -> Generator[tuple[_File, Result | Failure]]:
        with self._resources:
            while self._unread or self._suspects or self._running:
                # Twice the width, so that no worker waits for this process.
                if len(self._running) >= 2 * self._width() or not (self._unread or self._suspects):
                    yield from self._collect()
                elif group := [self._suspects.popleft()] if self._suspects else (yield from self._read_group()):
                    yield from self._start(group)

    def _width(self) -> int:
        return self._pool.width if self._pool else self._batch.jobs or cores()

    def _group_bytes(self) -> float:
        if not self._task.shares_work:
            return 0
        even = min(max(self._unread_bytes / (2 * self._width()), _SMALLEST_GROUP), _LARGEST_GROUP)
        return min(even, (self._batch.limits.seconds or float("inf")) * _GROUP_BYTES_PER_SECOND)

    def _read_group(self) -> Generator[tuple[_File, Result | Failure], None, list[_File]]:
        """Yields the files that need no work, and returns some that do."""
        group: list[_File] = []
        room = self._group_bytes()
        while self._unread and (not group or self._unread[0][1].size < room):
            position, found = self._unread.popleft()
            self._unread_bytes -= found.size
            try:
                source = found.read(self._batch.limits.seconds)
            except InputError as error:
                yield _File(position, error.source), Failure.of_error(error)
                continue
            except TimeoutError:
                yield _File(position, Source(found.name, "")), Failure.of_timeout(self._batch.limits.seconds or 0)
                continue
            file = _File(position, source, self._cache.key(source) if self._cache else "")
            if self._cache and (result := self._cache.get(file.key)) is not None:
                yield file, result
            else:
                group.append(file)
                room -= len(source.text)
        return group

    def _start(self, group: list[_File]) -> Iterator[tuple[_File, Result | Failure]]:
        sources = [file.source for file in group]
        if self._runs_here:
            yield from self._settle(group, attempt(self._task, sources))
            return
        if self._pool is None:
            address, limits = self._batch.scheduler, self._batch.limits
            pool = cluster_pool(address, limits.seconds) if address else local_pool(self._width())
            self._pool = self._resources.enter_context(pool)
        order = pickle.dumps((self._task, sources))
        self._running[self._pool.executor.submit(carry_out, product_digest(), order, self._batch.limits)] = group

    def _collect(self) -> Iterator[tuple[_File, Result | Failure]]:
        assert self._pool
        with waiting():
            while not (done := wait(self._running, _SECONDS_BETWEEN_CHECKS, FIRST_COMPLETED).done):
                self._pool.check()
        for future in done:
            yield from self._settle(self._running.pop(future), self._outcome(future))

    def _outcome(self, future: Future[bytes | Failure]) -> list[Result] | Failure:
        assert self._pool
        error = future.exception()
        if isinstance(error, self._pool.losses):
            return Failure.of_file("every worker that took it up died")
        if memory.is_exhausted(error):
            raise MemoryError from error
        if error:
            cause = str(error) if isinstance(error, BatchError) else f"a worker failed: {type(error).__name__}: {error}"
            raise BatchError(cause) from error
        if isinstance(answer := future.result(), Failure):
            return answer
        outcome_and_seconds: tuple[list[Result] | Failure, dict[str, float]] = pickle.loads(answer)
        add_seconds(outcome_and_seconds[1])
        return outcome_and_seconds[0]

    def _settle(self, group: list[_File], outcome: list[Result] | Failure) -> Iterator[tuple[_File, Result | Failure]]:
        if not isinstance(outcome, Failure):
            for file, result in zip(group, outcome, strict=True):
                if self._cache:
                    self._cache.put(file.key, result)
                yield file, result
        elif len(group) == 1:
            yield group[0], outcome
        else:
            # Each runs again alone, so that only the culprit fails.
            self._suspects += group
