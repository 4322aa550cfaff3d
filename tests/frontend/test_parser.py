import pytest

from tests.support.reading import ONE_COPY, errors_in, read
from whycopy.frontend.parser import parse
from whycopy.frontend.source import Source


def test_a_value_may_be_used_in_a_block_that_is_written_before_its_definition():
    program = read("""
        func.func @f() -> index {
          cf.br ^define
        ^use:
          return %late : index
        ^define:
          %late = arith.constant 1 : index
          cf.br ^use
        }
    """)
    [constant], [exit] = program.named("arith.constant"), program.named("func.return")
    assert exit.operands[0].value is constant.results[0]
    assert constant.id < exit.id


def test_results_are_found_by_group_and_number():
    program = read("""
        %a, %b:2 = "x.three"() : () -> (i1, i8, i16)
        "x.use"(%b#1, %a, %b, %a#0) : (i16, i1, i8, i1) -> ()
    """)
    assert [use.value.index for use in program.named("x.use")[0].operands] == [2, 0, 1, 0]


def test_sibling_regions_may_reuse_a_name():
    program = read(ONE_COPY + ONE_COPY.replace("@f", "@g"))
    functions = [op.operands[0].value.block.region.op for op in program.named("tensor.extract")]
    assert functions == program.named("func.func")


@pytest.mark.parametrize("gap", [" ", "\n    "])
@pytest.mark.parametrize("constant", ["dense<1.0>", "dense_resource<weights>", "sparse<[[0]], [1.0]>"])
def test_a_builtin_name_may_stand_apart_from_its_parameters(constant, gap):
    [op] = read(f"%c = arith.constant {constant} : tensor<4xf32>".replace("<", gap + "<")).named("arith.constant")
    assert op.results[0].type.text == "tensor<4xf32>"


def test_aliases_are_expanded_in_types_and_attributes():
    [op] = read("""
        !element = f16
        !row = tensor<3x?x!element>
        #one = 1 : i64
        %r = "x.make"() {count = #one, name = "#one"} : () -> !row
    """).operations
    assert (op.results[0].type.text, op.results[0].type.shape) == ("tensor<3x?xf16>", (3, None))
    assert op.attributes == {"count": "1 : i64", "name": '"#one"'}


def test_locations_may_stand_on_operations_and_arguments_and_be_defined_later():
    program = read("""
        func.func @f(%t: tensor<4xf32> loc("a.py":1:2)) {
          cf.br ^next(%t : tensor<4xf32>) loc(#later)
        ^next(%u: tensor<4xf32> loc(unknown)):
          return loc(fused[#later, "b.py":3:4])
        } loc(callsite("f" at #later))
        #later = loc("a.py":5:6)
    """)
    assert [op.name for op in program.operations] == ["func.func", "cf.br", "func.return"]


def test_spans_cover_exactly_their_text():
    program = read(ONE_COPY)
    [insert], [function] = program.named("tensor.insert"), program.named("func.func")
    assert ONE_COPY[insert.start : insert.end] == "%new = tensor.insert %v into %t[%i] : tensor<4xf32>"
    assert ONE_COPY[insert.name_start : insert.name_end] == "tensor.insert"
    assert [ONE_COPY[each.start : each.end] for each in insert.results + insert.operands] == ["%new", "%v", "%t", "%i"]
    body = function.regions[0]
    assert (body.start, body.end) == (ONE_COPY.index("{"), ONE_COPY.index("}") + 1)


def test_columns_count_bytes_as_mlir_does():
    source = Source("a.mlir", 'a\n"é" x')
    assert source.position(source.text.index("x")) == (2, 6)


def test_chunks_have_names_of_their_own_and_positions_in_the_whole_file():
    text = '%a = "x.make"() : () -> i1\n// -----\n"x.use"(%a) : (i1) -> ()\n'
    assert errors_in(text) == [(3, 9, "undefined value `%a`")]
    chunks, errors = parse(Source("a.mlir", text), split=False)
    assert (len(chunks), errors) == (1, [])


def test_a_bad_chunk_does_not_hide_the_others():
    chunks, errors = parse(Source("a.mlir", "\n// -----\n".join([ONE_COPY, "func.func @g( {", ONE_COPY, "}"])))
    assert (len(chunks), [error.line for error in errors]) == (2, [8, 17])


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        (" into ", " onto ", (2, 27, "expected `into`, found `onto`")),
        ("extract %t[", "extract %u[", (3, 25, "undefined value `%u`")),
        ("extract %t[", "extract %t#1[", (3, 25, "`%t` has no result #1: it has 1")),
        ("%old =", "%new =", (3, 3, "`%new` is already defined, on line 2")),
        ("insert %v", "insert %old", (2, 24, "`%old` is used before its definition on line 3")),
        ("%old =", "%old:2 =", (3, 3, "`tensor.extract` has 1 results here, but 2 are named")),
        ("extract %t[%i]", "extract %t[%i)", (3, 30, "expected `]` to close the `[` at 3:27, found `)`")),
        ("f32\n}", "f32\n", (1, 77, "this `{` is never closed: expected `}`")),
        ("%v: f32", "%v: !scalar", (1, 37, "undefined alias `!scalar`")),
        ("  return", "  cf.br ^gone\n  return", (4, 9, "undefined block `^gone`")),
        ("%t: tensor<4", "%t: tensor<5", (2, 32, "`%t` is used as tensor<4xf32>, but it is tensor<5xf32>")),
        ("@f", '@"f', (1, 11, "this string is never closed")),
    ],
)
def test_an_error_has_its_place_and_cause(old, new, error):
    assert errors_in(ONE_COPY.replace(old, new, 1)) == [error]
