"""Conditionals whose results are printed, stored, passed to loops or left unused."""

from tests.support.carrying import programs_around


def programs():
    return programs_around(["scf.if", "scf.index_switch"])
