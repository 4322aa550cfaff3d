"""Lowering to facts. They say what the text says, in ids and a fixed vocabulary; what it means is up to the rules."""

from whycopy.frontend.facts import calls, control, indexing, structure, subsets
from whycopy.frontend.facts.registry import LOWERINGS, Row
from whycopy.frontend.program import Program

__all__ = ["LOWERINGS", "Row", "calls", "control", "indexing", "lower", "structure", "subsets"]


def lower(program: Program, relation: str) -> list[Row]:
    return list(LOWERINGS[relation](program))
