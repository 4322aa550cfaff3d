"""Results go to standard output, everything else to standard error."""

import os
import sys
from collections.abc import Iterable
from typing import NoReturn, TextIO

import typer

from whycopy.findings import Problem
from whycopy.frontend.source import InputError, Source, encode_in_pieces
from whycopy.reports.explanation import render_problem
from whycopy.reports.terminal import paint, printable

CHECK_FAILED = 1
FAILED = 2
# What a shell reports for any program whose reader stops early.
_PIPE_CLOSED = 141


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def write(text: str, stream: TextIO | None = None) -> None:
    """As bytes, so that neither the locale nor the platform's line ends change the text."""
    stream = stream or sys.stdout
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


def write_lines(lines: Iterable[str], stream: TextIO | None = None) -> None:
    write("".join(f"{line}\n" for line in lines), stream)


def complain(message: str) -> None:
    text = "\n".join(map(printable, message.split("\n")))
    write(f"{paint('error', 'error', has_colour(sys.stderr))}: {text}\n", sys.stderr)


def fail(message: str) -> NoReturn:
    complain(message)
    raise typer.Exit(FAILED)


def show_problems(source: Source, problems: Iterable[Problem]) -> None:
    write_lines((render_problem(source, problem, has_colour(sys.stderr)) for problem in problems), sys.stderr)


def show_error(error: InputError) -> None:
    show_problems(error.source, [Problem(error.line, error.column, error.cause)])
