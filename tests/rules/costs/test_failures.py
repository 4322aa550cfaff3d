"""Each way in which the pass fails, with a twin that bufferizes. The compilers confirm both where installed."""

import pytest

import whycopy
from tests.support.compilers import PROGRAMS, compiler, predicted_outcomes, real_outcomes
from tests.support.snippets import function

BOUNDARIES = "bufferize-function-boundaries"
MASKED = """
    %v = vector.broadcast %x : f32 to vector<4xf32>
    %k = vector.create_mask %i : vector<4xi1>
    %r = vector.mask %k {{ vector.transfer_write %v, %a[%i] : vector<4xf32>, T8 }} : vector<4xi1> -> T8
    return %r, {} : T8, {}"""
UNRANKED = """
    %u = tensor.cast %a : T8 to tensor<*xf32>
    %r = scf.for %j = %i to %i step %i iter_args(%t = %u) -> tensor<*xf32> { scf.yield %t : tensor<*xf32> }"""
SPARSE = "tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>"
CYCLE = "cf.br ^a(%a : T8)\n^a(%p: T8): cf.br ^b(%p : T8)\n^b(%q: T8): cf.cond_br %c, {}, ^end\n^end:"
TWO_SPACES = """
    %p = bufferization.alloc_tensor() {{memory_space = 1}} : T8
    %q = bufferization.alloc_tensor() {{memory_space = {}}} : T8
    %r = arith.select %c, %p, %q : T8"""
NEW = "%e = {} : T8\n%y = tensor.extract %e[%i] : T8"
SPLAT = "%s = tensor.splat %x : tensor<8xf32{}>"
RETURNED = "%e = bufferization.alloc_tensor() {{memory_space = {}}} : T8\nreturn %e : T8"
YIELDS = "%r = scf.execute_region -> T8 {{ cf.cond_br %c, ^p, ^q\n^p: {}\n^q: scf.yield %a : T8 }}"
SLICED = "%u = ub.poison : memref<8xf32>\n%t = bufferization.to_tensor %u restrict : memref<8xf32> to T8\n"
SLICED += "%s = tensor.extract_slice %t[0] [4] [1] : T8 to T4"
TWO_EDGES = """
    %e = tensor.splat %x : T8
    %f = tensor.splat %x : T4
    %s = tensor.extract_slice %e[{}] [4] [1] : T8 to T4
    cf.cond_br %c, ^a(%f : T4), ^a(%s : T4)
    ^a(%p: T4):"""
FORALL = """
    %r = scf.forall (%j) in (1) shared_outs(%o = %a) -> T8 {
      scf.forall.in_parallel { tensor.parallel_insert_slice %b into %o[0] [4] [1] : T4 into T8 }
    }"""
ADD = "%r = arith.addf %a, %a : T8"

# The reason, the options, a body that fails, and a twin: another body, or the same one under other options.
CASES = [
    ("no-model", "", ADD + "\nreturn %r : T8", ADD),
    ("no-model", "", '"my.op"(%a) : (T8) -> ()', {"options": "allow-unknown-ops"}),
    ("no-model", "", '"my.op"(%a) : (T8) -> ()', {"options": "test-analysis-only"}),
    ("masked-write", "", MASKED.format("%a", "T8"), MASKED.format("%b", "T4")),
    ("unranked-copy", "copy-before-write", UNRANKED, {"options": ""}),
    (
        "select-by-tensor",
        "",
        "%k = tensor.splat %c : tensor<8xi1>\n%r = arith.select %k, %a, %a : tensor<8xi1>, T8",
        "%r = arith.select %c, %a, %a : T8",
    ),
    (
        "sparse",
        "allow-unknown-ops",
        f"%s = sparse_tensor.convert %a : T8 to {SPARSE}",
        f"%s = tensor.empty() : {SPARSE}",
    ),
    ("filtered-types", "dialect-filter=func,tensor", SLICED, {"options": "dialect-filter=func,tensor,bufferization"}),
    ("filtered-insertion", "dialect-filter=func,scf", FORALL, {"options": "dialect-filter=func,scf,tensor"}),
    ("several-yields", "", YIELDS.format("scf.yield %a : T8"), YIELDS.format("cf.br ^q")),
    ("no-incoming-type", "", CYCLE.format("^a(%q : T8)"), CYCLE.format("^b(%q : T8)")),
    ("repeated-edge", "", "cf.cond_br %c, ^a(%a : T8), ^a(%a : T8)\n^a(%p: T8):", "cf.cond_br %c, ^a, ^a\n^a:"),
    (
        "function-value",
        "",
        "%g = func.constant @f : (T8, T4, T4x6, f32, index, i1) -> ()",
        {"options": f"{BOUNDARIES}=false"},
    ),
    (
        "no-memory-space",
        f"must-infer-memory-space {BOUNDARIES}=false",
        NEW.format("tensor.empty()"),
        NEW.format("bufferization.alloc_tensor() {memory_space = 1}"),
    ),
    ("default-space-only", "use-encoding-for-memory-space", SPLAT.format(", 1 : i64"), SPLAT.format("")),
    ("different-memory-spaces", "", TWO_SPACES.format(2), TWO_SPACES.format(1)),
    ("cannot-allocate", "", RETURNED.format(1), RETURNED.format(0)),
]


