"""Whether the operands of affine operations fit their maps, and are valid dimensions and symbols."""

from collections.abc import Iterator, Sequence

from whycopy.frontend import attributes
from whycopy.frontend.affine_map import affine_map, integer_set
from whycopy.frontend.ir import Block, Operation, Use, Value
from whycopy.frontend.types import INDEX
from whycopy.frontend.verifier.checks import Causes, all_index, differ, same_count, type_of
from whycopy.frontend.verifier.scopes import Fault

# Any other operation with regions may start an affine scope, in which all that comes from outside is a symbol.
_NO_SCOPE = ("scf.", "affine.", "tensor.", "linalg.", "vector.")
_ARITHMETIC = ("affine.apply", "affine.min", "affine.max")
_INDEXING = ("affine.apply", "affine.linearize_index", "affine.delinearize_index")
_FIRST_SUBSCRIPT = {"affine.load": 1, "affine.vector_load": 1, "affine.store": 2, "affine.vector_store": 2}


def faults(operations: Sequence[Operation]) -> Iterator[Fault]:
    """`operations` has each one after those inside it."""
    affine = [op for op in operations if op.name.startswith("affine.") and op.form != "guessed"]
    if affine:
        identifiers = _Identifiers(operations)
        yield from ((op, cause) for op in affine for cause in identifiers.check(op))


def _is_top_level(value: Value) -> bool:
    holder = value.block.region.op
    return holder is None or not holder.name.startswith(_NO_SCOPE)


def _applications(op: Operation) -> Iterator[tuple[str, Sequence[Use]]]:
    """The name of each map or set, with its operands."""
    if op.name == "affine.for":
        yield from zip(("lowerBoundMap", "upperBoundMap"), attributes.segments(op), strict=False)
    elif op.name == "affine.if":
        yield "condition", op.operands
    elif op.name in (*_ARITHMETIC, *_FIRST_SUBSCRIPT):
        yield "map", op.operands[_FIRST_SUBSCRIPT.get(op.name, 0) :]


class _Identifiers:
    def __init__(self, operations: Sequence[Operation]) -> None:
        self._symbols: set[Value] = set()
        self._dimensions: set[Value] = set()
        self._in_function: set[Block] = set()
        """The blocks whose affine scope is certainly a function's."""
        for op in reversed(operations):
            if op.name == "func.func" or (
                op.regions and op.block in self._in_function and op.name.startswith(_NO_SCOPE)
            ):
                self._in_function.update(block for region in op.regions for block in region.blocks)
        # Blocks may be written before those that dominate them, but only at the top level, where all is a symbol.
        for op in operations:
            if indices := [result for result in op.results if not differ(type_of(result), INDEX)]:
                self._classify(op, indices)

    def _classify(self, op: Operation, results: list[Value]) -> None:
        operands = [use.value for use in op.operands]
        is_size = op.name.endswith(".dim") and bool(operands)
        if all(map(self._is_symbol, operands)) or (is_size and self._has_fixed_sizes(operands[0])):
            self._symbols.update(results)
        elif op.name in _INDEXING and all(map(self._is_dimension, operands)):
            self._dimensions.update(results)

    def _has_fixed_sizes(self, shaped: Value) -> bool:
        producer = shaped.producer
        is_view = producer and producer.name in ("memref.alloc", "memref.view", "memref.subview", "memref.cast")
        return _is_top_level(shaped) or bool(is_view)

    def _is_symbol(self, value: Value) -> bool:
        return value in self._symbols or (_is_top_level(value) and not differ(type_of(value), INDEX))

    def _is_dimension(self, value: Value) -> bool:
        loop = None if value.producer else value.block.region.op
        is_counter = loop and (loop.written_name == "affine.parallel" or (loop.name, value.index) == ("affine.for", 0))
        return bool(is_counter) or value in self._dimensions or self._is_symbol(value)

    def check(self, op: Operation) -> Causes:
        for name, operands in _applications(op):
            applied = (integer_set if name == "condition" else affine_map)(attributes.text(op, name))
            if applied is None:
                yield "its map or set cannot be read"
                continue
            yield from same_count("map operands", len(operands), applied.dimensions + applied.symbols)
            yield from all_index(operands)
            if op.block in self._in_function and op.name not in ("affine.min", "affine.max"):
                yield from self._roles(op, operands[: applied.dimensions], operands[applied.dimensions :])
        first, subscripts = _FIRST_SUBSCRIPT.get(op.name, 0), affine_map(attributes.text(op, "map"))
        if (
            subscripts
            and 0 < first <= len(op.operands)
            and (shape := type_of(op.operands[first - 1]).shape) is not None
        ):
            yield from same_count("subscripts", len(subscripts.results), len(shape))
        if subscripts and op.name == "affine.apply":
            yield from same_count("map results", len(subscripts.results), 1)

    def _roles(self, op: Operation, dimensions: Sequence[Use], symbols: Sequence[Use]) -> Causes:
        # `affine.apply` takes any index, as long as it does not pass a dimension off as a symbol.
        takes_any = op.name == "affine.apply"
        if not takes_any and not all(self._is_dimension(use.value) for use in dimensions):
            yield "an operand is no valid affine dimension"
        if any(not self._is_symbol(use.value) and (not takes_any or self._is_dimension(use.value)) for use in symbols):
            yield "an operand is no valid affine symbol"
