"""Random programs with a `@main` that prints.

The module named after a fold has `programs(seed)`, which gives programs on both sides of that fold's conditions.
`disturbances` changes such programs in ways that know nothing of any fold.
"""

from functools import wraps
from importlib import import_module
from random import Random


def endless(draw_program):
    """Turns a function from a `Random` to one program into one from a seed to an endless run of programs."""

    @wraps(draw_program)
    def programs(seed=0):
        random = Random(seed)
        while True:
            yield draw_program(random)

    return programs


def programs_near(fold, seed=0):
    return import_module(f"{__name__}.{fold.replace('-', '_')}").programs(seed)
