"""The register of checks, and the comparisons that they share. A check yields a cause for each fault."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache

from whycopy.frontend import attributes, literals
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.ir import Block, Operation, Use, Value
from whycopy.frontend.types import INDEX, UNKNOWN, Type, parse_type

Causes = Iterator[str]
Check = Callable[[Operation], Causes]
CHECKS: dict[str, Check] = {}


def checks(*names: str, operands: int = 0, results: int | None = None, regions: int = 0) -> Callable[[Check], Check]:
    """Register a check, which may count on at least so many operands and regions, and on exactly so many results."""

    def register(check: Check) -> Check:
        def guarded(op: Operation) -> Causes:
            if len(op.operands) < operands or len(op.regions) < regions or results not in (None, len(op.results)):
                return iter(["it has the wrong number of operands, results or regions"])
            return check(op)

        CHECKS.update(dict.fromkeys(names, guarded))
        return check

    return register


def type_of(entity: Use | Value) -> Type:
    """UNKNOWN where it is only a guess."""
    if isinstance(entity, Use):
        return entity.stated_type or type_of(entity.value)
    holder = entity.producer or entity.block.region.op
    return UNKNOWN if holder is not None and holder.form == "guessed" else entity.type


def types_of(entities: Sequence[Use | Value]) -> list[Type]:
    return [type_of(entity) for entity in entities]


def differ(one: Type, other: Type) -> bool:
    return one is not other and one != other and UNKNOWN not in (one, other) and _meaning(one) != _meaning(other)


@lru_cache(maxsize=1024)
def _meaning(type: Type) -> Hashable:
    """The same for the spellings of one type, such as with and without a default layout or memory space."""
    if type.kind == "other":
        return type
    layout = affine_map(type.layout)
    strides = parse_type(f"[{type.layout}]").text.replace(",offset:0>", ">") if type.layout else ""
    space = literals.integer(type.memory_space or "0")
    encoding = affine_map(type.encoding) or parse_type(f"[{type.encoding}]").text.replace(":i64", "")
    return (
        *(type.kind, type.shape, type.scalable, type.element_type, encoding),
        "" if layout and layout.is_identity else layout or strides,
        "".join(type.memory_space.split()) if space is None else space,
    )


def same_type(what: str, found: Type, expected: Type) -> Causes:
    if differ(found, expected):
        yield f"{what} is {found.spelling}, but must be {expected.spelling}"


def same_types(what: str, found: Sequence[Type], expected: Sequence[Type]) -> Causes:
    if len(found) != len(expected):
        yield from same_count(f"{what}s", len(found), len(expected))
        return
    for one, other in zip(found, expected, strict=True):
        yield from same_type(f"a {what}", one, other)


def same_count(what: str, found: int, expected: int) -> Causes:
    if found != expected:
        yield f"it has {found} {what}, but needs {expected}"


def all_index(entities: Sequence[Use | Value]) -> Causes:
    for entity in entities:
        if (type := type_of(entity)).text != "index":
            yield from same_type("an index or a size", type, INDEX)


def subscripts(shaped: Type, indices: Sequence[Use]) -> Causes:
    if shaped.shape is not None:
        yield from same_count("indices", len(indices), len(shaped.shape))
    yield from all_index(indices)


def body(op: Operation, region: int = 0) -> Block | None:
    """The region's block, if it has exactly one."""
    blocks = op.regions[region].blocks
    return blocks[0] if len(blocks) == 1 else None


def yields(block: Block | None, terminator: str, expected: Sequence[Type]) -> Causes:
    """Custom form may leave out a terminator without operands."""
    ends = [op for op in (block.operations[-1:] if block else ()) if op.written_name == terminator]
    yield from same_types("yielded value", types_of(ends[0].operands if ends else ()), expected)


def common_faults(op: Operation) -> Causes:
    for use in op.operands:
        if use.stated_type is not None and use.stated_type is not use.value.type:
            yield from same_type("an operand", use.value.type, use.stated_type)
    sizes = attributes.segment_sizes(op) if op.form == "generic" else ()
    if sizes and (min(sizes) < 0 or sum(sizes) != len(op.operands)):
        yield "operandSegmentSizes does not add up to the number of operands"
        return
    for successor in op.successors if op.name.startswith("cf.") else ():
        passed = [op.operands[index] for index in successor.operands]
        yield from same_types("branch operand", types_of(passed), types_of(successor.block.arguments))
