"""The second level of parsing: tokens to operations, blocks and regions."""

from __future__ import annotations

from whycopy.frontend import attributes, dialects, literals
from whycopy.frontend.aliases import Aliases
from whycopy.frontend.boundaries import SHORT_NAMES, is_extra_clause, is_trailing_clause
from whycopy.frontend.chunks import Part, parts
from whycopy.frontend.cursor import Cursor
from whycopy.frontend.generic import read_generic
from whycopy.frontend.guess import read_guessed
from whycopy.frontend.ir import UNFAMILIAR, Block, Chunk, Operation, Region, Use, Value
from whycopy.frontend.limits import MOST_GROUPED_RESULTS, require_size, require_text
from whycopy.frontend.names import Names
from whycopy.frontend.reader import OpText, PendingRegion, Reader
from whycopy.frontend.source import InputError, Source
from whycopy.frontend.syntax import Item, parse_items
from whycopy.frontend.types import UNKNOWN, Type


def parse(source: Source, *, split: bool = True) -> tuple[list[Chunk], list[InputError]]:
    """The chunks of `source` that parse, and an error for each that does not."""
    try:
        require_text(source)
        found = parts(source, split)
    except InputError as error:
        return [], [error]
    chunks, errors = [], []
    for part in found:
        try:
            chunks.append(_ChunkParser(source).parse(part))
        except InputError as error:
            # The traceback would keep all the tokens of the chunk alive.
            errors.append(error.with_traceback(None))
    return chunks, errors


class _ChunkParser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.aliases = Aliases(source)
        self.names = Names(source)
        self.grouped_results = 0

    def parse(self, part: Part) -> Chunk:
        start, end, dump = part.start, part.end, part.dump
        require_size(self.source, start, end)
        body = Region(None, start, end)
        items = [item for span in part.code_spans() for item in parse_items(self.source, *span)]
        # A Region on the stack marks where its names go out of scope.
        stack: list[PendingRegion | Region] = [PendingRegion(body, items, [])]
        del items  # Each region's tokens are freed once it is read.
        while stack:
            pending = stack.pop()
            if isinstance(pending, Region):
                self.names.leave(pending)
                continue
            nested = self._read_region(pending)
            stack += [pending.region, *reversed(nested)]
        return Chunk(self.source, body, self.aliases.definitions, dump)

    def _read_region(self, pending: PendingRegion) -> list[PendingRegion]:
        region, items, arguments = pending
        cursor = Cursor(self.source, self.aliases, items, region.end - (region.op is not None))
        nested: list[PendingRegion] = []
        self.names.enter(region)
        if cursor.next.type != "BLOCK" and (items or arguments):
            self._add_block(Block("", region.start, region.start, region), arguments)
        while not cursor.done:
            if cursor.next.type == "BLOCK":
                self._read_block_label(cursor, region, arguments)
            elif cursor.next.type == "TERM" and region.op is None:
                name = cursor.take().value
                cursor.expect("=")
                self.aliases.define(name, *cursor.skip_attribute())
            else:
                self._read_operation(cursor, region.blocks[-1], nested)
        self.names.resolve(region)
        if region.op is not None and region.op.name == "vector.mask":
            _add_implicit_yield(region, region.op)
        return nested

    def _read_block_label(self, cursor: Cursor, region: Region, declared: list[Value]) -> None:
        label = cursor.take()
        arguments = cursor.typed_arguments() if cursor.next.type == "(" else []
        cursor.expect(":")
        if not region.blocks and not arguments:
            arguments = declared
        self._add_block(Block(label.value, label.start, label.end, region), arguments)

    def _add_block(self, block: Block, arguments: list[Value]) -> None:
        block.region.blocks.append(block)
        block.arguments = arguments
        for index, argument in enumerate(arguments):
            argument.owner, argument.index = block, index
            self.names.define(argument.name, [argument])

    def _read_operation(self, cursor: Cursor, block: Block, nested: list[PendingRegion]) -> None:
        start = cursor.next.start
        groups = _read_result_names(cursor) if cursor.next.type == "VALUE" else []
        name = _read_name(cursor, block)
        op = Operation(_full_name(name, cursor, block), start, name.start, name.end, block)
        text, count = OpText(op, cursor, nested), sum(size for _, size in groups)
        self.grouped_results += count - len(groups)
        if self.grouped_results > MOST_GROUPED_RESULTS:
            cause = f"groups such as `%r:3` name more than {MOST_GROUPED_RESULTS:,} results, which is whycopy's limit"
            raise InputError(self.source, start, cause)
        if name.type == "STRING":
            op.name, op.form = literals.name(name.value), "generic"
            types = read_generic(text)
        elif reader := dialects.reader_for(op.name):
            types = self._read_custom(reader, text, count)
        elif "." in op.name:
            op.form = "guessed"
            types = read_guessed(text, count, self.names, bool(_default_dialect(block)))
        else:
            raise InputError(
                self.source, name.start, f"expected an operation such as `dialect.name`, found `{op.name}`"
            )
        if attributes.lacks_a_list(op):
            op.name += UNFAMILIAR
        if location := cursor.location():
            op.location_start = location.start
        op.end = cursor.previous.end
        if groups and count != len(types):
            raise InputError(self.source, start, f"`{op.name}` has {len(types)} results here, but {count} are named")
        for item, size in groups:
            if size == 1:
                values = [Value(item.value, UNKNOWN, item.start, item.end)]
            else:
                values = [Value(f"{item.value}#{index}", UNKNOWN, item.start, item.end) for index in range(size)]
            self.names.define(item.value, values)
            op.results += values
        if not groups:
            op.results = [Value("the result", type, name.start, name.end) for type in types]
        for index, result in enumerate(op.results):
            result.owner, result.index, result.type = op, index, types[index]
        block.operations.append(op)

    def _read_custom(self, reader: Reader, text: OpText, result_count: int) -> list[Type]:
        """Syntax grows by new clauses. An operation with one that its reader does not know is an unknown one."""
        cursor, op = text.cursor, text.op
        first, pending = cursor.index, len(text.pending)
        try:
            types = reader(text)
            if not is_trailing_clause(cursor):
                return types
        except InputError:
            if not is_extra_clause(cursor, op.start):
                raise
        cursor.rewind(first)
        del text.pending[pending:]
        op.name, op.form = op.name + UNFAMILIAR, "guessed"
        op.operands, op.regions, op.successors, op.attributes = [], (), (), {}
        return read_guessed(text, result_count, self.names, bare_names=False)


