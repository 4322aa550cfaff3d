"""The edits that make one `affine.for` of two. Results keep their names, so none of their uses changes."""

from collections.abc import Iterable, Iterator, Sequence

from whycopy.facts.affine_loops import affine_yield
from whycopy.folds.edits import Edit, own_lines
from whycopy.folds.printing import (
    Extent,
    fresh_names,
    group_definition,
    indent_unit,
    indentation,
    line_end,
    own_tokens,
    reindented,
    remove,
    result_groups,
    type_spelling,
)
from whycopy.frontend import attributes
from whycopy.frontend.ir import Block, Operation, Use, Value
from whycopy.frontend.program import Program
from whycopy.frontend.syntax import Item, parse_items


def merge_loops(
    program: Program, first: Operation, second: Operation, above: Sequence[Operation], below: Sequence[Operation]
) -> list[Edit]:
    """Append the body and iter_args of `second` to `first`. Of the operations between them, `above` move up."""
    text = program.chunk_of(first.id).source.text
    names = _new_names(program, first, second, above, below)
    renames = sorted({edit for value, name in names.items() for edit in _renames(value, name)})
    inside = [edit for edit in renames if edit.start >= second.start]
    edits = [edit for op in above for edit in _move_above(text, op, first)]
    types = [type_spelling(program, result.type, second) for result in second.results]
    early, late, closing = affine_yield(first), affine_yield(second), ""
    yielded = [_name(use, names) for use in (late.operands if late else ())]
    if yielded and not early:
        closing = f"affine.yield {', '.join(yielded)} : {', '.join(types)}"
    edits += _move_body(program, text, first, second, inside, closing)
    if yielded:
        carried = [_name(argument, names) for argument in _body(second).arguments[1:]]
        inits = [use.name for use in attributes.segments(second)[2]]
        extend = _extend_generic_header if first.form == "generic" else _extend_custom_header
        edits += [_extend_results(program, text, first, second), *extend(program, text, first, carried, inits, types)]
        edits += _extend_yield(text, early, yielded, types) if early else []
    return edits + [edit for edit in renames if edit.start < second.start]


def _body(loop: Operation) -> Block:
    return loop.regions[0].blocks[0]


def _stem(named: Value | Use) -> str:
    return named.name.partition("#")[0]


def _inside(program: Program, op: Operation) -> Iterator[Value | Use]:
    """The named values and the operands under `op`."""
    for entity in map(program.entity, range(op.id + 1, op.last + 1)):
        if isinstance(entity, Value | Use) and entity.name.startswith("%"):
            yield entity


def _new_names(
    program: Program, first: Operation, second: Operation, above: Sequence[Operation], below: Sequence[Operation]
) -> dict[Value, str]:
    """A name for each value that would clash with one that comes into its scope, and for the merged induction."""
    supply, groups, names = fresh_names(program, first), dict[int, str](), dict[Value, str]()

    def avoid(taken: set[str], entities: Iterable[Value | Use]) -> None:
        for value in entities:
            if isinstance(value, Value) and _stem(value) in taken:
                if value.start not in groups:
                    groups[value.start] = supply.fresh(value.name)
                names[value] = groups[value.start]

    induction, *carried = _body(second).arguments
    rising = {_stem(result) for op in (*above, second) for result in op.results}
    free = {
        _stem(use)
        for use in _inside(program, second)
        if isinstance(use, Use) and not second.id < use.value.id <= second.last
    }
    avoid(rising | free, _inside(program, first))
    for op in below:
        avoid(rising, _inside(program, op))
    visible = [*_body(first).arguments, *(result for op in _body(first).operations for result in op.results)]
    own = (each for each in _inside(program, second) if each is not induction)
    avoid({_stem(value) for value in visible if value not in names}, own)
    avoid({_stem(each) for each in _inside(program, first)}, carried)
    names[induction] = _name(_body(first).arguments[0], names)
    return names


def _name(named: Value | Use, names: dict[Value, str]) -> str:
    value = named if isinstance(named, Value) else named.value
    return names[value] + named.name.removeprefix(_stem(named)) if value in names else named.name


