"""Results go to standard output, everything else to standard error."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn, TextIO

import typer

from whycopy.base.findings import Problem
from whycopy.batch.base import Failure
from whycopy.frontend.source import Source, encode_in_pieces
from whycopy.reports.explanation import render_problem
from whycopy.reports.terminal import paint, printable

CHECK_FAILED = 1
FAILED = 2
# What a shell reports for any program whose reader stops early.
_PIPE_CLOSED = 141
_live_display: tuple[Callable[[], None], Callable[[], None]] | None = None


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def write(text: str, stream: TextIO | None = None) -> None:
    """As bytes, so that neither the locale nor the platform's line ends change the text."""
    if not text:
        return
    stream = stream or sys.stdout
    hide, show = _live_display if _live_display and stream.isatty() else (None, None)
    if hide:
        hide()
    try:
        stream.flush()
        for piece in encode_in_pieces(text):
            # A pipe whose reader has gone takes a part, and fails only at the next attempt.
            unwritten = memoryview(piece)
            while unwritten:
                unwritten = unwritten[stream.buffer.write(unwritten) :]
        stream.buffer.flush()
    except BrokenPipeError:
        # Python would otherwise try, and fail, to flush the same output again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise typer.Exit(_PIPE_CLOSED) from None
    if show:
        show()


@contextmanager
def sharing_terminal_with(hide: Callable[[], None], show: Callable[[], None]) -> Iterator[None]:
    """A display that redraws itself makes way for each `write`."""
    global _live_display
    _live_display = hide, show
    try:
        yield
    finally:
        _live_display = None


def write_lines(lines: Iterable[str], stream: TextIO | None = None) -> None:
    write("".join(f"{line}\n" for line in lines), stream)


def complaint(message: str) -> str:
    # A later line may hold a compiler's words or the user's, and GitHub Actions obeys one that starts with `::`.
    text = re.sub(r"(?m)^(?=\s*::)", "| ", "\n".join(map(printable, message.split("\n"))))
    return f"{paint('error', 'error', has_colour(sys.stderr))}: {text}"


def note(message: str) -> str:
    return f"{paint('note', 'note', has_colour(sys.stderr))}: {printable(message)}"


def tell(message: str) -> None:
    write_lines([note(message)], sys.stderr)


def complain(message: str) -> None:
    write_lines([complaint(message)], sys.stderr)


def fail(message: str) -> NoReturn:
    complain(message)
    raise typer.Exit(FAILED)


def problem_lines(source: Source, problems: Iterable[Problem]) -> list[str]:
    return [render_problem(source, problem, has_colour(sys.stderr)) for problem in problems]


def failure_lines(source: Source, failure: Failure) -> list[str]:
    """A failure of the whole file has no place for a caret."""
    is_placed = (failure.problem.line, failure.problem.column) != (1, 1)
    return problem_lines(source if is_placed else Source(source.path, ""), [failure.problem])


def show_problems(source: Source, problems: Iterable[Problem]) -> None:
    write_lines(problem_lines(source, problems), sys.stderr)
