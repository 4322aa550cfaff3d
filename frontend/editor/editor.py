"""From changes on the IR to edits on its text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from whycopy.frontend.editor import layout
from whycopy.frontend.editor.changes import Arrival, Changes, Copy, uses_in
from whycopy.frontend.editor.loops import Carried, carry_more, merge_loops
from whycopy.frontend.editor.maps import restate_maps
from whycopy.frontend.editor.names import group_definition, result_groups, stem
from whycopy.frontend.editor.naming import Naming, heirs
from whycopy.frontend.editor.positions import drop_positions, realign
from whycopy.frontend.editor.printer import NewOperation, Operand, Printer
from whycopy.frontend.editor.spans import Edit, Extent, Patch
from whycopy.frontend.forwarding import terminators
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.source import Source
from whycopy.frontend.syntax import Item


def edits_for(changes: Changes, source: Source) -> list[Edit]:
    return list(_Editor(changes, source).edits())


class _Editor:
    def __init__(self, changes: Changes, source: Source) -> None:
        self._changes, self._program, self._source, self._text = changes, changes.program, source, source.text
        self._naming, self._heirs = Naming(changes), heirs(changes)
        self._beside_moves = {*changes.moved, *changes.moved.values()}

    def edits(self) -> Iterator[Edit]:
        changes, naming, text = self._changes, self._naming, self._text
        for anchor in sorted(changes.arrivals, key=lambda op: op.id):
            for arrival in changes.arrivals[anchor]:
                if arrival not in changes.erased:
                    yield from self._arrive(arrival, anchor)
        for op in changes.erased:
            yield layout.delete(text, op, keep_inner_comments=op not in self._heirs)
        for op, gone in changes.dropped.items():
            yield from drop_positions(self._source, op, gone, naming.stem) if op not in changes.erased else ()
        for first, second in changes.merged.items():
            yield from merge_loops(self._source, first, second, self._carried(first, second))
        for op, maps in changes.reindexed.items():
            yield from restate_maps(text, op, maps)
            yield from self._retyped(op, changes.operands, op)
        for loop, order in changes.realigned.items():
            unused = {value: naming.fresh("unused", loop) for value in order if value.producer is None}
            yield from realign(self._source, loop, order, unused, self._printer(loop).type)
        for loop, added in changes.carrying.items():
            result, argument, init = (naming.name(each, loop) for each in (added.result, added.argument, added.init))
            yielded = [naming.name(added.yielded, loop)] if added.yielded else []
            type = self._printer(loop).type(added.result.type)
            yield from carry_more(self._source, loop, Carried([result], [argument], [init], yielded, [type]))
        for op, name in changes.removed_attributes:
            yield from layout.remove_attribute(text, op, name)
        yield from {Edit(value.start, value.end, new) for value, new in naming.stems.items()}
        respelled = [value for value in (*naming.names, *changes.replaced) if isinstance(value, Value)]
        uses = sorted({*changes.operands, *(use for value in respelled for use in value.uses)}, key=lambda use: use.id)
        yield from self._respell(uses, lambda use: naming.name(changes.operand_of(use), use.op))

    def _respell(self, uses: Iterable[Use], name_of: Callable[[Use], str]) -> Iterator[Edit]:
        for use in uses:
            if use.op.form != "implicit" and (name := name_of(use)) != use.name:
                yield Edit(use.start, use.end, name)
                if use.op.form == "guessed":
                    yield from (Edit(item.start, item.end, name) for item in self._further_mentions(use))

    def _further_mentions(self, use: Use) -> Iterator[Item]:
        """Unknown syntax may name an operand once more, as in the tied result `-> %operand`."""
        operands = {each.start for each in use.op.operands}
        items = layout.walk(layout.own_tokens(self._text, use.op))
        return (item for item in items if item.value == use.name and use.op.name_start < item.start not in operands)

    def _printer(self, near: Operation) -> Printer:
        chunk, naming = self._program.chunk_of(near.id), self._naming
        return Printer(chunk, near, lambda value: naming.name(value, near), lambda hint: naming.fresh(hint, near))

    def _arrive(self, arrival: Arrival, anchor: Operation) -> Iterator[Edit]:
        text, on_lines = self._text, layout.starts_line(self._text, anchor.start)
        # A new operation serves its anchor and may stand under that one's comment; one that moves has its own.
        kept_together = layout.PROSE if anchor in self._beside_moves else layout.MARK
        at = layout.line_start(text, anchor.start)
        at = layout.above_comments(text, at, kept_together) if on_lines else anchor.start
        content: str | Extent
        if isinstance(arrival, NewOperation):
            content = self._printer(anchor).operation(arrival)
        elif isinstance(arrival, Copy):
            content = self._copied(arrival, anchor)
        elif lines := layout.own_lines(text, arrival):
            # Whole lines move, so that the comments above and behind the operation go with it.
            lines = layout.above_comments(text, lines[0], layout.PROSE), lines[1]
            yield from (Edit(*lines), Edit(at, at, [lines] if on_lines else [layout.line_end(text, at), lines]))
            return
        else:
            content = arrival.start, arrival.end
            yield Edit(arrival.start, arrival.end + text.startswith(" ", arrival.end))
        indent, newline = layout.indentation(text, anchor.start), layout.line_end(text, at)
        yield Edit(at, at, [indent, content, newline] if on_lines else [content, " "])

    def _copied(self, copy: Copy, anchor: Operation) -> str:
        op, text, naming = copy.op, self._text, self._naming
        stems = naming.fresh_stems(naming.clashing_inside(op, anchor), anchor)

        def own_name(value: Value) -> str:
            return stems[value] + value.name.removeprefix(stem(value)) if value in stems else value.name

        def name_of(use: Use) -> str:
            value = copy.operands.get(use, use.value)
            is_inside = isinstance(value, Value) and op.id < value.id <= op.last
            return own_name(use.value) if is_inside else naming.name(value, anchor)

        defined = stems | {old: naming.name(new, anchor) for old, new in copy.renamed.items()}
        edits = [*{Edit(value.start, value.end, new) for value, new in defined.items()}]
        for inner, added in copy.appended.items():
            naming.names[added[-1].result] = own_name(inner.results[0])
            gap, printer = layout.gap_before(text, inner.start), self._printer(anchor)
            edits += [Edit(inner.end, inner.end, gap + printer.operation(each)) for each in added]
        edits += [
            *self._respell(uses_in(self._program, op), name_of),
            *self._retyped(op, copy.operands, anchor, copy.result),
            *(restate_maps(text, op, copy.maps) if any(copy.maps) else ()),
        ]
        copied = Patch(text, edits, (op.name_start, op.end)).text
        # A comment may be a FileCheck directive, which must not be there twice.
        copied = copied if self._heirs.get(op) is copy else layout.without_comments(copied)
        copied = layout.reindented(copied, layout.indentation(text, op.start), layout.indentation(text, anchor.start))
        return f"{naming.name(copy.result, anchor)} = {copied}"

    def _retyped(
        self, op: Operation, operands: Mapping[Use, Operand], anchor: Operation, result: Operand | None = None
    ) -> Iterator[Edit]:
        """A linalg operation states the type of each operand and then, in most forms, that of its result."""
        values: list[tuple[Operand, Operand]] = [(use.value, operands.get(use, use.value)) for use in op.operands]
        values += [(op.results[0], result)] if result else []
        if any(old.type != new.type for old, new in values):
            for place, (old, new) in zip(_type_places(self._text, op), values, strict=False):
                if old.type != new.type:
                    yield Edit(*place, self._printer(anchor).type(new.type))

    def _carried(self, first: Operation, second: Operation) -> Carried:
        naming = self._naming

        def definitions(loop: Operation) -> list[str]:
            if loop.results and not result_groups(loop):
                return [group_definition(naming.fresh("unused", loop), len(loop.results))]
            return [group_definition(naming.stem(group[0]), len(group)) for group in result_groups(loop)]

        def names(values: Sequence[Operand]) -> list[str]:
            return [naming.name(value, first) for value in values]

        return Carried(
            results=([] if result_groups(first) else definitions(first)) + definitions(second),
            arguments=names(second.regions[0].blocks[0].arguments[1:]),
            inits=names([use.value for use in second.operands[len(second.operands) - len(second.results) :]]),
            yielded=names([use.value for end in terminators(second) for use in end.operands]),
            types=[self._printer(first).type(result.type) for result in second.results],
        )


def _type_places(text: str, op: Operation) -> list[Extent]:
    lists: list[Sequence[Item]] = []
    for before, item in pairwise(layout.own_tokens(text, op)):
        if before.value in ("ins", "outs") and item.type == "(":
            lists.append(layout.after(item.items, ":"))
        elif before.value == "->" or (before.value == ":" and item.type == "(" and op.form == "generic"):
            lists.append(item.items if item.type == "(" else [item])
    return [place for items in lists for place in layout.list_entries(items)]
