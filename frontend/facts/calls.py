"""Functions, their declared argument behaviour, and the call graph."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from whycopy.frontend import attributes, literals
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Block, Chunk, Operation
from whycopy.frontend.program import Program

_SYMBOL = re.compile(r'@("(?:[^"\\]++|\\.)*+"|[\w$.]++)|"(?:[^"\\]++|\\.)*+"|//[^\n]*+')
_ACCESSES = ("read", "write", "read-write", "none")


def callees(program: Program) -> dict[Operation, tuple[Operation, Operation]]:
    """For each `func.call` that names a `func.func` beside its own function: the caller and the callee."""
    symbols = {(op.block, attributes.symbol(op, "sym_name")): op for op in program.named("func.func")}
    functions: dict[Block, Operation | None] = {}
    for block in program.blocks:
        holder = block.region.op
        # A module has symbols of its own, even inside a function.
        if holder is None or holder.name == "builtin.module":
            functions[block] = None
        else:
            functions[block] = holder if holder.name == "func.func" else functions[holder.block]
    resolved = {}
    for call in program.named("func.call"):
        caller = functions[call.block]
        if caller and (callee := symbols.get((caller.block, attributes.symbol(call, "callee")))):
            resolved[call] = caller, callee
    return resolved


def _tensor_callees(program: Program) -> dict[Operation, dict[Operation, None]]:
    called: dict[Operation, dict[Operation, None]] = {function: {} for function in program.named("func.func")}
    for call, (caller, callee) in program.derived(callees).items():
        if any(value.type.kind == "tensor" for value in (*call.results, *(use.value for use in call.operands))):
            called[caller][callee] = None
    return called


def attributed_arguments(program: Program) -> list[tuple[Operation, int, dict[str, str]]]:
    """Each argument that has attributes, as its function, its index and those."""
    return [
        (function, index, entries)
        for function in program.named("func.func")
        for index, entries in enumerate(attributes.argument_attributes(function))
        if entries
    ]


def _mentions(chunk: Chunk, start: int, end: int) -> Iterator[str]:
    # Unknown custom syntax may name a function anywhere, so this looks at the text and not at attributes.
    return (literals.name(found) for found in _SYMBOL.findall(chunk.source.text, start, end) if found)


def private_functions(program: Program) -> list[Operation]:
    """The private functions that nothing names but their definitions and the calls that are resolved."""
    functions = [(op, program.chunk_of(op.id), attributes.symbol(op, "sym_name")) for op in program.named("func.func")]
    private = [each for each in functions if attributes.symbol(each[0], "sym_visibility") == "private"]
    others = {each: Counter(_mentions(each, each.body.start, each.body.end)) for each in {each[1] for each in private}}
    for function, chunk, name in functions:
        if chunk in others and function.form == "custom":
            others[chunk][name] -= 1
    for call in program.derived(callees):
        chunk, name = program.chunk_of(call.id), attributes.symbol(call, "callee")
        # A call may name its callee through an alias, which others may use too.
        if chunk in others and name in _mentions(chunk, call.start, call.end):
            others[chunk][name] -= 1
    return [
        op for op, chunk, name in private if not others[chunk][name] and "llvm.emit_c_interface" not in op.attributes
    ]


@relation
def call(program: Program) -> Iterable[Row]:
    return ((op.id, callee.id) for op, (_, callee) in program.derived(callees).items())


@relation
def nth_callee(program: Program) -> Iterable[Row]:
    for caller, called in program.derived(_tensor_callees).items():
        yield from ((caller.id, position, callee.id) for position, callee in enumerate(called))


@relation
def callee_count(program: Program) -> Iterable[Row]:
    return ((caller.id, len(called)) for caller, called in program.derived(_tensor_callees).items())


@relation
def declared_read_only(program: Program) -> Iterable[Row]:
    for function, index, entries in program.derived(attributed_arguments):
        if literals.boolean(entries.get("bufferization.writable", "")) is False:
            yield function.id, index


@relation
def declared_access(program: Program) -> Iterable[Row]:
    for function, index, entries in program.derived(attributed_arguments):
        if (access := literals.name(entries.get("bufferization.access", ""))) in _ACCESSES:
            yield function.id, index, access


@relation
def private_function(program: Program) -> Iterable[Row]:
    return ((function.id,) for function in program.derived(private_functions))


@relation
def donated_argument(program: Program) -> Iterable[Row]:
    for function, index, entries in program.derived(attributed_arguments):
        if (result := literals.integer(entries.get("iree.abi.output", ""))) is not None and 0 <= result < 2**31:
            yield function.id, index, result
