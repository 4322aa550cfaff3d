"""Loops whose iter_args are forwarded, swapped, lagging, dead or live, in and around conditionals."""

from tests.support.carrying import programs_around


def programs():
    return programs_around(["scf.for"])
