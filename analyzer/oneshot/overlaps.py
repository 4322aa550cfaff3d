"""The arithmetic of the `precise` model: whether a write touches any element that a read takes.

The rules say where each value lies (`position_in_buffer`) and which writes are hazards of which reads. This composes
the slices between a value and its base, asks isl, and returns the answers as `proven_exempt`.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from whycopy.arithmetic.linear import ONE, ZERO, Linear
from whycopy.arithmetic.presburger import Condition, Iteration, Question, all_of, any_of, at_most, equal, less
from whycopy.datalog.engines import Table
from whycopy.datalog.tables import Tables
from whycopy.facts.subsets import accessed_extents
from whycopy.frontend.ir import Operation, Use, Value
from whycopy.frontend.program import Program
from whycopy.oneshot.hazards import Hazard

RELATIONS = ["position_in_buffer", "own_read_group"]
# Past these limits a pair is not asked about, and so stays a hazard. They keep the cost linear.
_MOST_QUESTIONS_FOR_A_BASE = 256
_DEEPEST_SLICE = 8

Extent = tuple[Linear, Linear, Linear]
"""An offset, a size and a stride."""


class _Place(NamedTuple):
    base: Value
    slices: tuple[Operation, ...]
    """The extractions between the base and the value, outermost first."""


class Apart(NamedTuple):
    pairs: Table
    """The rows of `proven_exempt`."""
    unsettled: set[int]
    """The writes to a part of a tensor that were not compared with every read, as there are too many."""


def apart_pairs(program: Program, tables: Tables, hazards: dict[int, list[Hazard]], writes: Iterable[int]) -> Apart:
    """The pairs that cannot meet, among the hazards on the tensors that `writes` go into."""
    places: dict[Value, _Place] = {}
    for row in tables.position_in_buffer:
        earlier, op = program.value(row.earlier), program.operation(row.op)
        base, slices = places.get(earlier) or _Place(earlier, ())
        if len(slices) < _DEEPEST_SLICE:
            places[program.value(row.value)] = _Place(
                base, (*slices, op) if op.name == "tensor.extract_slice" else slices
            )

    def place(use: Use) -> _Place:
        return places.get(use.value) or _Place(use.value, ())

    contested = set(writes)
    bases = {place(program.use(write)).base for write in contested}
    # The contested writes have a limit of their own, as the findings are about them.
    writes_into: dict[tuple[Value, bool], list[int]] = defaultdict(list)
    for write_id in (row.use for row in tables.writes):
        if (base := place(program.use(write_id)).base) in bases:
            writes_into[base, write_id in contested].append(write_id)

    answers: dict[tuple[Use, Use], str] = {}
    asked: Counter[tuple[Value, bool]] = Counter()
    for read, hazard in _hazards_of_reads(program, tables, hazards) if bases else ():
        for group in ((place(read).base, True), (place(read).base, False)):
            listed = writes_into.get(group, ())
            first, last = bisect_left(listed, hazard.first), bisect_right(listed, hazard.last)
            for write in map(program.use, listed[first : min(last, first + _MOST_QUESTIONS_FOR_A_BASE - asked[group])]):
                if (read, write) not in answers:
                    asked[group] += 1
                    answers[read, write] = _why_apart(program, read, place(read), write, place(write))
    crowded = (writes_into[group] for group, count in asked.items() if count >= _MOST_QUESTIONS_FOR_A_BASE)
    return Apart(
        sorted((read.id, write.id, why) for (read, write), why in answers.items() if why),
        {write.id for write in map(program.use, chain(*crowded)) if accessed_extents(write) or place(write).slices},
    )


def _hazards_of_reads(
    program: Program, tables: Tables, hazards: dict[int, list[Hazard]]
) -> Iterator[tuple[Use, Hazard]]:
    own_groups = {row.read for row in tables.own_read_group}
    reads = defaultdict(list)
    for read in (row.use for row in tables.needs_contents):
        reads[read if read in own_groups else program.use(read).value.id].append(read)
    # Between iterations no slice is exempt.
    for hazard in (hazard for listed in hazards.values() for hazard in listed if hazard.cause != "next-iteration"):
        site, members = program.entity(hazard.site), reads[hazard.group]
        end = site.id if isinstance(site, Use | Value) else site.last
        for read in members[bisect_left(members, site.id) : bisect_right(members, end)][:_MOST_QUESTIONS_FOR_A_BASE]:
            yield program.use(read), hazard


def _why_apart(program: Program, read: Use, read_place: _Place, write: Use, write_place: _Place) -> str:
    read_part, written_part = accessed_extents(read), accessed_extents(write)
    if any(_is_scalable(use.op) for use in (read, write)):
        return ""
    # A write to all of the base meets every read, and a read of all of it every write that changes anything.
    inserts_it = write.op.name.endswith("insert_slice") and write.op.operands[0].value is read.value
    if not (write_place.slices or written_part) or not (read_place.slices or read_part or inserts_it):
        return ""
    question = Question(program)
    terms = question.outside
    lies, written = _compose(terms, read_place, None), _compose(terms, write_place, written_part)
    box = _compose(terms, read_place, read_part)
    written_in = _compose(terms, write_place, None)
    if lies is None or box is None or written is None or written_in is None:
        return ""
    element = question.element(len(written))
    # Whatever its indices are, an access stays inside its operand.
    changed = all_of(*(_holds(terms, each, element) for each in (written, written_in, lies)))
    if read_part and _is_destination(read):
        if all(stride == ONE for _, _, stride in box):
            kept = any_of(
                *(
                    any_of(less(at, offset), at_most(offset.plus(size), at))
                    for at, (offset, size, _) in zip(element, box, strict=True)
                )
            )
            if question.never(changed, kept):
                return "matching-slice"
        box = lies
    if question.never(changed, _holds(terms, box, element)):
        return "disjoint-subsets"
    differs = (
        any_of(less(mine, theirs), less(theirs, mine))
        for pair in zip(lies, written, strict=True)
        for mine, theirs in zip(*pair, strict=True)
    )
    return "written-back" if inserts_it and question.never(any_of(*differs)) else ""


def _is_scalable(op: Operation) -> bool:
    """The extents of such a transfer are only a minimum."""
    values = [*op.results, *(use.value for use in op.operands)]
    return op.name.startswith("vector.") and any(
        value.type.kind == "vector" and "[" in value.type.text for value in values
    )


def _is_destination(use: Use) -> bool:
    return use.index == 1


def _compose(terms: Iteration, place: _Place, part: Sequence[Sequence[int | Use]] | None) -> list[Extent] | None:
    """The box in the base that a value, or `part` of it, lies in; None if that is not linear."""
    if place.base.type.shape is None:
        return None
    box = [(ZERO, terms.size(place.base, dimension), ONE) for dimension in range(len(place.base.type.shape))]
    kept = list(range(len(box)))
    steps = [(accessed_extents(op.operands[0]), len(op.results[0].type.shape or ())) for op in place.slices]
    for extents, rank in [*steps, *([(part, len(part))] if part else [])]:
        if extents is None or len(extents) != len(kept):
            return None
        for dimension, entries in zip(kept, extents, strict=True):
            (outer_offset, _, outer_stride), (offset, size, stride) = box[dimension], map(terms.term, entries)
            shift, step = offset.times(outer_stride), stride.times(outer_stride)
            if shift is None or step is None:
                return None
            box[dimension] = (outer_offset.plus(shift), size, step)
        # A slice of lower rank drops dimensions of size 1; if it keeps some such, the text does not say which.
        units = [dimension for dimension, (_, size, _) in zip(kept, extents, strict=True) if size == 1]
        if len(kept) != rank:
            if len(units) != len(kept) - rank:
                return box if (extents, rank) == steps[-1] and not part else None
            kept = [dimension for dimension in kept if dimension not in units]
    return box


def _holds(terms: Iteration, box: list[Extent], element: list[Linear]) -> Condition:
    conditions = []
    for at, (offset, size, stride) in zip(element, box, strict=True):
        position = terms.variable()
        distance = position.times(stride)
        conditions += [at_most(ZERO, position), less(position, size)]
        conditions += [equal(at, offset.plus(distance))] if distance else []
    return all_of(*conditions)
