from tests.rules.snippets import function


def test_with_boundaries_arguments_are_writable_and_a_return_only_reads(solve):
    found = solve(function("return %a : !t"), "reads", "writes", "read_only", "unknown_op")
    assert found == ({"func.return(%a)"}, set(), set(), set())


def test_without_boundaries_arguments_are_read_only_and_a_return_also_writes(solve):
    found = solve(function("return %a : !t"), "reads", "writes", "read_only", "unknown_op", function_boundaries=False)
    assert found == ({"func.return(%a)"}, {"func.return(%a)"}, {"%a"}, set())


def test_the_result_of_a_call_is_writable_only_with_boundaries(solve):
    code = function("%r = func.call @make() : () -> !t", beside="func.func private @make() -> !t")
    assert solve(code, "read_only", "unknown_op") == (set(), set())
    assert solve(code, "read_only", "unknown_op", function_boundaries=False) == ({"%r"}, set())


def test_an_argument_may_be_declared_read_only(solve):
    code = """
        func.func @f(%a: tensor<8xf32> {bufferization.writable = true},
                     %b: tensor<8xf32> {bufferization.writable = false}) {
          return
        }
    """
    assert solve(code, "read_only") == {"%b"}
