"""What one fold would change in a file, as plain data for the reports that show it."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from whycopy.base.findings import Footprint
from whycopy.base.text import BYTE_ORDER_MARK

ALL_FOLDS = ""
"""As the name of a preview's fold: plain `fold`, which applies them all."""


@dataclass(frozen=True)
class Hunk:
    line: int
    """The first line that goes; or if none does, the one before which `added` comes."""
    removed: int
    added: list[str]
    """Lines, with their ends."""


@dataclass(frozen=True)
class Preview:
    """The outcome of `fold --only` this fold."""

    fold: str
    summary: str
    """What the fold does, as a phrase that follows its name."""
    hunks: list[Hunk]
    before: list[Footprint]
    after: list[Footprint]
    remark: str = ""
    """Why there are no hunks."""


def lines_of(text: str) -> list[str]:
    """With their ends. Only a line feed ends a line, as in MLIR."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def hunks_between(old_text: str, new_text: str) -> list[Hunk]:
    old, new = (lines_of(text.removeprefix(BYTE_ORDER_MARK)) for text in (old_text, new_text))
    return [
        Hunk(start + 1, end - start, new[new_start:new_end])
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
