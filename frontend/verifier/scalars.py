"""Operations on single elements and on vectors: reads, writes and arithmetic."""

from whycopy.frontend import attributes
from whycopy.frontend.ir import Operation
from whycopy.frontend.types import INDEX, UNKNOWN
from whycopy.frontend.verifier.checks import (
    Causes,
    all_index,
    checks,
    same_count,
    same_type,
    same_types,
    subscripts,
    type_of,
    types_of,
)

_OF_ONE_TYPE = [
    f"arith.{name}"
    for name in (
        *("addi", "subi", "muli", "divsi", "divui", "remsi", "remui", "andi", "ori", "xori", "minsi", "maxsi"),
        *("addf", "subf", "mulf", "divf", "negf", "minimumf", "maximumf", "minnumf", "maxnumf"),
    )
]


@checks(*_OF_ONE_TYPE, results=1)
def arithmetic(op: Operation) -> Causes:
    return same_types("operand", types_of(op.operands), [op.results[0].type] * (1 if op.name == "arith.negf" else 2))


@checks("arith.constant", results=1)
def constant(op: Operation) -> Causes:
    type = op.results[0].type
    if type.kind != "other" and type.static_shape is None:
        yield "a constant must have a static shape"


@checks("tensor.dim", "memref.dim", operands=2, results=1)
def dim(op: Operation) -> Causes:
    yield from all_index(op.operands[1:])
    yield from same_type("the result", op.results[0].type, INDEX)


@checks("tensor.extract", "memref.load", operands=1, results=1)
def read(op: Operation) -> Causes:
    source = type_of(op.operands[0])
    yield from subscripts(source, op.operands[1:])
    yield from same_type("the result", op.results[0].type, source.element_type)


@checks("tensor.insert", "memref.store", operands=2)
def write(op: Operation) -> Causes:
    value, destination = types_of(op.operands[:2])
    yield from subscripts(destination, op.operands[2:])
    yield from same_type("the value", value, destination.element_type)
    yield from same_types("result", types_of(op.results), [destination] if op.name == "tensor.insert" else [])


@checks("vector.transfer_read", "vector.transfer_write", operands=2)
def transfer(op: Operation) -> Causes:
    groups, writes = attributes.segments(op), op.name == "vector.transfer_write"
    if len(groups) != 4 or len(groups[writes]) != 1:
        yield "operandSegmentSizes does not fit a transfer"
        return
    shaped = type_of(groups[writes][0])
    if any(type.kind != "vector" and type != UNKNOWN for type in types_of(groups[0] if writes else op.results)):
        yield "it transfers something other than a vector"
    yield from subscripts(shaped, groups[writes + 1])
    if writes:
        yield from same_types("result", types_of(op.results), [shaped] if shaped.kind == "tensor" else [])
    else:
        yield from same_count("results", len(op.results), 1)
        yield from same_types("padding value", types_of(groups[2]), [shaped.element_type])
