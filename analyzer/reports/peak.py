"""What fills memory at a function's peak."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from whycopy.base import wording
from whycopy.base.findings import Buffer, Footprint, Label
from whycopy.base.paths import quoted
from whycopy.frontend.source import Source
from whycopy.reports.snippet import margin_width, snippet
from whycopy.reports.summary import function_name
from whycopy.reports.terminal import paint, printable

_WIDTH = 112
_MOST_BUFFERS = 10


def render_peak(source: Source, function: Footprint, everything: bool, colour: bool) -> str:
    """Without `everything`, only the largest buffers are listed."""
    static = sorted(
        (each for each in function.buffers if each.at_peak and each.bytes), key=lambda each: -(each.bytes or 0)
    )
    dynamic = [each for each in function.buffers if each.bytes is None and (each.at_peak or not static)]
    name = function_name(function)
    if static:
        newest = max(static, key=lambda each: each.first)
        headline = (
            f"{name} holds {wording.size(function.peak_bytes)} in {wording.counted(len(static), 'buffer')} "
            f"at line {function.peak_line}; its floor is {wording.size(function.floor_bytes)}"
        )
        label = Label("op", newest.span, "this allocation reaches the peak")
    else:
        headline = f"the peak of {name} is not known, as all its buffers have dynamic sizes"
        label = Label("op", dynamic[0].span, "the first of them")
    indent = " " * margin_width([label])
    lines = [
        paint("peak", "note", colour) + paint(f": {printable(headline)}", "strong", colour),
        f"{indent}{paint('-->', 'margin', colour)} {quoted(source.path)}:{label.span.line}:{label.span.column}",
        *snippet(source, [label], "note", colour),
        paint(f"{indent} |", "margin", colour),
        *_listed(static, indent, everything),
    ]
    if dynamic:
        are = "1 buffer of dynamic size is" if len(dynamic) == 1 else f"{len(dynamic):,} buffers of dynamic size are"
        lines.append(f"{indent} = note: {are} not counted; `--assume-size` gives dynamic sizes a value")
        lines += _listed(dynamic, indent, everything)
    return "\n".join(lines)


def _listed(buffers: Sequence[Buffer], indent: str, everything: bool) -> Iterator[str]:
    shown = buffers if everything or len(buffers) <= _MOST_BUFFERS + 1 else buffers[:_MOST_BUFFERS]
    for buffer in shown:
        size = (buffer.formula or buffer.type) if buffer.bytes is None else wording.size(buffer.bytes)
        life = f"allocated on line {buffer.span.line}, last used on line {buffer.last_line}"
        yield printable(f"{indent} = {size}: `{buffer.name}` ({buffer.op}), {life}")
        hanging = " " * (len(indent) + 5)
        yield from textwrap.wrap(printable(buffer.help), _WIDTH, initial_indent=hanging, subsequent_indent=hanging)
    if rest := buffers[len(shown) :]:
        together = sum(each.bytes or 0 for each in rest)
        yield f"{indent} = and {len(rest):,} more{f' ({wording.size(together)})' * bool(together)}; `--all` lists them"


def has_peak(function: Footprint) -> bool:
    return bool(function.peak_bytes) or any(each.bytes is None for each in function.buffers)