def _renames(value: Value, name: str) -> Iterator[Edit]:
    yield Edit(value.start, value.end, name)
    yield from (Edit(use.start, use.start + len(_stem(use)), name) for use in value.uses if use.op.form != "implicit")


def _starts_line(text: str, offset: int) -> int | None:
    """The start of the line, if only blanks lie between that and `offset`."""
    start = text.rfind("\n", 0, offset) + 1
    return None if text[start:offset].strip() else start


def _with_comments_above(text: str, line: int) -> int:
    """The start of the comment lines that stand directly above the line that starts at `line`."""
    while line and text[(previous := text.rfind("\n", 0, line - 1) + 1) : line].lstrip().startswith("//"):
        line = previous
    return line


def _move_above(text: str, op: Operation, anchor: Operation) -> list[Edit]:
    lines, line = own_lines(text, op), _starts_line(text, anchor.start)
    if lines and line is not None:
        start, target = _with_comments_above(text, lines[0]), _with_comments_above(text, line)
        return [Edit(start, lines[1], ""), Edit(target, target, text[start : lines[1]], start)]
    return [Edit(op.start, op.end, ""), Edit(anchor.start, anchor.start, text[op.start : op.end] + " ", op.start)]


def _comments(text: str, start: int, end: int) -> list[str]:
    return [line.strip() for line in remove(text, start, end).text.split("\n") if line.strip()]


def _label(program: Program, loop: Operation) -> list[Item]:
    """The tokens of `^bb0(%i: index):`, which only generic form has."""
    body = _body(loop)
    end = body.operations[0].start if body.operations else body.region.end - 1
    return parse_items(program.chunk_of(loop.id).source, body.start, end) if body.label else []


def _statements(program: Program, text: str, loop: Operation) -> Extent:
    """The loop's body, without its label and its terminator, and without the blanks around the rest."""
    label, terminator, region = _label(program, loop), affine_yield(loop), loop.regions[0]
    start, end = label[-1].end if label else region.start + 1, terminator.start if terminator else region.end - 1
    written = text[start:end]
    return min(end - len(written.lstrip()), end), max(start + len(written.rstrip()), end - len(written.lstrip()))


def _move_body(
    program: Program, text: str, first: Operation, second: Operation, renames: list[Edit], closing: str
) -> list[Edit]:
    """Remove `second`, and put its statements, all its comments and `closing` before the terminator of `first`."""
    lines, (start, end) = own_lines(text, second), _statements(program, text, second)
    low, high = (_with_comments_above(text, lines[0]), lines[1]) if lines else (second.start, second.end)
    terminator = affine_yield(first)
    anchor = terminator.start if terminator else first.regions[0].end - 1
    line, newline = _starts_line(text, anchor), line_end(text, anchor)
    outer = indentation(text, first.start)
    indent, has_comments = outer + indent_unit(text, first), bool(_comments(text, low, high))

    # Each run of old text remembers its origin, so that later rounds report places in the input.
    pieces, done = [(comment + newline + indent, low) for comment in _comments(text, low, start)], start
    for edit in (*(edit for edit in renames if start <= edit.start < end), Edit(end, end, "")):
        pieces += [(reindented(text[done : edit.start], indentation(text, second.start), outer), done)]
        pieces += [(edit.text, edit.start)]
        done = edit.end
    pieces += [(newline + indent + comment, end) for comment in _comments(text, end, high)]
    if closing:
        gap = newline + indent if line is not None or has_comments else " "
        pieces.append((gap + closing if start < end or has_comments else closing, end))
    pieces = [piece for piece in pieces if piece[0]]
    if lines and not text[high : text.find("\n", high) + 1 or high + 1].strip():
        # One of the blank lines around the loop is enough.
        previous = text.rfind("\n", 0, low - 1) + 1
        low = low if text[previous:low].strip() else previous
    removal = Edit(low, high, "")
    if not pieces:
        return [removal]
    if line is not None:
        at, pieces = line, [(indent, start), *pieces, (newline, end)]
    else:
        at, pieces = anchor, [*pieces, (newline + indent if has_comments else " ", end)]
    return [removal, *(Edit(at, at, piece, origin) for piece, origin in pieces)]


def _insert(at: int, text: str) -> Edit:
    return Edit(at, at, text)


