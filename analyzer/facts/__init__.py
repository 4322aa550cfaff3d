"""Between the IR and the rules: the facts that need arithmetic or speak of buffers, the solver, and places for ids."""

from importlib import import_module
from pkgutil import iter_modules

from whycopy.frontend.facts import LOWERINGS, lower

__all__ = ["LOWERINGS", "lower"]

# Importing a module registers its relations beside those of the frontend.
for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
