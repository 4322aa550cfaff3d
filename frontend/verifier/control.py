"""Functions, loops and conditionals: what goes in, what is carried and what is yielded must agree."""

from collections.abc import Sequence

from whycopy.frontend import attributes, literals
from whycopy.frontend.ir import Block, Operation, Use
from whycopy.frontend.types import INDEX, Type, parse_type
from whycopy.frontend.verifier.checks import (
    Causes,
    all_index,
    body,
    checks,
    same_count,
    same_type,
    same_types,
    type_of,
    types_of,
    yields,
)

_BOOLEAN = parse_type("i1")
_PARENTS = {
    "func.return": ("func.func",),
    "scf.yield": ("scf.for", "scf.if", "scf.while", "scf.index_switch", "scf.execute_region"),
    "scf.condition": ("scf.while",),
    "scf.forall.in_parallel": ("scf.forall",),
    "affine.yield": ("affine.",),
    "linalg.yield": ("linalg.",),
    "tensor.yield": ("tensor.generate", "tensor.pad"),
    "vector.yield": ("vector.",),
    **dict.fromkeys(("cf.br", "cf.cond_br", "cf.switch"), ("",)),
}


@checks(*_PARENTS)
def terminator(op: Operation) -> Causes:
    if op.block.operations[-1] is not op:
        yield "it is not the last operation of its block"
    parent = op.parent
    if parent is None or (parent.form == "custom" and not parent.name.startswith(_PARENTS[op.name])):
        yield "it cannot end a region of the operation around it"
    if op.name in ("cf.cond_br", "scf.condition") and op.operands:
        yield from same_type("the condition", type_of(op.operands[0]), _BOOLEAN)
    if op.name == "scf.forall.in_parallel":
        inner = (each for region in op.regions for block in region.blocks for each in block.operations)
        if any(each.form == "custom" and each.name != "tensor.parallel_insert_slice" for each in inner):
            yield "it may hold only parallel insertions"


def _exits(blocks: Sequence[Block], name: str, expected: Sequence[Type]) -> Causes:
    for block in blocks:
        last = block.operations[-1] if block.operations else None
        if last is None or (last.form == "custom" and last.name not in _PARENTS):
            yield "a block lacks its terminator"
        elif last.name == name:
            yield from yields(block, name, expected)


@checks("func.func", regions=1)
def function(op: Operation) -> Causes:
    blocks, signature = op.regions[0].blocks, literals.function_type(attributes.text(op, "function_type"))
    if blocks and signature:
        yield from same_types("function argument", types_of(blocks[0].arguments), signature[0])
        yield from _exits(blocks, "func.return", signature[1])


@checks("scf.execute_region", regions=1)
def execute_region(op: Operation) -> Causes:
    return _exits(op.regions[0].blocks, "scf.yield", types_of(op.results))


def _loop(op: Operation, counters: Sequence[Type], inits: Sequence[Use], terminator: str | None) -> Causes:
    results = types_of(op.results)
    yield from same_types("loop init", types_of(inits), results)
    if (block := body(op)) is None:
        yield "its body must be one block"
        return
    yield from same_types("block argument", types_of(block.arguments), [*counters, *results])
    if terminator:
        yield from yields(block, terminator, results)


@checks("scf.for", operands=3, regions=1)
def for_loop(op: Operation) -> Causes:
    for bound in op.operands[:3]:
        yield from _loop_bound(op, bound)
    yield from _loop(op, [type_of(op.operands[0])], op.operands[3:], "scf.yield")


def _loop_bound(loop: Operation, bound: Use) -> Causes:
    for counter in (argument for block in loop.regions[0].blocks[:1] for argument in block.arguments[:1]):
        yield from same_type("a bound or the step", type_of(bound), counter.type)


@checks("scf.forall", regions=1)
def forall(op: Operation) -> Causes:
    groups, lists = attributes.segments(op), [attributes.integers(op, name) for name in attributes.FORALL_LISTS]
    dynamic = [each.count(attributes.DYNAMIC) for each in lists]
    if len(groups) != 4 or [len(group) for group in groups[:3]] != dynamic or len(set(map(len, lists))) != 1:
        yield "its bounds and steps do not match its operands"
        return
    yield from all_index(op.operands[: sum(dynamic)])
    yield from _loop(op, [INDEX] * len(lists[0]), groups[3], None)
    if op.form == "generic" and (block := body(op)):
        yield from same_count("terminators", sum(end.name == "scf.forall.in_parallel" for end in block.operations), 1)


@checks("scf.parallel")
def parallel(op: Operation) -> Causes:
    *bounds, inits = attributes.segments(op) or [[]]
    yield from all_index([use for group in bounds for use in group])
    yield from same_types("loop init", types_of(inits), types_of(op.results))


@checks("affine.for", regions=1)
def affine_for(op: Operation) -> Causes:
    groups = attributes.segments(op)
    if len(groups) == 3:
        yield from _loop(op, [INDEX], groups[2], "affine.yield")


@checks("scf.while", regions=2)
def while_loop(op: Operation) -> Causes:
    before, after, inits, results = body(op), body(op, 1), types_of(op.operands), types_of(op.results)
    if before is None or after is None:
        yield "each of its regions must be one block"
        return
    yield from same_types("block argument", types_of(before.arguments), inits)
    yield from yields(before, "scf.condition", [_BOOLEAN, *results])
    yield from same_types("block argument", types_of(after.arguments), results)
    yield from _exits([after], "scf.yield", inits)


@checks("scf.if", "scf.index_switch", "affine.if", regions=1)
def conditional(op: Operation) -> Causes:
    if op.name != "affine.if":
        yield from same_types("condition", types_of(op.operands), [_BOOLEAN if op.name == "scf.if" else INDEX])
    for region in range(len(op.regions)):
        yield from yields(body(op, region), f"{op.name.partition('.')[0]}.yield", types_of(op.results))
