"""Lowering to facts. They say what the text says, in ids and a fixed vocabulary; what it means is up to the rules."""

from importlib import import_module
from pkgutil import iter_modules

from whycopy.frontend.facts.registry import LOWERINGS, Row
from whycopy.frontend.program import Program

__all__ = ["LOWERINGS", "Row", "lower"]

# Importing a module registers its relations.
for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")


def lower(program: Program, relation: str) -> list[Row]:
    return list(LOWERINGS[relation](program))
