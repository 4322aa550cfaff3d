import pytest

from tests.rules.snippets import function
from whycopy import Options
from whycopy.facts.solver import Solver
from whycopy.frontend.parser import parse
from whycopy.frontend.program import Program
from whycopy.frontend.source import Source
from whycopy.oneshot.decisions import decide


def definitions(solve, code, value):
    return {definition for defined, definition in solve(code, "defined_by") if defined == value}


def test_a_write_defines_its_result_and_a_view_does_not(solve):
    code = function("""
        %view = tensor.cast %a : !t to !any
        %w = tensor.insert %f into %view[%i] : !any
        %slice = tensor.extract_slice %w[0] [4] [1] : !any to !half
    """)
    assert solve(code, "defined_by") == {("%a", "%a"), ("%view", "%a"), ("%w", "%w"), ("%slice", "%w")}


def test_an_empty_tensor_and_its_views_have_no_definition_until_written(solve):
    code = function("""
        %empty = tensor.empty() : !t
        %view = tensor.cast %empty : !t to !any
        %w = tensor.insert %f into %view[%i] : !any
    """)
    assert solve(code, "defined_by") == {("%w", "%w")}


def test_the_result_of_an_unknown_operation_is_its_own_definition(solve):
    assert solve(function('%r = "toy.op"(%a) : (!t) -> !t'), "defined_by") == {("%a", "%a"), ("%r", "%r")}


def test_a_block_argument_is_its_own_definition(solve):
    code = function("""
          cf.br ^next(%a : !t)
        ^next(%x: !t):
    """)
    assert solve(code, "defined_by") == {("%a", "%a"), ("%x", "%x")}


def test_a_branching_result_is_a_definition_only_where_it_may_be_written_inside(solve):
    code = function("""
        %written, %passed = scf.if %c -> (!t, !t) {
          %w = tensor.insert %f into %a[%i] : !t
          %view = tensor.cast %w : !t to !t
          scf.yield %view, %a : !t, !t
        } else {
          scf.yield %b, %b : !t, !t
        }
    """)
    assert solve(code, "defined_by") == {
        *(("%a", "%a"), ("%b", "%b"), ("%w", "%w"), ("%view", "%w")),
        *(("%written", "%written"), ("%passed", "%a"), ("%passed", "%b")),
    }


@pytest.mark.parametrize(
    ("making", "expected"), [("tensor.splat %f : !t", {"%outer"}), ("tensor.cast %a : !t to !t", {"%a"})]
)
def test_a_definition_inside_counts_for_every_region_around_it(solve, making, expected):
    code = function(f"""
        %outer = scf.execute_region -> !t {{
          %inner = scf.execute_region -> !t {{
            %x = {making}
            scf.yield %x : !t
          }}
          scf.yield %inner : !t
        }}
    """)
    assert definitions(solve, code, "%outer") == expected


def test_a_write_before_the_region_does_not_make_its_result_a_definition(solve):
    code = function("""
        scf.execute_region {
          %w = tensor.insert %f into %a[%i] : !t
          %r = scf.execute_region -> !t { scf.yield %w : !t }
          scf.yield
        }
    """)
    assert definitions(solve, code, "%r") == {"%w"}


def chain_of_selects(options):
    lines = ["%s0 = tensor.cast %a : !t to !t"]
    for number, option in enumerate(options):
        lines += [f"%o{number} = {option}", f"%s{number + 1} = arith.select %c, %s{number}, %o{number} : !t"]
    return "\n".join([*lines, f"%x = tensor.extract %s{len(options)}[%i] : !t"])


OPTIONS = ["tensor.splat %f : !t", "tensor.cast %b : !t to !t", "tensor.empty() : !t"]


def test_a_chain_of_selects_has_few_hazards_for_each_link_but_a_user_sees_every_definition(solve):
    code = function(chain_of_selects(OPTIONS * 20))
    decisions = decide(Solver(Program(parse(Source("", code))[0]), Options(engine=solve.engine)))
    assert len(decisions.tables.hazard) < 4 * 60
    assert len(definitions(solve, code, "%s60")) == 22
    assert len(decisions.solve(["contents_read"]).contents_read) == 20
