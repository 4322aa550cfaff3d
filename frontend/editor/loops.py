"""The edits that make one `affine.for` of two, and that have a loop carry more."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from whycopy.frontend import attributes
from whycopy.frontend.editor import layout
from whycopy.frontend.editor.layout import after, comments, indentation, own_tokens, remove
from whycopy.frontend.editor.positions import label_tokens
from whycopy.frontend.editor.spans import Edit, Extent
from whycopy.frontend.forwarding import terminators
from whycopy.frontend.ir import Operation
from whycopy.frontend.source import Source
from whycopy.frontend.syntax import Item


class Carried(NamedTuple):
    """The spellings that the second loop adds to the lists of the first."""

    results: list[str]
    """Definitions such as `%r:2`, with those of the first loop in front if it has none written."""
    arguments: list[str]
    inits: list[str]
    yielded: list[str]
    types: list[str]


def merge_loops(source: Source, first: Operation, second: Operation, carried: Carried) -> Iterator[Edit]:
    """Append the body and the iter_args of `second` to `first`."""
    ends = terminators(first)
    closing = f"affine.yield {', '.join(carried.yielded)} : {', '.join(carried.types)}"
    yield from _move_body(source, first, second, closing if carried.types and not ends else "")
    if carried.types:
        yield from carry_more(source, first, carried)


def carry_more(source: Source, loop: Operation, carried: Carried) -> Iterator[Edit]:
    text = source.text
    yield _extend_results(text, loop, carried.results)
    yield from _extend_generic_header(source, loop, carried) if loop.form == "generic" else ()
    yield from _extend_custom_header(text, loop, carried) if loop.form != "generic" else ()
    yield from (edit for end in terminators(loop) for edit in _extend_yield(text, end, carried))


def _body_end(loop: Operation) -> int:
    return next((end.start for end in terminators(loop)), loop.regions[0].end - 1)


def _statements(source: Source, loop: Operation) -> Extent:
    """The loop's body, without its label and its terminator, and without the blanks around the rest."""
    label, end = label_tokens(source, loop.regions[0].blocks[0]), _body_end(loop)
    start = label[-1].end if label else loop.regions[0].start + 1
    written = source.text[start:end]
    start = end - len(written.lstrip())
    return start, start + len(written.strip())


def _move_body(source: Source, first: Operation, second: Operation, closing: str) -> Iterator[Edit]:
    """Remove `second`, and put its statements, all its comments and `closing` before the terminator of `first`."""
    text, (start, end), anchor = source.text, _statements(source, second), _body_end(first)
    lines = layout.own_lines(text, second)
    low, high = (layout.above_comments(text, lines[0]), lines[1]) if lines else (second.start, second.end)
    indent = indentation(text, first.start) + layout.indent_unit(text, first)
    parts: list[str | Extent] = [*comments(text, low, start), *[(start, end)] * (start < end)]
    parts += [*comments(text, end, high), *[closing] * bool(closing)]
    on_lines = layout.starts_line(text, anchor)
    gap = layout.line_end(text, anchor) + indent if on_lines or comments(text, low, high) else " "
    spaced = [piece for part in parts for piece in (part, gap)]
    if on_lines and parts:
        line = layout.line_start(text, anchor)
        yield Edit(line, line, [indent, *spaced[:-1], layout.line_end(text, anchor)])
    else:
        yield Edit(anchor, anchor, spaced)
    if lines and not text[high : text.find("\n", high) + 1 or high + 1].strip():
        # One of the blank lines around the loop is enough.
        previous = layout.line_start(text, low - 1)
        low = low if text[previous:low].strip() else previous
    yield Edit(low, high)


def _insert(at: int, text: str) -> Edit:
    return Edit(at, at, text)


def _append(group: Item, entries: Iterable[str]) -> Edit:
    """Add entries to a list in brackets."""
    listed = ", ".join(entries)
    return _insert(group.items[-1].end, f", {listed}") if group.items else _insert(group.start + 1, listed)


def _append_types(spelled: Item, types: Sequence[str]) -> list[Edit]:
    """Add to the result types behind an arrow, where a single one may lack its parentheses."""
    if spelled.type != "(":
        return [_insert(spelled.start, "("), _insert(spelled.end, f", {', '.join(types)})")]
    if spelled.items or len(types) > 1 or types[0].startswith("("):
        return [_append(spelled, types)]
    return [Edit(spelled.start, spelled.end, types[0])]


def _from_name(text: str, op: Operation) -> list[Item]:
    return [token for token in own_tokens(text, op) if token.start >= op.name_start]


def _extend_results(text: str, loop: Operation, definitions: list[str]) -> Edit:
    if loop.start == loop.name_start:
        return _insert(loop.start, f"{', '.join(definitions)} = ")
    *_, last, _ = (token for token in own_tokens(text, loop) if token.start < loop.name_start)
    return _insert(last.end, "".join(f", {definition}" for definition in definitions))


def _extend_custom_header(text: str, loop: Operation, carried: Carried) -> list[Edit]:
    header = [token for token in _from_name(text, loop) if token.start < loop.regions[0].start]
    assignments = [f"{argument} = {init}" for argument, init in zip(carried.arguments, carried.inits, strict=True)]
    rest = after(header, "iter_args", "shared_outs")
    if loop.results:
        return [_append(rest[0], assignments), *_append_types(after(header, "->")[0], carried.types)]
    # An empty `iter_args() -> ()` is replaced.
    bounds_end = header[-len(rest) - 2].end if rest else header[-1].end
    added = f" iter_args({', '.join(assignments)}) -> ({', '.join(carried.types)})"
    return [remove(text, bounds_end, header[-1].end, added)]


def _extend_generic_header(source: Source, loop: Operation, carried: Carried) -> list[Edit]:
    tokens, sizes = _from_name(source.text, loop), attributes.segment_sizes(loop)
    typed = (f"{name}: {type}" for name, type in zip(carried.arguments, carried.types, strict=True))
    return [
        _append(tokens[1], carried.inits),
        *(layout.segment_sizes(source.text, loop, [*sizes[:-1], inits + len(carried.inits)]) for inits in sizes[-1:]),
        _append(label_tokens(source, loop.regions[0].blocks[0])[1], typed),
        _append(after(tokens, ":")[0], carried.types),
        *_append_types(after(tokens, "->")[0], carried.types),
    ]


def _extend_yield(text: str, terminator: Operation, carried: Carried) -> list[Edit]:
    tokens = _from_name(text, terminator)
    if terminator.form == "generic":
        return [_append(tokens[1], carried.yielded), _append(after(tokens, ":")[0], carried.types)]
    listed, typed = ", ".join(carried.yielded), ", ".join(carried.types)
    if not terminator.operands:
        return [_insert(tokens[-1].end, f" {listed} : {typed}")]
    return [_insert(terminator.operands[-1].end, f", {listed}"), _insert(tokens[-1].end, f", {typed}")]
