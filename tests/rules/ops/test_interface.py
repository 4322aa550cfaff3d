from tests.rules.snippets import function

# The operation 1 has the operands 2 and 3, which are the values 8 and 9, and the results 4 and 5.
TOY = {
    "operation": [(1, "toy.op", 0, 3)],
    "tensor_use": [(2, 1, 0, 8), (3, 1, 1, 9)],
    "tensor_result": [(4, 1, 0), (5, 1, 1)],
}
MODEL = ("reads", "writes", "equivalent_result", "unknown_op")


def test_an_operation_in_no_table_is_unknown(solve):
    assert solve.facts(*MODEL, **TOY) == ({2, 3}, {2, 3}, set(), {1})


def test_reads_tensors_reads_every_operand(solve):
    assert solve.facts(*MODEL, **TOY, reads_all_tensors=[("toy.op",)]) == ({2, 3}, set(), set(), set())


def test_reads_operand_reads_only_that_one(solve):
    assert solve.facts(*MODEL, **TOY, reads_operand=[("toy.op", 1)]) == ({3}, set(), set(), set())


def test_an_updated_operand_becomes_the_first_result(solve):
    assert solve.facts(*MODEL, **TOY, destination_operand=[("toy.op", 1)]) == (set(), {3}, {(3, 4)}, set())


def test_a_retyped_operand_becomes_the_first_result_untouched(solve):
    assert solve.facts(*MODEL, **TOY, casts_or_reshapes=[("toy.op",)]) == (set(), set(), {(2, 4)}, set())


def test_an_alias_needs_contents_only_if_it_is_read_further_on(solve):
    code = function("""
        %view = tensor.cast %a : !t to !any
        %slice = tensor.extract_slice %view[0] [4] [1] : !any to !half
        %x = tensor.extract %slice[%i] : !half
        %unread = tensor.cast %b : !t to !any
    """)
    reads, needs_contents = solve(code, "reads", "needs_contents")
    assert reads == {"tensor.extract(%slice)"}
    assert needs_contents == {"tensor.extract(%slice)", "tensor.extract_slice(%view)", "tensor.cast(%a)"}


def test_an_overwritten_operand_needs_no_contents_though_its_result_is_read(solve):
    code = function("""
        %w = linalg.fill ins(%f : f32) outs(%a : !t) -> !t
        %x = tensor.extract %w[%i] : !t
    """)
    assert solve(code, "needs_contents") == {"tensor.extract(%w)"}
