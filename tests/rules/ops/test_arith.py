from tests.rules.snippets import function


def test_a_constant_is_read_only_and_a_splat_is_not(solve):
    code = function("""
        %constant = arith.constant dense<1.0> : !t
        %splat = tensor.splat %f : !t
    """)
    assert solve(code, "read_only", "unknown_op") == ({"%constant"}, set())


def test_a_select_may_be_either_operand_and_touches_neither(solve):
    code = function("%r = arith.select %c, %a, %b : !t")
    reads, writes, aliases, becomes, defined_by = solve(
        code, "reads", "writes", "aliases", "equivalent_result", "defined_by"
    )
    assert reads == writes == becomes == set()
    assert aliases == {("arith.select(%a)", "%r"), ("arith.select(%b)", "%r")}
    assert defined_by == {("%a", "%a"), ("%b", "%b"), ("%r", "%a"), ("%r", "%b")}


def test_an_index_cast_has_a_model_and_arithmetic_has_none(solve):
    code = function("""
        %indices = tensor.splat %i : tensor<8xindex>
        %cast = arith.index_cast %indices : tensor<8xindex> to tensor<8xi32>
        %negated = arith.negf %a : !t
    """)
    assert solve(code, "equivalent_result", "unknown_op") == ({("arith.index_cast(%indices)", "%cast")}, {"arith.negf"})
