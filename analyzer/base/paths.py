"""Paths in output. A file may be named anything, and its name must not act on a terminal, a CI service or `patch`."""

import os
import re

_UNSAFE = r'["\\\x00-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]'
# GitHub Actions and Azure Pipelines obey `##[` and `##vso[` anywhere in a line, and GitHub `::` at its start.
_ESCAPED = re.compile(rf"{_UNSAFE}|#(?=#(?:vso)?\[)")
_ONLY_QUOTED = re.compile(r"\A(?:\s|::)|\s\Z")
_SHORT_ESCAPES = dict(zip('\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))


def quoted(path: str | os.PathLike[str]) -> str:
    """The path as it is if that is harmless, or else in double quotes with C's escapes, as git writes it."""
    name = os.fspath(path)
    escaped = _ESCAPED.sub(_escape, name)
    return f'"{escaped}"' if escaped != name or _ONLY_QUOTED.search(name) else name


def _escape(match: re.Match[str]) -> str:
    if short := _SHORT_ESCAPES.get(match[0]):
        return f"\\{short}"
    return "".join(f"\\{byte:03o}" for byte in match[0].encode("utf-8", "surrogateescape"))
