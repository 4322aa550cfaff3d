"""No built-in rule has a join that takes Soufflé quadratic time."""

import re

import networkx
import pytest

from whycopy.datalog.library import load_rules
from whycopy.datalog.syntax import bodies, parse_statements, variables

RULES = load_rules()
MENTIONS = networkx.DiGraph(
    (name, other) for name, each in RULES.relations.items() for clause in each.clauses for other in clause.mentions
)
CYCLES = {name: cycle for cycle in networkx.strongly_connected_components(MENTIONS) for name in cycle}
# They have a handful of rows, whatever the program.
SMALL = {"effect_area", "kind_area"}


def entities(atom):
    """The variables of its columns that hold ids."""
    name, *terms = atom.children
    columns = zip(terms, RULES.relations[name].columns, strict=True)
    return {
        each for term, column in columns if not column.is_symbol and column.type != "number" for each in variables(term)
    }


def with_equal(bound, literals):
    """`bound`, and what equations give from that."""
    sides = [each.children[::2] for each in literals if each.data == "comparison" and each.children[1] == "="]
    given = {
        name
        for pair in sides
        for one, other in (pair, pair[::-1])
        if one.data == "variable" and bound.issuperset(variables(other))
        for name in variables(one)
    }
    return bound if given <= bound else with_equal(bound | given, literals)


def scanned(statement):
    """The relations that the rule reads whole for each row of an earlier atom, or in each round of a recursion."""
    (parsed,) = parse_statements([statement])
    cycle, found = CYCLES.get(re.match(r"\w+", statement)[0], ()), set()
    starts = {int(version): int(start) for version, start in re.findall(r"(\d+): \((\d+)", statement)}
    for literals in bodies(parsed.node):
        atoms, bound, is_inner = [each for each in literals if each.data == "atom"], set(), False
        for atom in atoms:
            if is_inner and entities(atom) and entities(atom).isdisjoint(with_equal(bound, literals)):
                found.add(str(atom.children[0]))
            bound, is_inner = bound | set(variables(atom)), is_inner or bool(entities(atom))
        # Soufflé computes an aggregate only after all atoms, so its result is the key of none.
        for position, literal in enumerate(literals):
            results = set(variables(literal.children[0])) if literal.data == "aggregate" else set()
            later = (each for each in literals[position:] if each.data == "atom")
            found |= {str(atom.children[0]) for atom in later if not results.isdisjoint(variables(atom))}
        recursive = [position for position, atom in enumerate(atoms, 1) if atom.children[0] in cycle]
        for version, position in enumerate(recursive):
            if starts.get(version, 1) != position and entities(atoms[0]):
                found.add(str(atoms[0].children[0]))
    return found - SMALL


def test_each_atom_is_looked_up_by_what_earlier_ones_give():
    statements = {clause.statement for relation in RULES.relations.values() for clause in relation.clauses}
    assert {statement: names for statement in statements if (names := scanned(statement))} == {}


@pytest.mark.parametrize(
    ("rule", "names"),
    [
        ("forced(use) :- writes(use), tensor_use(use, op, _, _), operation(op, _, _, _).", set()),
        ("forced(use) :- writes(use), operation(op, _, _, _), tensor_use(use, op, _, _).", {"operation"}),
        ("forced(use) :- foreign(op), use = min each : { tensor_use(each, op, _, _) }, writes(use).", {"writes"}),
        ("read_only(value) :- results_may_alias(value, other), read_only(other).", {"results_may_alias"}),
    ],
)
def test_the_check_sees_products_late_aggregates_and_repeated_scans(rule, names):
    assert scanned(rule) == names
