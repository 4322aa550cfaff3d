"""What the commands that take many files share: their options, and a progress bar."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Annotated

import typer

from whycopy.batch.base import Failure, Limits, Result, Task
from whycopy.batch.inputs import Input
from whycopy.batch.runner import Batch, Kept
from whycopy.cli import console
from whycopy.cli.shared_options import option_group
from whycopy.frontend.source import Source

_SIZE = re.compile(r"\s*(\d{1,6}(?:\.\d+)?) ?([MGT])(?:i?B)?\s*", re.IGNORECASE)
_LEAST_MEMORY = 128 << 20
_MOST_SECONDS = 10**7

Exclude = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="Leave out the paths that match. Repeatable.")
]


def _batch(
    jobs: int | None, timeout: float | None, max_memory: str | None, cache: bool, scheduler: str | None
) -> Batch:
    if timeout is not None and not 0 < timeout < _MOST_SECONDS:
        console.fail(f"--timeout takes seconds, above 0 and below {_MOST_SECONDS:,}, and not {timeout:g}")
    return Batch(jobs, Limits(timeout, None if max_memory is None else _byte_count(max_memory)), cache, scheduler)


def _byte_count(text: str) -> int:
    if not (size := _SIZE.fullmatch(text)):
        console.fail(f"--max-memory takes a size with its unit, such as 500M or 4G, and not `{text}`")
    count = int(float(size[1]) * 1024 ** ("MGT".index(size[2].upper()) + 2))
    if count < _LEAST_MEMORY:
        console.fail(f"--max-memory {text} is too little to load the rules; the least is {_LEAST_MEMORY >> 20}M")
    return count


_Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", metavar="N", min=1, help="Worker processes. Default: one for each core.")
]
_Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="Give up on a file after this long.")]
_Memory = Annotated[str | None, typer.Option(metavar="SIZE", help="Give up on a file that needs more, such as 4G.")]
_Cache = Annotated[bool, typer.Option(help="Reuse the results of unchanged files.")]
_Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]

with_batch = option_group(
    "batch",
    _batch,
    {
        "jobs": (_Jobs, None),
        "timeout": (_Timeout, None),
        "max_memory": (_Memory, None),
        "cache": (_Cache, True),
        "scheduler": (_Scheduler, None),
    },
)


# For the commands that take one file. Their results are read once, and are not worth a place in the cache.
with_limits = option_group(
    "batch",
    lambda timeout, max_memory: _batch(1, timeout, max_memory, False, None),
    {"timeout": (_Timeout, None), "max_memory": (_Memory, None)},
)


def run_one(batch: Batch, task: Task[Result], file: Input) -> tuple[Source, Result]:
    """A failure ends the command."""
    with closing(batch.run(task, [file], lambda source, outcome: (source, outcome))) as results:
        ((source, outcome),) = results
    if isinstance(outcome, Failure):
        console.write_lines(console.failure_lines(source, outcome), sys.stderr)
        raise typer.Exit(console.FAILED)
    return source, outcome


@contextmanager
def running(
    batch: Batch, task: Task[Result], files: Sequence[Input], keep: Callable[[Source, Result | Failure], Kept]
) -> Iterator[Iterator[Kept]]:
    """`batch.run`, with a progress bar on a terminal. Leaving the block stops the workers."""
    with _progress(len(files)) as advance:

        def keep_and_count(source: Source, outcome: Result | Failure) -> Kept:
            advance()
            return keep(source, outcome)

        with closing(batch.run(task, files, keep_and_count)) as results:
            yield results


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = BarColumn(), MofNCompleteColumn(), "files", TimeElapsedColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False)
    task = bar.add_task("", total=total)
    with bar, console.sharing_terminal_with(bar.stop, bar.start):
        yield lambda: bar.advance(task)
