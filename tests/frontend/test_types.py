import pytest

from whycopy.frontend.types import parse_type, shaped_type

STRIDED = "strided<[?, 1], offset: ?>"


@pytest.mark.parametrize(
    ("written", "parts"),
    [
        ("tensor<8xi32, 1 : i32>", {"shape": (8,), "element": "i32", "encoding": "1 : i32"}),
        ("tensor < 8 x ? x f32 >", {"shape": (8, None), "element": "f32", "spelling": "tensor<8x?xf32>"}),
        ('tensor<2xf32, "a, // b">', {"encoding": '"a, // b"'}),
        ("tensor<*xf32>", {"shape": None, "element": "f32"}),
        ("tensor<index>", {"shape": (), "element": "index"}),
        ("tensor<4xvector<2x[4]xf32>>", {"shape": (4,), "element": "vector<2x[4]xf32>", "scalable": set()}),
        ("vector<2x[4]xf32>", {"shape": (2, 4), "scalable": {1}}),
        (f"memref<2x2xf32, {STRIDED}, 3>", {"layout": STRIDED, "memory_space": "3"}),
        ("memref<2xf32, #gpu.address_space<private>>", {"layout": "", "memory_space": "#gpu.address_space<private>"}),
        ("memref<2xf32, #my.tiled<2>>", {"layout": "#my.tiled<2>", "memory_space": ""}),
        ("memref<*xf32, #my.far>", {"layout": "", "memory_space": "#my.far"}),
    ],
)
def test_parts(written, parts):
    type = parse_type(written)
    assert {name: getattr(type, name) for name in parts} == parts
    assert parse_type(type.spelling) == type


def test_a_new_shape_keeps_the_other_parts():
    tiled = "affine_map<(d0) -> (d0 floordiv 2, d0 mod 2)>"
    assert parse_type("tensor<8xi32, 1 : i32>").with_shape([None, 4]).spelling == "tensor<?x4xi32, 1 : i32>"
    assert parse_type(f"memref<8xi8, {tiled}, 1>").with_shape([4]).spelling == f"memref<4xi8, {tiled}, 1>"


def test_a_new_element_is_not_confused_with_other_text():
    assert parse_type("vector<[4]xi32>").with_element(parse_type("i1")) == parse_type("vector<[4]xi1>")
    assert shaped_type("tensor", [], parse_type("f32")) == parse_type("tensor<f32>")


def test_blanks_count_inside_strings():
    assert parse_type('tensor<2xf32, "a b">') != parse_type('tensor<2xf32, "ab">')
