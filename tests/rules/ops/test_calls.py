import pytest

from tests.rules.snippets import function


def call(solve, callee, **options):
    """Whether `%r = call @callee(%a)` reads `%a`, writes it, may return an alias, and surely returns its buffer."""
    code = function("%r = func.call @callee(%a) : (!t) -> !t  // as call", beside=callee)
    reads, writes, aliases, returns = solve(code, "reads", "writes", "aliases", "equivalent_call_result", **options)
    holds = {
        "reads": "call(%a)" in reads,
        "writes": "call(%a)" in writes,
        "aliases": ("call(%a)", "%r") in aliases,
        "returns": returns == {("call(%a)", "%r")},
    }
    return {what for what in holds if holds[what]}


def callee(body, attributes=""):
    """A function from `%p` to `%y`."""
    head = f"func.func @callee(%p: !t {attributes}) -> !t {{"
    scalars = "%zero = arith.constant 0 : index %one = arith.constant 1.0 : f32 %true = arith.constant true"
    return f"{head}\n{scalars}\n{body}\nreturn %y : !t\n}}"


FRESH = "%y = tensor.splat %one : !t"
UPDATE = "%y = tensor.insert %one into %p[%zero] : !t"
LOOK = "%old = tensor.extract %p[%zero] : !t"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (FRESH, set()),
        (f"{LOOK}\n{FRESH}", {"reads"}),
        (UPDATE, {"reads", "writes", "aliases", "returns"}),
        ("%y = linalg.fill ins(%one : f32) outs(%p : !t) -> !t", {"writes", "aliases", "returns"}),
        ("%y = tensor.extract_slice %p[0] [8] [1] : !t to !t", {"reads", "aliases"}),
    ],
)
def test_a_call_does_what_its_callee_does(solve, body, expected):
    assert call(solve, callee(body)) == expected


def test_a_callee_that_copies_before_it_writes_only_reads(solve):
    assert call(solve, callee(f"{UPDATE}\n{LOOK}")) == {"reads"}
    assert call(solve, callee(UPDATE, "{bufferization.writable = false}")) == {"reads"}


def test_a_write_to_anything_in_the_class_of_the_argument_counts(solve):
    body = f"""
        %other = tensor.empty() : !t
        %w = linalg.fill ins(%one : f32) outs(%other : !t) -> !t
        %either = arith.select %true, %p, %w : !t
        {FRESH}
    """
    assert call(solve, callee(body)) == {"writes"}


@pytest.mark.parametrize(
    ("access", "expected"),
    [("none", set()), ("read", {"reads"}), ("write", {"writes"}), ("read-write", {"reads", "writes"})],
)
def test_a_declared_access_is_trusted(solve, access, expected):
    declared = f'{{bufferization.access = "{access}"}}'
    assert call(solve, callee(UPDATE, declared)) == expected | {"aliases", "returns"}
    assert call(solve, f"func.func private @callee(!t {declared}) -> !t") == expected | {"aliases"}


@pytest.mark.parametrize(
    "opaque",
    ["func.func private @callee(!t) -> !t", callee(f"%again = func.call @callee(%p) : (!t) -> !t\n{FRESH}")],
    ids=["external", "recursive"],
)
def test_an_opaque_callee_may_do_anything(solve, opaque):
    assert call(solve, opaque) == {"reads", "writes", "aliases"}


def test_without_boundaries_so_may_any(solve):
    assert call(solve, callee(FRESH), function_boundaries=False) == {"reads", "writes", "aliases"}


def test_recursive_functions_and_their_callers_have_no_summary(solve):
    calls = {"leaf": [], "middle": ["leaf"], "top": ["middle", "leaf"], "self": ["self"], "user": ["leaf", "self"]}
    lines = []
    for name, callees in calls.items():
        lines.append(f"func.func @{name}(%p: tensor<8xf32>) {{  // as {name}")
        lines += [f"func.call @{each}(%p) : (tensor<8xf32>) -> ()" for each in callees]
        lines.append("return }")
    assert solve("\n".join(lines), "summarized") == {"leaf", "middle", "top"}


@pytest.mark.parametrize(
    ("early", "expected"), [("%p", {"reads", "aliases", "returns"}), ("%fresh", {"reads", "aliases"})]
)
def test_the_result_is_the_very_buffer_only_if_every_return_gives_it(solve, early, expected):
    body = f"""
          %fresh = tensor.splat %one : !t
          cf.cond_br %true, ^early, ^late
        ^early:
          return {early} : !t
        ^late:
          %y = tensor.cast %p : !t to !t
    """
    assert call(solve, callee(body)) == expected


@pytest.mark.parametrize(
    ("returned", "aliases", "returns"),
    [
        ("%second, %first", {(0, 1), (1, 0)}, {("call(%a)", "%r#1"), ("call(%b)", "%r#0")}),
        ("%first, %first", {(0, 0), (0, 1)}, set()),
    ],
)
def test_results_are_matched_by_position_and_an_argument_returned_twice_is_neither(solve, returned, aliases, returns):
    code = function(
        "%r:2 = func.call @pair(%a, %b) : (!t, !t) -> (!t, !t)  // as call",
        beside=f"func.func @pair(%first: !t, %second: !t) -> (!t, !t) {{  // as pair\n return {returned} : !t, !t }}",
    )
    assert solve(code, "returns_alias", "equivalent_call_result") == ({("pair", *each) for each in aliases}, returns)
