"""The built-in rules and the frontend's facts fit each other."""

from tests.support.programs import program
from whycopy.datalog.library import load_rules
from whycopy.facts import LOWERINGS, lower
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source

# Options, decisions and questions, which the analyzer gives.
NOT_FROM_THE_TEXT = {
    "proven_exempt",
    "suspected_miscompile",
    "model",
    "function_boundaries",
    "distinct_arguments",
    "out_of_place",
    "asked",
    "asked_by_user",
    "iree_ops",
    "foreign_dialects_unregistered",
    "pass_option",
    "dialect_filter",
    "no_analysis_function",
}


def test_every_relation_has_a_doc_comment():
    assert [name for name, relation in load_rules().relations.items() if not relation.doc] == []


def test_every_input_of_the_analysis_has_a_lowering():
    rules = load_rules()
    needed = rules.needed_for(["hazard", "exemption", "yield_cause", "parallel_write", "read_only", "rejected"])
    in_schema = [relation for relation in rules.relations.values() if relation.file == "schema/facts.dl"]
    # The tables of taught.dl are filled by the user's own rule files.
    inputs = {each.name for each in [*needed, *in_schema] if not each.clauses and each.file != "ops/taught.dl"}
    assert inputs - LOWERINGS.keys() - NOT_FROM_THE_TEXT == set()


def test_every_lowering_is_declared_and_no_rule_derives_it():
    assert (
        LOWERINGS.keys() - {name for name, relation in load_rules().relations.items() if not relation.clauses} == set()
    )


def test_lowered_rows_fit_their_columns():
    chunks, _ = parse(Source("generated", "// -----\n".join(map(program, range(20)))))
    generated = Program(chunks)
    for name in LOWERINGS:
        columns = tuple(str if column.is_symbol else int for column in load_rules().relations[name].columns)
        assert {tuple(map(type, row)) for row in lower(generated, name)} <= {columns}, name
