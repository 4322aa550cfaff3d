import pytest

from tests.rules.snippets import function


def loop(body, beside=""):
    """A loop that is given `%x` and yields `%y`."""
    head = "%r = scf.for %k = %c0 to %n step %c1 iter_args(%x = %a) -> !t {  // as loop"
    return function(f"{head}\n{body}\nscf.yield %y : !t  // as yield\n}}", beside)


def verdict(solve, code):
    """The values that are the buffer of `%x`, and why the yield is not."""
    equivalent, not_equivalent, causes = solve(code, "equivalent_to_argument", "yield_not_equivalent", "yield_cause")
    assert not_equivalent == ({("yield(%y)", "loop")} if causes else set())
    return {value for value, argument in equivalent if argument == "%x"}, {cause[1:] for cause in causes}


def test_writes_in_place_keep_the_buffer(solve):
    code = loop("""
        %w = tensor.insert %f into %x[%k] : !t
        %y = tensor.cast %w : !t to !t
    """)
    assert verdict(solve, code) == ({"%x", "%w", "%y"}, set())


def test_a_write_out_of_place_does_not(solve):
    code = loop("""
        %w = tensor.insert %f into %x[%k] : !t  // as put
        %old = tensor.extract %x[%k] : !t
        %y = tensor.cast %w : !t to !t
    """)
    assert verdict(solve, code) == ({"%x"}, {("out-of-place", "put(%x)")})


@pytest.mark.parametrize(
    ("making", "cause"),
    [
        ("tensor.cast %b : !t to !t", ("outside-loop", "%b")),
        ("tensor.splat %f : !t", ("other-buffer", "%y")),
        ("tensor.extract_slice %x[0] [8] [1] : !t to !t", ("not-provably-same", "%y")),
    ],
)
def test_a_yield_of_another_buffer_names_where_that_comes_from(solve, making, cause):
    assert verdict(solve, loop(f"%y = {making}")) == ({"%x"}, {cause})


@pytest.mark.parametrize(
    ("arms", "expected"),
    [
        (("%x", "%x"), ({"%x", "%y"}, set())),
        (("%x", "%b"), ({"%x"}, {("outside-loop", "%b")})),
        (("%b", "%x"), ({"%x"}, {("outside-loop", "%b")})),
    ],
)
def test_all_arms_must_be_the_buffer(solve, arms, expected):
    code = loop(f"%y = scf.if %c -> !t {{ scf.yield {arms[0]} : !t }} else {{ scf.yield {arms[1]} : !t }}")
    assert verdict(solve, code) == expected


def test_a_call_keeps_the_buffer_if_its_callee_returns_it(solve):
    calling = "%y = func.call @callee(%x) : (!t) -> !t"
    assert verdict(solve, loop(calling, "func.func @callee(%p: !t) -> !t { return %p : !t }")) == ({"%x", "%y"}, set())
    external = "func.func private @callee(!t) -> !t"
    assert verdict(solve, loop(calling, external)) == ({"%x"}, {("not-provably-same", "%y")})


@pytest.mark.parametrize(("yielded", "astray"), [("%z", set()), ("%b", {"inner(%b)", "yield(%y)"})])
def test_an_inner_for_keeps_the_buffer_if_it_yields_its_own(solve, yielded, astray):
    code = loop(f"""
        %y = scf.for %l = %c0 to %n step %c1 iter_args(%z = %x) -> !t {{
          scf.yield {yielded} : !t  // as inner
        }}
    """)
    assert {use for use, _ in solve(code, "yield_not_equivalent")} == astray


@pytest.mark.parametrize(
    ("before", "after", "astray"),
    [("%p", "%s", set()), ("%b", "%s", {"before(%b)", "yield(%y)"}), ("%p", "%b", {"after(%b)", "yield(%y)"})],
)
def test_an_inner_while_keeps_the_buffer_if_both_its_regions_do(solve, before, after, astray):
    code = loop(f"""
        %y = scf.while (%p = %x) : (!t) -> !t {{
          scf.condition(%c) {before} : !t  // as before
        }} do {{
        ^body(%s: !t):
          scf.yield {after} : !t  // as after
        }}
    """)
    assert {use for use, _ in solve(code, "yield_not_equivalent")} == astray


def test_swapped_tensors_are_each_the_other_buffer(solve):
    code = function("""
        %r:2 = scf.for %k = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (!t, !t) {
          scf.yield %y, %x : !t, !t  // as yield
        }
    """)
    assert solve(code, "yield_cause") == {("yield(%y)", "other-buffer", "%y"), ("yield(%x)", "other-buffer", "%x")}
