"""Operations in a syntax that no reader knows."""

import pytest

import whycopy
from tests.support.reading import FIXTURES, decisions, errors_in, read

OTHER_DIALECTS = (FIXTURES / "syntax/other-dialects.mlir").read_text()


def outline(op):
    regions = [[argument.name for argument in region.blocks[0].arguments] for region in op.regions if region.blocks]
    return op.name, [use.name for use in op.operands], regions


def test_operations_operands_and_block_arguments_are_recovered():
    assert [outline(op) for op in sorted(read(OTHER_DIALECTS).operations, key=lambda op: op.start)] == [
        ("x.func", [], [["%base", "%t", "%n"]]),
        ("x.launch", ["%base", "%t"], [["%inner"], ["%inner", "%width"]]),
        ("tensor.extract_slice", ["%inner"], []),
        ("x.yield", ["%part"], []),
        ("x.yield", ["%width"], []),
        ("x.while", ["%t", "%n"], [["%acc", "%left"], ["%acc", "%left"]]),
        ("x.test", ["%left", "%n"], []),
        ("x.rotate", ["%acc", "%left"], []),
        ("x.yield", ["%rotated", "%left"], []),
        ("x.reduce", ["%r#0", "%half"], []),
        ("x.dispatch", ["%n", "%t", "%n", "%n", "%n", "%half"], []),
        ("x.branch", ["%token", "%t", "%r#0"], []),
        ("x.return", ["%final"], []),
        ("x.circuit", [], [["%clock"]]),
        ("x.always", ["%later"], [[]]),
        ("x.sink", ["%clock"], []),
        ("x.constant", ["%clock"], []),
        ("x.sink", ["%one"], []),
        ("x.not", ["%clock"], []),
        ("x.extern", [], []),
    ]


def in_function(body):
    return f"func.func @f(%t: tensor<8xf32>, %i: index, %v: f32) {{\n  {body}\n  return\n}}"


@pytest.mark.parametrize(
    ("text", "types"),
    [
        ("%r = x.op %t, %t : tensor<8xf32>", ["tensor<8xf32>"]),
        ("%r = x.op %t : (tensor<8xf32>) -> tensor<2xi1>", ["tensor<2xi1>"]),
        ("%r = x.op %t : tensor<8xf32> to !x.buffer", ["!x.buffer"]),
        ("%r = x.op %t[%i] : f32 from tensor<8xf32>", ["f32"]),
        ("%r = x.op %t, %i : tensor<8xf32>, index", ["tensor<8xf32>"]),
        ("%r = x.op %i, %t, %t : i1, tensor<8xf32>", ["tensor<8xf32>"]),
        ("%r = x.op %t : tensor<8xf32> to %i : index", ["tensor<8xf32>"]),
        ("%r = x.op(%t) : (tensor<8xf32>) -> %t", ["tensor<8xf32>"]),
        ("%r = x.op ins(%v : f32) outs(%t : tensor<8xf32>)", ["tensor<8xf32>"]),
        ("%r = x.op : !x.buffer = dense<0.0> : tensor<f32>", ["!x.buffer"]),
        ("%r = x.op dense<0.0> : tensor<f32>", ["tensor<f32>"]),
        ("%r = x.op %t -> tensor<8xf32> in !x.buffer", ["!x.buffer"]),
        ("%r:2 = x.op %t -> (tensor<?xf32>{%i}, i1)", ["tensor<?xf32>", "i1"]),
        ("%r = x.op %t", ["?"]),
    ],
)
def test_result_types(text, types):
    assert [result.type.text for result in read(in_function(text)).named("x.op")[0].results] == types


@pytest.mark.parametrize(
    ("text", "operands", "arguments"),
    [
        ("x.op<%t : tensor<8xf32>> {\n x.end\n }", ["%t"], [[]]),
        ("x.op @f(%t : tensor<8xf32>) {\n x.end\n }", ["%t"], [[]]),
        ("x.op @f(%t: tensor<8xf32>) {\n x.end\n }", [], [["%t"]]),
        ("x.op private(@p %t -> %own : tensor<8xf32>) { x.end %own }", ["%t"], [["%own"]]),
        ("x.op blocks(%x, %y) in (%w = %i, %h = %i) { x.terminator }", ["%i", "%i"], [["%x", "%y", "%w", "%h"]]),
        ("x.op range(%j : index) = (%i : index) { x.end %j }", ["%i"], [["%j"]]),
        ("x.op(%v) = (%i : f32) { x.end %i }", ["%v"], [["%i"]]),
        ("x.op %t -> %i[%v]", ["%t", "%i", "%v"], []),
        ("x.op @f as %handle {}", [], []),
        ("x.op %t attributes {\n x.unit\n }", ["%t"], []),
        ("x.op benefit(1), loc([%t]), root(%i)", ["%t", "%i"], []),
    ],
)
def test_operands_are_told_from_arguments(text, operands, arguments):
    assert outline(read(in_function(text)).named("x.op")[0]) == ("x.op", operands, arguments)


def test_operations_without_their_dialect_are_told_apart_by_their_indentation():
    program = read("""
        x.pattern {
          %a = value<@kind>
            named "first"
          check "small"(%a)
          rewrite %a {
            erase %a
          }
        }
    """)
    assert [op.name for op in program.operations] == ["x.pattern", "x.value", "x.check", "x.rewrite", "x.erase"]


def test_a_bound_argument_has_the_type_of_its_operand():
    [rotate] = read(OTHER_DIALECTS).named("x.rotate")
    assert [use.value.type.text for use in rotate.operands] == ["tensor<8xf32>", "index"]


def test_a_known_user_settles_a_guessed_type():
    program = read(in_function("%r = x.op %i\n  %e = tensor.extract %r[%i] : tensor<2xf32>"))
    assert program.named("x.op")[0].results[0].type.text == "tensor<2xf32>"


def test_an_undefined_operand_is_still_an_error():
    assert errors_in(in_function("x.op %gone : index")) == [(2, 8, "undefined value `%gone`")]


def test_known_operations_inside_an_unknown_one_are_analyzed():
    body = """x.region {
      %e = tensor.from_elements %v : tensor<1xf32>
      %new = tensor.insert %v into %e[%i] : tensor<1xf32>
      %old = tensor.extract %e[%i] : tensor<1xf32>
    }"""
    assert decisions(in_function(body)) == [("tensor.insert", (None, False, None)), ("tensor.extract", (True, None))]


def test_a_fold_does_not_edit_inside_an_unknown_operation():
    text = (FIXTURES / "running-sum.mlir").read_text()
    assert whycopy.fold(text).changed
    wrapped = text.replace("  %sum, %moved =", "  %a, %b = x.region {\n  %sum, %moved =").replace(
        "  return %sum, %moved", "  x.yield %sum, %moved : tensor<256xf32>, vector<256xf32>\n  }\n  return %a, %b"
    )
    assert whycopy.fold(wrapped).text == wrapped
