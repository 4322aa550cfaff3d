"""The values that `--assume-size` gives to sizes that only the run time knows."""

import re
from collections.abc import Iterable

EVERY_SIZE = ""
"""The name of an assumption that names nothing."""

_NAME = r"%[\w$.#-]+"
_ASSUMPTION = re.compile(rf"(?:(?:({_NAME})|dim\(({_NAME}),(\d{{1,3}})\))=)?(\d{{1,18}})", re.ASCII)


def dimension_name(tensor: str, dimension: int) -> str:
    return f"dim({tensor}, {dimension})"


def assumed_sizes(assumptions: Iterable[str]) -> dict[str, int]:
    """By the names that formulas use. Raises ValueError for a text that is no assumption."""
    sizes = {}
    for text in assumptions:
        if not (found := _ASSUMPTION.fullmatch("".join(text.split()))):
            raise ValueError(
                f"`{text}` is no size to assume: write a number for all dynamic sizes, "
                "or name one as in `%n=128` or `dim(%past, 2)=128`"
            )
        value, tensor, dimension, size = found.groups()
        sizes[dimension_name(tensor, int(dimension)) if tensor else value or EVERY_SIZE] = int(size)
    return sizes


def absent_names(assumptions: Iterable[str], text: str) -> set[str]:
    """The values that the assumptions name and the text does not have."""
    names = {name for each in assumptions for name in re.findall(_NAME, each)}
    return {name for name in names if not re.search(rf"{re.escape(name.partition('#')[0])}(?![\w$.-])", text)}


def warnings_of(absent: Iterable[str]) -> list[str]:
    return [f"warning: --assume-size names `{name}`, which no input has" for name in sorted(absent)]