def _append(group: Item, entries: Iterable[str]) -> Edit:
    """Add entries to a list in brackets."""
    listed = ", ".join(entries)
    return _insert(group.items[-1].end, f", {listed}") if group.items else _insert(group.start + 1, listed)


def _append_types(spelled: Sequence[Item], types: Sequence[str]) -> list[Edit]:
    """Add to the result types behind an arrow, where a single one may lack its parentheses."""
    if spelled[0].type != "(":
        return [_insert(spelled[0].start, "("), _insert(spelled[0].end, f", {', '.join(types)})")]
    if spelled[0].items or len(types) > 1 or types[0].startswith("("):
        return [_append(spelled[0], types)]
    return [Edit(spelled[0].start, spelled[0].end, types[0])]


def _tokens(text: str, op: Operation) -> list[Item]:
    """The operation's own tokens from its name on, less its location."""
    tokens = [token for token in own_tokens(text, op) if token.start >= op.name_start]
    return tokens[:-2] if len(tokens) > 2 and tokens[-2].value == "loc" else tokens


def _after(tokens: Sequence[Item], word: str) -> Sequence[Item]:
    return next((tokens[index + 1 :] for index, token in enumerate(tokens) if token.value == word), ())


def _extend_results(program: Program, text: str, first: Operation, second: Operation) -> Edit:
    def definitions(loop: Operation) -> list[str]:
        if loop.results and not result_groups(loop):
            return [group_definition(fresh_names(program, loop).fresh("unused"), len(loop.results))]
        return [group_definition(_stem(group[0]), len(group)) for group in result_groups(loop)]

    if not result_groups(first):
        return _insert(first.start, f"{', '.join([*definitions(first), *definitions(second)])} = ")
    *_, last, _ = (token for token in own_tokens(text, first) if token.start < first.name_start)
    return _insert(last.end, "".join(f", {definition}" for definition in definitions(second)))


def _extend_custom_header(
    _: Program, text: str, loop: Operation, carried: list[str], inits: list[str], types: list[str]
) -> list[Edit]:
    header = [token for token in _tokens(text, loop) if token.start < loop.regions[0].start]
    assignments = [f"{argument} = {init}" for argument, init in zip(carried, inits, strict=True)]
    if loop.results:
        return [_append(_after(header, "iter_args")[0], assignments), *_append_types(_after(header, "->"), types)]
    # An empty `iter_args() -> ()` is replaced.
    bounds_end = header[-len(rest) - 2].end if (rest := _after(header, "iter_args")) else header[-1].end
    added = f" iter_args({', '.join(assignments)}) -> ({', '.join(types)})"
    return [remove(text, bounds_end, header[-1].end, added)]


def _extend_generic_header(
    program: Program, text: str, loop: Operation, carried: list[str], inits: list[str], types: list[str]
) -> list[Edit]:
    tokens = _tokens(text, loop)
    dictionaries = [inner for token in tokens for inner in (token, *token.items) if inner.type == "{"]
    keys = ("operandSegmentSizes", '"operandSegmentSizes"')
    sizes = next(rest[1] for each in dictionaries for key in keys if (rest := _after(each.items, key)))
    lower, upper, old = attributes.integers(loop, "operandSegmentSizes")
    return [
        _append(tokens[1], inits),
        remove(text, sizes.start, sizes.end, f"array<i32: {lower}, {upper}, {old + len(inits)}>"),
        _append(_label(program, loop)[1], (f"{name}: {type}" for name, type in zip(carried, types, strict=True))),
        _append(_after(tokens, ":")[0], types),
        *_append_types(_after(tokens, "->"), types),
    ]


def _extend_yield(text: str, terminator: Operation, values: list[str], types: list[str]) -> list[Edit]:
    tokens = _tokens(text, terminator)
    if terminator.form == "generic":
        return [_append(tokens[1], values), _append(_after(tokens, ":")[0], types)]
    listed, typed = ", ".join(values), ", ".join(types)
    if not terminator.operands:
        return [_insert(tokens[-1].end, f" {listed} : {typed}")]
    return [_insert(terminator.operands[-1].end, f", {listed}"), _insert(tokens[-1].end, f", {typed}")]
