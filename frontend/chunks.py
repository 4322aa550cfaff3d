"""Cutting a file into the parts that MLIR would parse alone: at `// -----` lines, and at the dumps of a log."""

from __future__ import annotations

import re
from typing import NamedTuple

from whycopy.frontend.source import BYTE_ORDER_MARK, InputError, Source

_BANNER = re.compile(r"(?:// -----// |// \*\*\* |\*\*\* )IR Dump (.*?)(?: //----- //| \*\*\*(.*))\s*")
# MLIR indents all that is inside an operation, so any other line at the margin is a diagnostic or a report.
_NOT_IR = re.compile(
    r"""\n(?! [\s}^)%"\#!] | // | \{-\# | \Z | module\b(?![.:-]) | [\w$.]++[ ](?:\w++[ ])*+@
        | [A-Za-z_][\w$]*+\.[\w$.]++[ ][^\n]*\{\r?\n )""",
    re.VERBOSE,
)
_FINAL_OUTPUT = re.compile(r'\n\r?\n(?=(?:[#!][^\n]*+\n)*+(?:module\b|"builtin\.module"))')
# They fill several lines, and name other passes, as in `cse-between-iterations`.
_PASS_OPTIONS = re.compile(r"\{(?:.*\}|.*)")
_MOST_LISTED = 40


class Part(NamedTuple):
    start: int
    end: int
    dump: str = ""
    """In a log, the dump's number and title, as in `3: After CSE (cse)`."""


def parts(source: Source, split: bool) -> list[Part]:
    """Raises InputError if `source` asks for a dump that it does not have."""
    found = _dumps(source) or [Part(0, len(source.text))]
    if source.dump is not None:
        found = _chosen(source, source.dump, [part for part in found if part.dump])
    if split:
        return [Part(*span, part.dump) for part in found for span in source.chunk_spans(part.start, part.end)]
    return found


def _dumps(source: Source) -> list[Part]:
    text = source.text
    banners = list(source.lines_like(_BANNER, "IR Dump ", 0, len(text)))
    if not banners:
        return []
    found = []
    # A command line or a warning may come first, but so may a program.
    if banners[0].start() > 1 and not _NOT_IR.match("\n" + text[:4096].removeprefix(BYTE_ORDER_MARK)):
        found.append(Part(0, _end_of_ir(text, 0, banners[0].start())))
    limits = [*(banner.start() for banner in banners[1:]), len(text)]
    for number, (banner, limit) in enumerate(zip(banners, limits, strict=True), 1):
        start, end = banner.end(), _end_of_ir(text, banner.end(), limit)
        title = f"{number}: {_PASS_OPTIONS.sub('', banner[1], count=1)}{(banner[2] or '').rstrip()}"
        # With `2>&1`, the compiler's own output follows the last dump.
        closed = text.find("\n}", start, end) if limit == len(text) else -1
        if closed >= 0 and (output := _FINAL_OUTPUT.search(text, closed, end)):
            found += [Part(start, output.start(), title), Part(output.start(), end)]
        else:
            found.append(Part(start, end, title))
    return found


def _end_of_ir(text: str, start: int, limit: int) -> int:
    other = _NOT_IR.search(text, start, limit)
    return other.start() if other else limit


def _chosen(source: Source, wanted: str, dumps: list[Part]) -> list[Part]:
    if not dumps:
        raise InputError(source, 0, "--dump needs a log, but this file has no `// -----// IR Dump` line")
    if wanted == "last":
        return dumps[-1:]
    if wanted.isdecimal():
        chosen = [part for part in dumps if part.dump.startswith(f"{wanted}: ")]
    else:
        words = wanted.casefold().split()
        chosen = [part for part in dumps if all(word in part.dump.casefold() for word in words)]
    if not chosen:
        titles = [part.dump for part in dumps[:_MOST_LISTED]] + ["..."] * (len(dumps) > _MOST_LISTED)
        raise InputError(source, 0, f"no dump matches `{wanted}`; the log has {len(dumps)}: {'; '.join(titles)}")
    return chosen
