"""The least memory that a function needs with its operations in the given order.

The peak counts buffers. The floor counts only contents that will still be read, as if they were perfectly packed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from whycopy.costs.live_ranges import Lifetime, Lifetimes, peak
from whycopy.costs.sizes import Sizes
from whycopy.datalog.tables import Tables
from whycopy.frontend.ir import Use, Value
from whycopy.frontend.program import Program

RELATIONS = ["contents_read", "read_while_written", "within_argument", "same_on_every_call"]


class Contents(NamedTuple):
    """What one operation leaves in an allocated buffer, from the id of `value` to `last`."""

    value: Value
    last: int
    last_read: Use
    is_constant: bool
    is_replaceable: bool
    """Its last reader could write its own result over it."""


def live_contents(program: Program, tables: Tables, lifetimes: Lifetimes) -> Iterator[Contents]:
    reads = defaultdict(list)
    for row in tables.contents_read:
        if lifetimes.is_allocated(row.definition):
            reads[row.definition].append(program.use(row.use))
    overlapping = {row.use for row in tables.read_while_written}
    constant = {row.value for row in tables.same_on_every_call}
    # A loop's result stands for all that is written into its carried tensor.
    carried = {row.value for row in tables.within_argument}
    for definition, uses in sorted(reads.items()):
        if definition not in carried:
            kept = max((use.op.last + len(use.op.results) for use in uses if use.id in overlapping), default=0)
            last = lifetimes.needed_until(uses, definition)
            last_read = max(uses, key=lambda use: use.id)
            is_replaceable = kept < last == last_read.op.last
            yield Contents(
                program.value(definition), max(last, kept), last_read, definition in constant, is_replaceable
            )


def floor(contents: list[Contents], sizes: Sizes, lifetimes: Lifetimes) -> int:
    """From the contents of one function."""
    needed = [
        (Lifetime(each.value.id, each.last, sizes.largest(each.value) or 0), each.value.block)
        for each in contents
        if not each.is_constant
    ]
    return peak(lifetimes.on_any_path(needed))[0]
