"""Markdown as GitHub shows it. What came from the input stays text: no link, no markup and no mention."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from whycopy.reports.terminal import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$!]")
# Only a code span keeps these from becoming a mention or a link.
_ACTIVE = re.compile(r"(\S*(?:@|://|www\.|#\d)\S*)")


def code(text: str) -> str:
    """For a cell of a table."""
    # GitHub cuts a row at a `|` even inside a code span, unless exactly one backslash comes before it.
    text = re.sub(r"\\*\|", r"\\|", printable(text))
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    blank = " " * (len(fence) > 1)
    return f"{fence}{blank}{text}{blank}{fence}" if text.strip() else ""


def prose(message: str) -> str:
    """A message has its code between backquotes."""
    parts = printable(message).split("`")
    pieces = [
        (code(piece) if position % 2 or inner % 2 else _MARKUP.sub(r"\\\g<0>", piece))
        for position, part in enumerate(parts)
        for inner, piece in enumerate([part] if position % 2 else _ACTIVE.split(part))
    ]
    # Two code spans that touch would read as one longer fence.
    return "".join(
        " " * (piece.startswith("`") and before.endswith("`")) + piece
        for before, piece in pairwise(["", *filter(None, pieces)])
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int] = ()) -> Iterator[str]:
    """The cells are Markdown already. The columns in `right` are aligned on the right."""
    yield f"| {' | '.join(header)} |"
    yield "|" + "".join("---:|" if column in right else "---|" for column in range(len(header)))
    yield from (f"| {' | '.join(row)} |" for row in rows)
