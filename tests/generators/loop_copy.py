"""Loops whose next states rotate, or need the old ones."""

from tests.generators import endless
from tests.generators.states import two_states

programs = endless(two_states)
