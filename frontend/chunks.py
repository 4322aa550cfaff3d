"""Cutting a file into the parts that MLIR would parse alone: at `// -----` lines, and at the dumps of a log."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from whycopy.frontend import logs
from whycopy.frontend.source import InputError, Source

# They fill several lines, and name other passes, as in `cse-between-iterations`.
_PASS_OPTIONS = re.compile(r"\{(?:.*\}|.*)")
_MOST_LISTED = 40


class Part(NamedTuple):
    start: int
    """In a log, the end of the dump's banner."""
    end: int
    dump: str = ""
    """In a log, the dump's number and title, as in `3: After CSE (cse)`."""
    holes: tuple[logs.Span, ...] = ()
    """The lines between its operations that are not IR, such as a diagnostic."""

    def code_spans(self) -> list[logs.Span]:
        bounds = [self.start, *(bound for hole in self.holes for bound in hole), self.end]
        return list(zip(bounds[::2], bounds[1::2], strict=True))

    def cut_to(self, start: int, end: int) -> Part:
        inside = ((max(first, start), min(last, end)) for first, last in self.holes if first < end and start < last)
        return Part(start, end, self.dump, tuple(inside))


def parts(source: Source, split: bool) -> list[Part]:
    """Raises InputError if `source` asks for a dump that it does not have, or is a log that cannot be read."""
    if not (found := _dumps(source)):
        logs.require_bare_lines(source)
        found = [Part(0, len(source.text))]
    if source.dump is not None:
        found = _chosen(source, source.dump, [part for part in found if part.dump])
    if split:
        return [part.cut_to(*span) for part in found for span in source.chunk_spans(part.start, part.end)]
    return found


def _dumps(source: Source) -> list[Part]:
    text = source.text
    if not (banners := logs.banners(source)):
        return []
    # A command line or a warning may come first, but so may a program.
    before = logs.ir_spans(text, 0, banners[0].start())
    found = [_joined(before, "")] if before else []
    limits = [*(banner.start() for banner in banners[1:]), len(text)]
    for number, (banner, limit) in enumerate(zip(banners, limits, strict=True), 1):
        title = f"{number}: {_PASS_OPTIONS.sub('', banner[1], count=1)}{(banner[2] or '').rstrip()}"
        part = _joined([(banner.end(), banner.end()), *logs.ir_spans(text, banner.end(), limit)], title)
        # With `2>&1`, the compiler's own output follows the last dump.
        if banner is banners[-1] and (output := logs.start_of_output(text, part.code_spans())):
            found += [part.cut_to(part.start, output), part.cut_to(output, part.end)._replace(dump="")]
        else:
            found.append(part)
    return found


def _joined(spans: list[logs.Span], title: str) -> Part:
    return Part(spans[0][0], spans[-1][1], title, tuple((one[1], other[0]) for one, other in pairwise(spans)))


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
