"""Lines, indentation, comments and lists, as the file has them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from whycopy.frontend.editor.spans import Edit, Extent
from whycopy.frontend.ir import Operation
from whycopy.frontend.source import Source
from whycopy.frontend.syntax import Item, parse_items

_BLANKS = re.compile(r"[ \t]*")
_REST_OF_LINE = re.compile(r"([ \t]*//[^\r\n]*)?[ \t]*\r?\n")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|(?:\r?\n)?[ \t]*(//[^\r\n]*)')
MARK = re.compile(r"\s*// whycopy:")
"""Starts a comment that is about the operation below it, and so has to stay directly above that."""
PROSE = re.compile(r"\s*//(?! *([A-Z][\w-]*[A-Z\d]({LITERAL})?:|expected-|-----))")
"""Starts any comment but a directive of a test, whose place among the others matters."""
_COMMENT = re.compile(r"\s*//")


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> str:
    """The line break of the line at `offset`, or of the line before it if that is the last."""
    newline = text.find("\n", offset)
    newline = text.rfind("\n") if newline < 0 else newline
    return "\r\n" if newline > 0 and text[newline - 1] == "\r" else "\n"


def indentation(text: str, offset: int) -> str:
    """The blanks that start the line at `offset`."""
    blanks = _BLANKS.match(text, line_start(text, offset))
    return blanks[0] if blanks else ""


def starts_line(text: str, offset: int) -> bool:
    return line_start(text, offset) + len(indentation(text, offset)) == offset


def gap_before(text: str, offset: int) -> str:
    """What separates an operation from the one at `offset`, which follows it."""
    return line_end(text, offset) + indentation(text, offset) if starts_line(text, offset) else " "


def indent_unit(text: str, op: Operation) -> str:
    """What one level of nesting adds to the indentation, in and around `op`."""
    nested = [inner for region in op.regions for block in region.blocks for inner in block.operations[:1]]
    for inner in (*nested, op, *op.ancestors()):
        if inner.parent is not None:
            deep, shallow = indentation(text, inner.start), indentation(text, inner.parent.start)
            if deep != shallow and deep.startswith(shallow):
                return deep[len(shallow) :]
    return "  "


def reindented(fragment: str, old: str, new: str) -> str:
    """`fragment` with `new` for `old` at the start of each later line that is not empty."""
    return re.sub(rf"(?<=\n){re.escape(old)}(?=[^\r\n])", lambda _: new, fragment)


def above_comments(text: str, line: int, kind: re.Pattern[str] = _COMMENT) -> int:
    """The start of the comment lines of this kind that stand directly above the line that starts at `line`."""
    while line and kind.match(text, previous := line_start(text, line - 1), line):
        line = previous
    return line


def own_lines(text: str, op: Operation) -> Extent | None:
    """The whole lines of `op`, with a comment behind it, if no other code shares them."""
    rest = _REST_OF_LINE.match(text, op.end)
    return (line_start(text, op.start), rest.end()) if rest and starts_line(text, op.start) else None


def comments(text: str, start: int, end: int) -> list[str]:
    return [found[1] for found in _STRING_OR_COMMENT.finditer(text, start, end) if found[1]]


def without_comments(fragment: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: "" if found[1] else found[0], fragment)


def remove(text: str, start: int, end: int, replacement: str = "") -> Edit:
    """Remove a span of whole tokens, but for the comments in it; `replacement` comes after those."""
    kept = "".join(each + line_end(text, start) + indentation(text, end) for each in comments(text, start, end))
    return Edit(start, end, (" " if kept and not text[start - 1 : start].isspace() else "") + kept + replacement)


def delete(text: str, op: Operation, *, keep_inner_comments: bool = True) -> Edit:
    """Remove `op`, with its lines if it has them to itself. A comment behind it stays."""
    if lines := own_lines(text, op):
        kept = comments(text, op.start if keep_inner_comments else op.end, lines[1])
        return Edit(*lines, "".join(indentation(text, op.start) + each + line_end(text, op.end) for each in kept))
    end = op.end + text.startswith(" ", op.end)
    return remove(text, op.start, end) if keep_inner_comments else Edit(op.start, end)


def walk(items: Sequence[Item]) -> Iterator[Item]:
    stack = list(reversed(items))
    while stack:
        item = stack.pop()
        yield item
        stack += reversed(item.items)


def own_tokens(text: str, op: Operation) -> list[Item]:
    """The tokens and bracketed groups of `op` without its location, at their places. Its regions come empty."""
    holes = sorted((region.start + 1, region.end - 1) for region in op.regions if region.end > region.start)
    kept = list(zip([op.start, *(end for _, end in holes)], [*(start for start, _ in holes), op.end], strict=True))
    places = [place for start, end in kept for place in range(start, end)]
    outline = "".join(text[start:end] for start, end in kept)
    items = parse_items(Source("", outline), 0, len(outline))
    # A plain list makes its tokens on demand, from its own place, so all are made before any place changes.
    for item in list(walk(items)):
        item.start, item.end = places[item.start], places[item.end - 1] + 1
    return items[:-2] if op.location_start else items


def after(tokens: Sequence[Item], *words: str) -> Sequence[Item]:
    """What follows the first of these words; nothing if there is none."""
    return next((tokens[index + 1 :] for index, token in enumerate(tokens) if token.value in words), ())


def list_entries(items: Sequence[Item]) -> list[Extent]:
    """The entries of the comma-separated list that `items` spell, such as a group's `items`."""
    runs = (list(run) for is_comma, run in groupby(items, lambda item: item.value == ",") if not is_comma)
    return [(run[0].start, run[-1].end) for run in runs]


def remove_entries(text: str, entries: Sequence[Extent], dropped: Collection[int]) -> list[Edit]:
    """Remove the entries at the positions in `dropped` from a list, each with one comma. Brackets stay."""
    edits = []
    for is_dropped, run in groupby(range(len(entries)), dropped.__contains__):
        positions = list(run)
        first, last = positions[0], positions[-1]
        if is_dropped and last + 1 < len(entries):
            edits.append(remove(text, entries[first][0], entries[last + 1][0]))
        elif is_dropped:
            edits.append(remove(text, entries[first - 1][1] if first else entries[first][0], entries[last][1]))
    return edits


def remove_attribute(text: str, op: Operation, name: str) -> list[Edit]:
    """Remove a unit attribute, be it a keyword of the custom form or an entry of a dictionary."""
    tokens, keys = own_tokens(text, op), (name, f'"{name}"')
    edits = [
        remove(text, word.start, tokens[index + 1].start) for index, word in enumerate(tokens) if word.value == name
    ]
    for group in (item for item in walk(tokens) if item.type == "{"):
        entries, starts = list_entries(group.items), {item.start for item in group.items if item.value in keys}
        edits += remove_entries(text, entries, [index for index, entry in enumerate(entries) if entry[0] in starts])
    return edits


def segment_sizes(text: str, op: Operation, sizes: Sequence[int]) -> Edit:
    """Restate the `operandSegmentSizes` of an operation in generic form."""
    groups = (item.items for item in walk(own_tokens(text, op)) if item.type == "{")
    rest = next(rest for items in groups if (rest := after(items, "operandSegmentSizes", '"operandSegmentSizes"')))
    return remove(text, *list_entries(rest[1:])[0], f"array<i32: {', '.join(map(str, sizes))}>")
