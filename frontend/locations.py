"""The place in the user's own source that an operation's `loc(...)` names."""

import re
from collections.abc import Iterator
from itertools import islice

from whycopy.frontend.ir import Chunk, Operation
from whycopy.frontend.literals import unescaped

_STRING = r'"((?:[^"\\]++|\\.)*+)"'
_PART = re.compile(
    rf"{_STRING}(?:\s*:\s*(\d+)(?:\s*:\s*(\d+))?)?|(#[\w$.-]+)|\b(at)\b|fused\s*<(?:{_STRING}|[^<>\"]++|<[^<>]*+>)*+>"
)
# Fused locations can name every operation of a model, and aliases can form a cycle.
_MOST_PARTS = 256


def origin(op: Operation, chunk: Chunk) -> str:
    """As in `layer.py:12:8 (conv1), called from model.py:40:4`; empty if the location says nothing."""
    if not op.location_start:
        return ""
    place = name = caller = ""
    in_caller = False
    for part in islice(_parts(chunk.source.text[op.location_start : op.end], chunk.aliases), _MOST_PARTS):
        if part is None:
            continue
        text, line, column, _, at, _ = part.groups()
        if line:
            spelled = ":".join(filter(None, (unescaped(text or ""), line, column)))
            if place and in_caller:
                caller = spelled
                break
            place, in_caller = place or spelled, False
        elif text and not place:
            name = name or unescaped(text)
        in_caller = in_caller or bool(at)
    where = f"{place} ({name})" if place and name else place or name
    return f"{where}, called from {caller}" if caller else where


def _parts(location: str, aliases: dict[str, str]) -> Iterator[re.Match[str] | None]:
    """The parts from left to right, with None for each alias, followed by the parts that it stands for."""
    stack = [_PART.finditer(location)]
    while stack:
        if (part := next(stack[-1], None)) is None:
            stack.pop()
        elif part[4]:
            yield None
            stack.append(_PART.finditer(aliases.get(part[4], "")))
        else:
            yield part