def pair(options, body, twin):
    """The failing text and its twin, each with its options."""
    other = (body, twin["options"]) if isinstance(twin, dict) else (twin, options)
    return [
        (function(text), {"model": "llvm-22", "one_shot_bufferize": f"{BOUNDARIES} {words}"})
        for text, words in ((body, options), other)
    ]


@pytest.mark.parametrize(("why", "options", "body", "twin"), CASES, ids=[case[0] for case in CASES])
def test_the_failure_is_derived(solve, why, options, body, twin):
    (failing, its_options), (passing, other_options) = pair(options, body, twin)
    reasons, failures = solve(failing, "not_bufferizable", "pass_fails", **its_options)
    assert {reason for _, reason in reasons} == {why}
    assert failures == {(subject, "not-bufferizable") for subject, _ in reasons}
    assert solve(passing, "pass_fails", **other_options) == set()


@pytest.mark.parametrize(("why", "options", "body", "twin"), CASES, ids=[case[0] for case in CASES])
def test_it_is_an_error_with_a_remedy_and_the_compiler_agrees(why, options, body, twin):
    for (text, fields), fails in zip(pair(options, body, twin), (True, False), strict=True):
        chosen = whycopy.Options(engine="clingo", **fields)
        errors = [each for each in whycopy.analyze(text, chosen).findings if each.severity == "error"]
        assert [(each.code, bool(each.help)) for each in errors] == [("not-bufferizable", True)] * fails
        if compiler("llvm-22"):
            assert real_outcomes([text], chosen)[0].fails == fails


def test_the_remedy_for_an_operation_without_a_model_names_its_lowering():
    options = whycopy.Options(engine="clingo", one_shot_bufferize=BOUNDARIES)
    report = whycopy.analyze(function(ADD + "\nreturn %r : T8"), options)
    (error,) = (each for each in report.findings if each.code == "not-bufferizable")
    assert "`arith.addf`" in error.message
    assert "--convert-elementwise-to-linalg" in error.help


@pytest.mark.parametrize("model", PROGRAMS)
def test_the_failures_of_the_analysis_are_listed_too(solve, model):
    loop = function(
        "%r = scf.for %j = %i to %i step %i iter_args(%t = %b) -> T4 {\n%e = tensor.empty() : T4\nscf.yield %e : T4 }"
    )
    assert solve(loop, "pass_fails", model=model) == {("scf.yield(%e)", "yield-not-equivalent")}
    assert solve(loop, "pass_fails", model=model, allow_return_allocs_from_loops=True) == set()
    forced = function("%r = bufferization.materialize_in_destination %b in %b : (T4, T4) -> T4")
    assert {code for _, code in solve(forced, "pass_fails", function_boundaries=False)} == {"unavoidable-conflict"}


@pytest.mark.parametrize(
    ("model", "text", "fails"),
    [
        ("llvm-22", "ml_program.global private mutable @g : tensor<8xf32>", True),
        ("llvm-22", "ml_program.global private mutable @g(dense<0.0> : tensor<8xf32>) : tensor<8xf32>", False),
        ("llvm-24", function(TWO_EDGES.format(4)), True),
        ("llvm-24", function(TWO_EDGES.format(0)), False),
    ],
)
def test_failures_of_one_compiler(model, text, fails):
    options = whycopy.Options(model=model, engine="clingo")
    assert predicted_outcomes([text], options)[0].fails == fails
    if compiler(model):
        assert real_outcomes([text], options)[0].fails == fails
