import pytest

from tests.rules.snippets import function

UNARY = "abs ceil copy erf exp floor log negf reciprocal round rsqrt sqrt square tanh elemwise_unary"
BINARY = "add div div_unsigned max min mul powf sub elemwise_binary"
POOLING = """nchw_max nchw_sum ncw_max ncw_sum ndhwc_max ndhwc_min ndhwc_sum nhwc_max nhwc_max_unsigned nhwc_min
    nhwc_min_unsigned nhwc_sum nwc_max nwc_max_unsigned nwc_min nwc_min_unsigned nwc_sum"""


def test_a_contraction_accumulates_into_its_output(solve):
    code = function("""
        %out = tensor.splat %f : tensor<f32>
        %r = linalg.dot ins(%a, %b : !t, !t) outs(%out : tensor<f32>) -> tensor<f32>  // as dot
    """)
    reads, writes, becomes = solve(code, "reads", "writes", "equivalent_result")
    assert reads == {"dot(%a)", "dot(%b)", "dot(%out)"}
    assert (writes, becomes) == ({"dot(%out)"}, {("dot(%out)", "%r")})


@pytest.mark.parametrize(("element", "read"), [("%in", "map(%a)"), ("%out", "map(%b)")])
def test_a_generic_reads_the_operands_that_its_body_uses(solve, element, read):
    code = function(f"""
        %r = linalg.generic {{indexing_maps = [#same, #same], iterator_types = ["parallel"]}}  // as map
            ins(%a : !t) outs(%b : !t) {{
        ^body(%in: f32, %out: f32):
          linalg.yield {element} : f32
        }} -> !t
    """)
    assert solve(code, "reads", "writes", "equivalent_result") == ({read}, {"map(%b)"}, {("map(%b)", "%r")})


def test_named_elementwise_operations_do_not_read_their_output(solve):
    inputs = dict.fromkeys(UNARY.split(), 1) | dict.fromkeys(BINARY.split(), 2) | {"select": 3}
    lines = [
        f"%{name} = linalg.{name} ins({', '.join(['%a'] * count)} : {', '.join(['!t'] * count)}) outs(%b : !t) -> !t"
        f"  // as {name}"
        for name, count in inputs.items()
    ]
    reads, writes = solve(function("\n".join(lines)), "reads", "writes", model="llvm-22")
    assert {read.partition("#")[0] for read in reads} == {f"{name}(%a)" for name in inputs}
    assert writes == {f"{name}(%b)" for name in inputs}


def test_other_operations_that_replace_their_output_do_not_read_it(solve):
    code = function("""
        %seed = arith.constant 1 : i32
        %limit = arith.constant 1.0 : f64
        %out = tensor.empty() : !square
        %0 = linalg.fill ins(%f : f32) outs(%out : !square) -> !square
        %1 = linalg.fill_rng_2d ins(%limit, %limit, %seed : f64, f64, i32) outs(%out : !square) -> !square
        %2 = linalg.broadcast ins(%h : !half) outs(%out : !square) dimensions = [0]
        %3 = linalg.transpose ins(%q : !square) outs(%out : !square) permutation = [1, 0]
        %4 = linalg.softmax dimension(1) ins(%q : !square) outs(%out : !square) -> !square
        %5 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%q : !square) outs(%out : !square) -> !square
        %6 = linalg.map { math.exp } ins(%q : !square) outs(%out : !square)
    """)
    assert solve(code, "reads", model="llvm-22") == {
        "linalg.broadcast(%h)",
        "linalg.transpose(%q)",
        "linalg.softmax(%q)",
        "linalg.elementwise(%q)",
        "linalg.map(%q)",
    }


def test_pooling_does_not_read_its_window(solve):
    lines = []
    for name in POOLING.split():
        rank = name.index("_")
        image, window = f"tensor<{'1x' * rank}i32>", f"tensor<{'1x' * (rank - 2)}i32>"
        lines += [
            f"%image_{name} = arith.constant dense<0> : {image}",
            f"%window_{name} = tensor.empty() : {window}",
            f"%out_{name} = arith.constant dense<0> : {image}",
            f"%{name} = linalg.pooling_{name} ins(%image_{name}, %window_{name} : {image}, {window})",
            f"    outs(%out_{name} : {image}) -> {image}",
        ]
    assert solve(function("\n".join(lines)), "reads") == {
        f"linalg.pooling_{name}(%{operand}_{name})" for name in POOLING.split() for operand in ("image", "out")
    }


PACKING = function("""
    %tiles = tensor.empty() : tensor<2x4xf32>
    %packed = linalg.pack %a inner_dims_pos = [0] inner_tiles = [4] into %tiles : !t -> tensor<2x4xf32>  // as pack
    %r = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<2x4xf32> -> !t  // as unpack
""")


def test_packing_replaces_its_output_in_llvm_24(solve):
    reads, writes, becomes = solve(PACKING, "reads", "writes", "equivalent_result")
    assert (reads, writes) == ({"pack(%a)", "unpack(%packed)"}, {"pack(%tiles)", "unpack(%b)"})
    assert becomes == {("pack(%tiles)", "%packed"), ("unpack(%b)", "%r")}


def test_packing_is_unknown_to_llvm_22(solve):
    assert solve(PACKING, "unknown_op", "equivalent_result", model="llvm-22") == ({"pack", "unpack"}, set())


def test_the_winograd_transforms_have_no_model(solve):
    code = function("""
        %filter = tensor.empty() : tensor<1x3x3x1xf32>
        %weights = tensor.empty() : tensor<4x4x1x1xf32>
        %image = tensor.empty() : tensor<1x4x4x1xf32>
        %tiles = tensor.empty() : tensor<4x4x1x1x1x1xf32>
        %out = tensor.empty() : tensor<1x2x2x1xf32>
        %0 = "linalg.winograd_filter_transform"(%filter, %weights) <{fmr = 0 : i32}>
            : (tensor<1x3x3x1xf32>, tensor<4x4x1x1xf32>) -> tensor<4x4x1x1xf32>
        %1 = "linalg.winograd_input_transform"(%image, %tiles) <{fmr = 0 : i32}>
            : (tensor<1x4x4x1xf32>, tensor<4x4x1x1x1x1xf32>) -> tensor<4x4x1x1x1x1xf32>
        %2 = "linalg.winograd_output_transform"(%1, %out) <{fmr = 0 : i32}>
            : (tensor<4x4x1x1x1x1xf32>, tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
    """)
    assert solve(code, "unknown_op") == {f"linalg.winograd_{part}_transform" for part in ("filter", "input", "output")}
