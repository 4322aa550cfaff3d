"""Between the IR and the rules: the facts that need arithmetic or speak of buffers, the solver, and places for ids."""

from importlib import import_module

from whycopy.frontend.facts import LOWERINGS, lower

__all__ = ["LOWERINGS", "lower"]

# Importing a module registers its relations beside those of the frontend.
for module in ("affine_loops", "destinations", "details", "memrefs", "scratch", "subsets", "trips", "views", "windows"):
    import_module(f"{__name__}.{module}")
