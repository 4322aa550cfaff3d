"""Each spelling that MLIR accepts gives what the usual one gives, and what cannot be read gives nothing."""

import pytest

import whycopy
from tests.support.reading import ONE_COPY, errors_in, read
from whycopy.arithmetic.reshaped_boxes import own_box
from whycopy.arithmetic.tiling import tiling
from whycopy.facts import lower
from whycopy.frontend import attributes, literals
from whycopy.frontend.affine_map import affine_map
from whycopy.frontend.source import Source
from whycopy.frontend.syntax import parse_items


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("array<i64: 2, 0x10, - 3, 04>", (2, 16, -3, 4)),
        ("array < i32 >", ()),
        ("[2 : i64, 3]", (2, 3)),
        ("dense<2> : tensor<2 x i64>", (2, 2)),
        ("dense<[2, 0x3]> : vector<2xi64>", (2, 3)),
        ('dense<"0x0200000003000000"> : tensor<2xi32>', (2, 3)),
        ('dense<"0xFEFF"> : tensor<2xi16>', (-2, -2)),
        ("dense_resource<blob1> : tensor<2xi64>", None),
        ("dense<[1, 2, 3]> : tensor<2xi64>", None),
        ("#undefined", None),
    ],
)
def test_lists_of_integers(text, numbers):
    assert literals.integers(text) == numbers


def test_names_have_one_spelling_that_is_safe_to_print():
    assert {literals.name(each) for each in ("@g", '@"g"', r'@"\67"', r'"\67"')} == {"g"}
    assert literals.name(r'@"\C3\A9"') == "é"
    assert literals.name(r'@"a\nb"') == literals.name(r'@"a\0ab"') == r"a\0Ab" != literals.name(r'@"a\\0Ab"')


@pytest.mark.parametrize("use", ["%r #1", "%r#01", "%r // why\n #1"])
def test_a_result_number_may_stand_apart(use):
    text = f'%r:0x2 = "x.make"() : () -> (i1, i1)\n"x.use"({use}) : (i1) -> ()'
    (operand,) = read(text).named("x.use")[0].operands
    assert (operand.name, operand.value.index, text[operand.start : operand.end]) == ("%r#1", 1, use)


def test_a_numbered_name_ends_at_its_digits():
    program = read("func.func @f(%m: memref<8xf32>, %0: index) { %v = affine.load %m[%0-1] : memref<8xf32> return }")
    (subscript,) = affine_map(attributes.text(program.named("affine.load")[0], "map")).results
    assert subscript == affine_map("affine_map<(d0) -> (d0 - 1)>").results[0]


def test_a_property_wins_over_an_attribute_and_a_signature_may_be_an_alias():
    (op,) = read('!f = () -> i1\n%r = "x.\\6Fp"() <{n = 1}> {"\\6E" = 2} : !f').operations
    assert (op.name, op.attributes, op.results[0].type.text) == ("x.op", {"n": "1"}, "i1")


STRIDED = "dense<2> : tensor<1xi64>"


@pytest.mark.parametrize(
    ("settings", "window"),
    [
        ("", 8),
        (f"{{strides = {STRIDED}}}", 7),
        (f"<{{strides = {STRIDED}}}>", 7),
        ('{"str\\69des" = dense<"0x0200000000000000"> : tensor<1xi64>}', 7),
        ("{strides = dense_resource<blob> : tensor<1xi64>}", None),
        ("{indexing_maps = [affine_map<(d0) -> (d0)>]}", 8),
    ],
)
def test_the_strides_of_a_convolution(settings, window):
    program = read(f"""func.func @f(%x: tensor<1x9x1xi32>, %k: tensor<2x1x1xi32>, %z: tensor<1x4x1xi32>, %i: index) {{
        %p = linalg.conv_1d_nwc_wcf {settings} ins(%x, %k : tensor<1x9x1xi32>, tensor<2x1x1xi32>)
            outs(%z : tensor<1x4x1xi32>) -> tensor<1x4x1xi32>
        %t = tensor.extract_slice %p[0, %i, 0] [1, 0x3, 1] [1, 1, 1] : tensor<1x4x1xi32> to tensor<1x3x1xi32>
        return }}""")
    convolution, slice = program.named("linalg.conv_1d_nwc_wcf", "tensor.extract_slice")
    found = tiling(program, convolution, own_box(slice), ())
    assert (found and found.operands[0][1].size) == window


def test_escaped_names_are_one_global_and_one_function():
    program = read(r"""
        func.func private @"\68"(%t: tensor<4xf32> {"bufferization.writ\61ble" = 0 : i1, iree.abi.output = 0x1 : index})
        func.func @f(%t: tensor<4xf32>) {
          %a = memref.get_global @g : memref<4xi32>
          %b = memref.get_global @"\67" : memref<4xi32>
          call @h(%t) : (tensor<4xf32>) -> ()
          return
        }""")
    callee = program.operations[0].id
    assert len({first for _, first in lower(program, "global_memref")}) == 1
    assert [function for _, function in lower(program, "call")] == [callee]
    assert lower(program, "declared_read_only") == [(callee, 0)]
    assert lower(program, "donated_argument") == [(callee, 0, 1)]


