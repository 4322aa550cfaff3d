"""Loops whose iter_args are forwarded, swapped, lagging, dead or live, in and around conditionals."""

from tests.generators import endless
from tests.generators.carrying import LOOPS, program_around


@endless
def programs(random):
    return program_around(random, LOOPS)
