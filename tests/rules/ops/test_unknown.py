from tests.rules.snippets import function


def test_an_unknown_operation_may_do_anything_to_its_tensors(solve):
    code = function('%x, %y = "toy.op"(%a, %f) : (!t, f32) -> (!t, !half)')
    reads, writes, aliases, becomes, read_only = solve(
        code, "reads", "writes", "aliases", "equivalent_result", "read_only"
    )
    assert reads == writes == {"toy.op(%a)"}
    assert aliases == {("toy.op(%a)", "%x"), ("toy.op(%a)", "%y")}
    assert (becomes, read_only) == (set(), {"%x", "%y"})


def test_its_operands_may_alias_the_arguments_of_entry_blocks_only(solve):
    code = function("""
        "toy.op"(%a) ({
        ^entry(%x: !t):
          "toy.jump"()[^next] : () -> ()
        ^next(%y: !t):
          "toy.end"() : () -> ()
        }) : (!t) -> ()
    """)
    assert solve(code, "aliases", "read_only") == ({("toy.op(%a)", "%x")}, {"%x", "%y"})


def test_only_operations_that_have_tensors_are_reported(solve):
    code = function("""
        %x = "toy.make"() : () -> !t
        "toy.take"(%a) : (!t) -> ()
        %y = "toy.scalar"(%f) : (f32) -> f32
    """)
    assert solve(code, "unknown_op") == {"toy.make", "toy.take"}
