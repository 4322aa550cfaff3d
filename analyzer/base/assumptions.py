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