def _read_name(cursor: Cursor, block: Block) -> Item:
    item = cursor.next
    if item.type == "TERM" and item.value[0] not in "#!" and _default_dialect(block):
        # A name without its dialect, followed by `<...>`, looks like a type.
        name = item.value.partition("<")[0]
        return Item("WORD", name, cursor.take().start, item.start + len(name))
    if item.type not in ("WORD", "STRING"):
        raise cursor.expected("an operation")
    return cursor.take()


def _default_dialect(block: Block) -> str:
    """An unknown operation may make its own dialect the default inside its regions."""
    parent = block.region.op
    return parent.name.partition(".")[0] if parent and not dialects.reader_for(parent.name) else ""


def _full_name(name: Item, cursor: Cursor, block: Block) -> str:
    if "." in name.value:
        return name.value
    dialect, known = _default_dialect(block), SHORT_NAMES.get(name.value)
    # `constant %x` and `module @m(...)` are not the operations of `func` and `builtin` that have those names.
    namesake = (name.value == "constant" and cursor.next.type != "SYMBOL") or (
        name.value == "module" and cursor.peek(1).type == "("
    )
    if dialect and (namesake or not known):
        return f"{dialect}.{name.value}"
    return known or name.value


def _read_result_names(cursor: Cursor) -> list[tuple[Item, int]]:
    groups = []
    while True:
        name, size = cursor.token("VALUE"), 1
        if cursor.accept(":"):
            if (size := literals.integer(cursor.next.value) or 0) < 1:
                raise cursor.expected("a number of results")
            cursor.take()
        groups.append((name, size))
        if not cursor.accept(","):
            cursor.expect("=")
            return groups


def _add_implicit_yield(region: Region, mask: Operation) -> None:
    """`vector.mask` yields the results of the operation inside it without saying so."""
    if len(region.blocks) != 1 or len(region.blocks[0].operations) != 1:
        return
    block = region.blocks[0]
    masked = block.operations[0]
    if masked.name == "vector.yield":
        return
    terminator = Operation(
        "vector.yield", mask.name_start, mask.name_start, mask.name_end, block, mask.name_end, "implicit"
    )
    for index, result in enumerate(masked.results):
        use = Use(result.name, mask.name_start, mask.name_end, terminator, index)
        use.value = result
        result.uses.append(use)
        terminator.operands.append(use)
    block.operations.append(terminator)
