"""What one fold would change in a file, as plain data for the reports that show it."""

from dataclasses import dataclass

from whycopy.base.findings import Footprint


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
