"""New MLIR text in the style of the file that it goes into, and removals that keep the file's comments."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count, groupby

from whycopy.folds.edits import Edit, own_lines
from whycopy.frontend.cursor import is_type
from whycopy.frontend.ir import Block, Operation, Region, Use, Value
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.frontend.syntax import Item, parse_items
from whycopy.frontend.types import Type, parse_type

Extent = tuple[int, int]
"""Where a piece of text starts and ends."""

_BLANKS = re.compile(r"[ \t]*")
_NAME = re.compile(r"%(?:[\w$.]|-(?!>))+")
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*)")
_STRING_OR_ALIAS = re.compile(rf"{_STRING}|[#!][\w$.-]+")


def line_end(text: str, offset: int = 0) -> str:
    """The line break of the line at `offset`, or of the line before it if that is the last."""
    newline = text.find("\n", offset)
    newline = text.rfind("\n") if newline < 0 else newline
    return "\r\n" if newline > 0 and text[newline - 1] == "\r" else "\n"


def indentation(text: str, offset: int) -> str:
    """The blanks that start the line at `offset`. That of an operation is `indentation(text, op.start)`."""
    blanks = _BLANKS.match(text, text.rfind("\n", 0, offset) + 1)
    return blanks[0] if blanks else ""


def indent_unit(text: str, op: Operation) -> str:
    """What one level of nesting adds to the indentation, in and around `op`."""
    nested = [inner for region in op.regions for block in region.blocks for inner in block.operations[:1]]
    for inner in (*nested, op, *op.ancestors()):
        if inner.parent is not None:
            deep, shallow = indentation(text, inner.start), indentation(text, inner.parent.start)
            if deep != shallow and deep.startswith(shallow):
                return deep[len(shallow) :]
    return "  "


def reindented(fragment: str, old: str, new: str, *, first_line: bool = False) -> str:
    """`fragment` with `new` for `old` at the start of each line that is not empty; of the first only if asked."""
    start = r"(?:\A|(?<=\n))" if first_line else r"(?<=\n)"
    return re.sub(rf"{start}{re.escape(old)}(?=[^\r\n])", lambda _: new, fragment)


def insert_above(text: str, anchor: Operation, operations: Iterable[str]) -> Edit:
    """Put `operations` before `anchor`, each on a line of its own if `anchor` starts its line."""
    indent = indentation(text, anchor.start)
    starts_line = text.rfind("\n", 0, anchor.start) + 1 + len(indent) == anchor.start
    gap = line_end(text, anchor.start) + indent if starts_line else " "
    return Edit(anchor.start, anchor.start, "".join(op + gap for op in operations))


class FreshNames:
    """Names that clash with nothing in one function, nor with each other. Get one from `fresh_names`."""

    def __init__(self, text: str, outer: Sequence[Collection[str]] = ()) -> None:
        self._taken, self._outer = set(_NAME.findall(text)), outer
        numbers = [int(name[1:]) for name in self._taken if name[1:].isdecimal()]
        # MLIR's printer names arguments and constants itself, so those say nothing of the author's habit.
        chosen = [name for name in self._taken if not re.fullmatch(r"%(\d+|arg\d+|c-?\d+\w*|cst\w*|\w+_\d+)", name)]
        self._numbered = len(numbers) > 0 and 2 * len(numbers) >= len(chosen)
        self._numbers = count(max(numbers, default=-1) + 1)
        self._suffixes: Counter[str] = Counter()

    def fresh(self, hint: str) -> str:
        """The next `%7` where values are numbered; elsewhere `%hint`, `%hint_0` and so on. `hint` may be a name."""
        stem = hint.removeprefix("%").partition("#")[0]
        name = f"%{next(self._numbers)}" if self._numbered or not stem or stem[0].isdecimal() else f"%{stem}"
        while name in self._taken or any(name in names for names in self._outer):
            if name[1].isdecimal():
                name = f"%{next(self._numbers)}"
            else:
                name = f"%{stem}_{self._suffixes[stem]}"
                self._suffixes[stem] += 1
        self._taken.add(name)
        return name


class _Scopes:
    """What has been learned about the functions of one program."""

    def __init__(self, _: Program) -> None:
        self.names: dict[Extent, FreshNames] = {}
        self.defined: dict[Block, set[str]] = {}
        self.spellings: dict[Extent, dict[Type, str]] = {}


def _function(op: Operation) -> Operation | None:
    return next((outer for outer in (op, *op.ancestors()) if outer.name == "func.func"), None)


def scope_of(program: Program, op: Operation) -> Operation | Region:
    """The function around `op`, or else the top level of its chunk."""
    return _function(op) or program.chunk_of(op.id).body


def _function_extent(program: Program, op: Operation) -> Extent:
    scope = scope_of(program, op)
    return scope.start, scope.end


def fresh_names(program: Program, op: Operation) -> FreshNames:
    """The supply of names for the function around `op`. All rewrites of a round share it, so theirs never clash."""
    scopes, (start, end) = program.derived(_Scopes), _function_extent(program, op)
    if (start, end) not in scopes.names:
        function = _function(op)
        blocks = [outer.block for outer in (function, *function.ancestors())] if function else []
        for block in blocks:
            if block not in scopes.defined:
                values = [*block.arguments, *(result for each in block.operations for result in each.results)]
                scopes.defined[block] = {value.name.partition("#")[0] for value in values}
        text = program.chunk_of(op.id).source.text[start:end]
        scopes.names[start, end] = FreshNames(text, [scopes.defined[block] for block in blocks])
    return scopes.names[start, end]


def type_spelling(program: Program, type: Type, near: Operation) -> str:
    """`type` as the function around `near` writes it, aliases and blanks included; else as MLIR would print it."""
    scopes, extent, chunk = program.derived(_Scopes), _function_extent(program, near), program.chunk_of(near.id)
    if extent not in scopes.spellings:
        spellings = scopes.spellings[extent] = {}
        written = (
            chunk.source.text[item.start : item.end]
            for item in _walk(parse_items(chunk.source, *extent))
            if is_type(item)
        )
        for spelling in dict.fromkeys(written):
            expanded = _STRING_OR_ALIAS.sub(lambda name: chunk.aliases.get(name[0], name[0]), spelling)
            spellings.setdefault(parse_type(expanded), spelling)
    return scopes.spellings[extent].get(type) or re.sub(r"([,:])", r"\1 ", type.text)


def _walk(items: Sequence[Item]) -> Iterator[Item]:
    stack = list(reversed(items))
    while stack:
        item = stack.pop()
        yield item
        stack += reversed(item.items)


def own_tokens(text: str, op: Operation) -> list[Item]:
    """The tokens and bracketed groups of `op`, at their places in `text`. Its regions come as empty groups."""
    holes = sorted((region.start + 1, region.end - 1) for region in op.regions if region.end > region.start)
    kept = list(zip([op.start, *(end for _, end in holes)], [*(start for start, _ in holes), op.end], strict=True))
    places = [place for start, end in kept for place in range(start, end)]
    outline = "".join(text[start:end] for start, end in kept)
    items = parse_items(Source("", outline), 0, len(outline))
    for item in _walk(items):
        item.start, item.end = places[item.start], places[item.end - 1] + 1
    return items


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


def _comments(text: str, start: int, end: int) -> list[re.Match[str]]:
    return [found for found in _STRING_OR_COMMENT.finditer(text, start, end) if found[1]]


def remove(text: str, start: int, end: int, replacement: str = "") -> Edit:
    """Remove a span of whole tokens, but for the comments in it; `replacement` comes after those."""
    comments = _comments(text, start, end)
    kept = "".join(found[0] + line_end(text, found.end()) + indentation(text, end) for found in comments)
    return Edit(start, end, (" " if kept and not text[start - 1 : start].isspace() else "") + kept + replacement)


def delete_operation(text: str, op: Operation) -> Edit:
    """Remove `op`, with its lines if it has them to itself. Comments in and behind it stay."""
    if lines := own_lines(text, op):
        indent = indentation(text, op.start)
        kept = (indent + found[0] + line_end(text, found.end()) for found in _comments(text, *lines))
        return Edit(*lines, "".join(kept))
    blanks = _BLANKS.match(text, op.end)
    return remove(text, op.start, blanks.end() if blanks else op.end)


def rename(uses: Iterable[Use], name: str) -> list[Edit]:
    """Make each of `uses` say `name`. Either may be a member of a group, such as `%r#1`."""
    return [Edit(use.start, use.end, name) for use in uses if use.op.form != "implicit" and use.name != name]


def rename_mentions(text: str, uses: Iterable[Use], name: str) -> list[Edit]:
    """`rename`, also where unknown syntax names an operand once more, as in the tied result `-> %operand`."""
    edits = []
    for op, alike in groupby(uses, lambda use: use.op):
        operands = list(alike)
        if op.form == "guessed":
            spellings = {use.name for use in operands}
            mentions = (item for item in _walk(own_tokens(text, op)) if item.start > op.name_start)
            edits += [Edit(item.start, item.end, name) for item in mentions if item.value in spellings]
        else:
            edits += rename(operands, name)
    return edits


def group_members(name: str, size: int) -> list[str]:
    """How uses spell the results that `group_definition(name, size)` defines."""
    return [name] if size == 1 else [f"{name}#{index}" for index in range(size)]


def group_definition(name: str, size: int) -> str:
    """`%r` or `%r:3`."""
    return name if size == 1 else f"{name}:{size}"


def result_groups(op: Operation) -> list[list[Value]]:
    """The results of `op` by the name that they share: `%a, %b:2 = ...` has two groups, and unnamed results none."""
    named = op.results if op.start < op.name_start else []
    return [list(group) for _, group in groupby(named, lambda result: result.start)]
