import pytest

from tests.rules.snippets import function


def test_loads_read_and_a_scatter_also_writes(solve):
    code = function("""
        %mask = vector.create_mask %i : vector<4xi1>
        %at = vector.step : vector<4xindex>
        %x = vector.transfer_read %a[%i], %f : !t, vector<4xf32>
        %y = vector.gather %a[%i] [%at], %mask, %v : !t, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
        %w = vector.scatter %b[%i] [%at], %mask, %v : !t, vector<4xindex>, vector<4xi1>, vector<4xf32> -> !t
    """)
    reads, writes, becomes = solve(code, "reads", "writes", "equivalent_result")
    assert reads == {"vector.transfer_read(%a)", "vector.gather(%a)", "vector.scatter(%b)"}
    assert (writes, becomes) == ({"vector.scatter(%b)"}, {("vector.scatter(%b)", "%w")})


@pytest.mark.parametrize("model", ["llvm-24", "llvm-22"])
def test_a_transfer_reads_its_destination_unless_it_overwrites_all(solve, model):
    code = function("""
        %0 = vector.transfer_write %v, %h[%c0] : vector<4xf32>, !half  // as whole
        %1 = vector.transfer_write %v, %h[%i] : vector<4xf32>, !half  // as shifted
        %2 = vector.transfer_write %v, %a[%c0] : vector<4xf32>, !t  // as short
    """)
    reads, writes = solve(code, "reads", "writes", model=model)
    assert reads == {"shifted(%h)", "short(%a)"}
    assert writes == {"whole(%h)", "shifted(%h)", "short(%a)"}


@pytest.mark.parametrize(("model", "reads"), [("llvm-24", {"put(%h)"}), ("llvm-22", set())])
def test_llvm_22_overlooks_a_mask_operand(solve, model, reads):
    code = function("""
        %mask = vector.create_mask %i : vector<4xi1>
        %w = vector.transfer_write %v, %h[%c0], %mask : vector<4xf32>, !half  // as put
    """)
    assert solve(code, "reads", model=model) == reads


@pytest.mark.parametrize("model", ["llvm-24", "llvm-22"])
def test_a_transfer_under_a_mask_reads_its_destination_and_is_the_result(solve, model):
    code = function("""
        %mask = vector.create_mask %i : vector<4xi1>
        %r = vector.mask %mask {
          %w = vector.transfer_write %v, %h[%c0] : vector<4xf32>, !half  // as put
          vector.yield %w : !half  // as yield
        } : vector<4xi1> -> !half
    """)
    reads, becomes, forced, unknown = solve(code, "reads", "equivalent_result", "forced", "unknown_op", model=model)
    assert (reads, forced, unknown) == ({"put(%h)", "yield(%w)"}, {"yield(%w)"}, set())
    assert becomes == {("put(%h)", "%w"), ("yield(%w)", "%r")}
