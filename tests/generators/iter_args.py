"""Loops whose iter_args are forwarded, swapped, lagging, dead or live, in and around conditionals."""

from tests.generators import endless
from tests.generators.carrying import LOOPS, program_around
from tests.generators.twins import twins


@endless
def programs(random):
    return twins(random) if random.random() < 0.2 else program_around(random, LOOPS)