@pytest.mark.parametrize(
    ("head", "other", "is_private"),
    [
        ("private @h()", "", True),
        ("nested @h()", "", False),
        ("private @h() attributes {llvm.emit_c_interface}", "", False),
        ("private @h()", r'%p = func.constant @"\68" : () -> ()', False),
        ("private @h()", "builtin.module { func.call @h() : () -> () }", False),
        ("private @h()", '"x.note"() {text = "@h"} : () -> () // @h', True),
    ],
)
def test_a_private_function_has_no_hidden_caller(head, other, is_private):
    program = read(f"func.func {head} {{ return }}\nfunc.func @f() {{ call @h() : () -> ()\n{other}\nreturn }}")
    assert bool(lower(program, "private_function")) == is_private


@pytest.mark.parametrize(
    ("vector", "tensor", "settings", "covers"),
    [
        ("vector<4xi32>", "tensor<2xi32>", "", True),
        ("vector<4xi32>", "tensor<2xvector<4xi32>>", "", False),
        ("vector<2x4xi32>", "tensor<2xvector<4xi32>>", "", True),
        ("vector<[1]xi32>", "tensor<2xi32>", "", False),
        ("vector<4xi32>", "tensor<2xi32>", "{permutation_map = #x.odd<>}", False),
    ],
)
def test_what_a_transfer_covers(vector, tensor, settings, covers):
    program = read(f"""func.func @f(%v: {vector}, %t: {tensor}) {{
        %c0 = arith.constant 0 : index
        %w = vector.transfer_write %v, %t[%c0] {settings} : {vector}, {tensor}
        return }}""")
    assert bool(lower(program, "covers_destination")) == covers
    assert bool(lower(program, "scalable_transfer")) == ("[" in vector)


def test_affine_operands_reach_back_to_the_top_level():
    program = read("""func.func @f(%m: memref<8xf32>, %t: tensor<?xf32>, %n: index, %far: index) {
        %top = arith.addi %far, %far : index
        affine.for %i = 0 to %top {
          %size = tensor.dim %t, %n : tensor<?xf32>
          %free = affine.min affine_map<(d0) -> (d0, 4)>(%far)
          %x = affine.load %m[%i + %size] : memref<8xf32>
        }
        return }""")
    names = sorted(program.use(use).name for (use,) in lower(program, "affine_operand"))
    assert names == ["%i", "%n", "%size", "%t", "%top"]


def test_the_clauses_of_llvm_24_are_read():
    program = read("""func.func @f(%m: memref<8xf32>, %n: index) {
        scf.parallel unsigned (%k) = (%n) to (%n) step (%n) {
          %x = memref.load %m[%k] alignment(4) nontemporal(true) : memref<8xf32>
        }
        return }""")
    assert {op.form for op in program.operations} == {"custom"}
    assert "unsignedCmp" in program.named("scf.parallel")[0].attributes


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("insert %v", "insert atomic %v"),
        ("into %t[%i]", "into %t[%i] unless(%i)"),
        ("into %t[%i] : tensor<4xf32>", "into %t[%i] : tensor<4xf32> cache(2)"),
    ],
)
def test_a_new_clause_makes_a_known_operation_an_unknown_one(old, new):
    text = ONE_COPY.replace(old, new)
    op = read(text).operations[1]
    assert (op.name, op.results[0].type.text) == ("tensor.insert (unfamiliar form)", "tensor<4xf32>")
    assert "unknown-op" in [
        finding.code for finding in whycopy.analyze(text, whycopy.Options(engine="clingo")).findings
    ]


def test_what_is_missing_is_still_an_error():
    assert errors_in(ONE_COPY.replace("into %t[%i] :", "into %t[%i]")) == [
        (2, 39, "expected `:`, found `tensor<4xf32>`")
    ]


def test_a_slice_without_its_lists_is_an_unknown_operation():
    program = read(
        '%t = "x.make"() : () -> tensor<4xf32>\n%s = "tensor.extract_slice"(%t) : (tensor<4xf32>) -> tensor<4xf32>'
    )
    assert program.named("tensor.extract_slice") == lower(program, "subset") == []


def test_an_unknown_operation_keeps_its_attributes():
    program = read("x.func public @f(%a: i1 {x.id = 1}, %b: i1) attributes {fast} {\n x.op %a {axis = 2} : i1\n}")
    function, op = program.operations
    assert (function.attributes["fast"], attributes.symbol(function, "sym_visibility")) == ("", "public")
    assert (attributes.argument_attributes(function), op.attributes) == ([{"x.id": "1"}, {}], {"axis": "2"})


@pytest.mark.parametrize("entries", ["", "1", "%a, 0, %0", '#map, "text"', "%r#1, -1", "0x10, 1.5"])
def test_a_list_has_the_same_tokens_however_it_is_spaced(entries):
    def tokens(text):
        (group,) = parse_items(Source("a.mlir", text), 0, len(text))
        return [(item.type, item.value, text[item.start : item.end]) for item in group.items]

    assert tokens(f"[{entries}]") == tokens(f"[ {entries} ]")


@pytest.mark.parametrize("type", ["memref<2xi32>", "memref < 2 x i32>", "memref <2xi32, strided <[1]>>"])
def test_an_equals_sign_may_follow_a_type_directly(type):
    (op,) = read(f'memref.global "private" @table : {type}= dense<[1, 2]>').operations
    assert (op.name, attributes.symbol(op, "sym_name")) == ("memref.global", "table")


def test_at_least_closes_no_bracket_of_another_kind():
    (_, op) = read('%a = "x.value"() : () -> i32\nx.assume (%a >= 3) : i32').operations
    assert [use.value.name for use in op.operands] == ["%a"]
