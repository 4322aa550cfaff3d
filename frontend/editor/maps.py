"""Edits to the indexing maps of a linalg operation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from whycopy.frontend import attributes, literals
from whycopy.frontend.affine_map import affine_maps
from whycopy.frontend.editor import layout
from whycopy.frontend.editor.spans import Edit
from whycopy.frontend.ir import Operation
from whycopy.frontend.program import Program
from whycopy.frontend.syntax import Item

Indices = Sequence[int | str | None]
"""The loop that indexes each dimension, an expression of the loops, or None for the index 0."""

_KEYS = ("indexing_maps", '"indexing_maps"')


def _stated_list(text: str, op: Operation) -> Item | None:
    items = list(layout.walk(layout.own_tokens(text, op)))
    items.sort(key=lambda item: item.start)
    return next((value for (key, _), (_, value) in pairwise(pairwise(items)) if key.value in _KEYS), None)


def can_restate_maps(program: Program, op: Operation) -> bool:
    """They cannot be where they are part of an alias for all the attributes."""
    if not attributes.stated_maps(op):
        return op.form == "custom"
    return _stated_list(program.chunk_of(op.id).source.text, op) is not None


def _printed(indices: Indices, loops: int) -> str:
    results = ", ".join(f"d{loop}" if isinstance(loop, int) else loop or "0" for loop in indices)
    return f"affine_map<({', '.join(f'd{loop}' for loop in range(loops))}) -> ({results})>"


def restate_maps(text: str, op: Operation, maps: Sequence[Indices | None]) -> Iterator[Edit]:
    """`maps` has an entry for each operand: None where the stated map stays."""
    stated, listed = attributes.stated_maps(op), _stated_list(text, op)
    named = [loop + 1 for indices in maps for loop in indices or () if isinstance(loop, int)]
    loops = max([*named, *(each.dimensions for each in affine_maps(stated) if each)], default=0)
    new = {position: _printed(indices, loops) for position, indices in enumerate(maps) if indices is not None}
    if listed is None:
        at = op.name_start + len(op.name)
        yield Edit(at, at, f" indexing_maps = [{', '.join(new.values())}]")
    elif listed.type == "[":
        entries = layout.list_entries(listed.items)
        yield from (layout.remove(text, *entries[position], printed) for position, printed in new.items())
    else:
        every = (new.get(position, old) for position, old in enumerate(literals.elements(stated)))
        yield Edit(listed.start, listed.end, f"[{', '.join(every)}]")
