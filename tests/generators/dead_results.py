"""Conditionals whose results are printed, stored, passed to loops or left unused."""

from tests.generators import endless
from tests.generators.carrying import program_around


@endless
def programs(random):
    return program_around(random, ["scf.if", "scf.index_switch"])
