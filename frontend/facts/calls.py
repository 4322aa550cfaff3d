"""Functions, their declared argument behaviour, and the call graph."""

from collections.abc import Iterable, Iterator

from whycopy.frontend import attributes
from whycopy.frontend.facts.registry import Row, relation
from whycopy.frontend.ir import Block, Operation
from whycopy.frontend.program import Program

_ACCESSES = ("read", "write", "read-write", "none")


def callees(program: Program) -> dict[Operation, tuple[Operation, Operation]]:
    """For each `func.call` that names a `func.func` beside its own function: the caller and the callee."""
    symbols = {(op.block, attributes.symbol(op, "sym_name")): op for op in program.named("func.func")}
    functions: dict[Block, Operation | None] = {}
    for block in program.blocks:
        holder = block.region.op
        functions[block] = holder if holder is None or holder.name == "func.func" else functions[holder.block]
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


def _argument_attributes(program: Program) -> Iterator[tuple[Operation, int, dict[str, str]]]:
    for function in program.named("func.func"):
        listed = attributes.text(function, "arg_attrs")
        if "bufferization." in listed:
            for index, entries in enumerate(attributes.elements(listed)):
                yield function, index, attributes.dictionary(entries)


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
    for function, index, entries in _argument_attributes(program):
        if entries.get("bufferization.writable") == "false":
            yield function.id, index


@relation
def declared_access(program: Program) -> Iterable[Row]:
    for function, index, entries in _argument_attributes(program):
        if (access := entries.get("bufferization.access", "").strip('"')) in _ACCESSES:
            yield function.id, index, access
