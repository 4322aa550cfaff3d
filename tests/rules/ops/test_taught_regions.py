"""Version 2 of the vocabulary. A taught operation is held against the upstream one whose model it follows."""

import pytest

import whycopy
from tests.support.reading import FIXTURES

T = "tensor<4xf32>"
RULES = """
    vocabulary(2).
    op_is_function("x.kernel", "x.return").
    op_repeats("x.for").  op_passes_operands("x.for", 3, 1).  op_yields_with("x.for", "x.yield").
    op_runs_once("x.once").  op_passes_operands("x.once", 0, 0).  op_yields_with("x.once", "x.yield").
    op_runs_in_parallel("x.all").  op_passes_operands("x.all", 0, 0).
    op_loads("x.peek", 0, 0).  op_loads_writable("x.load", 0, 0).  op_stores("x.store", 1, 0).
    op_has_no_effects("x.for").  op_has_no_effects("x.scalar").
"""


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    path = tmp_path_factory.mktemp("taught") / "x.dl"
    path.write_text(RULES)
    return [path]


def function(body):
    return f"func.func @f(%t: {T}, %m: memref<4xf32>, %x: f32, %i: index, %n: index) {{\n{body}\nfunc.return\n}}"


def outcome(mlir, **options):
    report = whycopy.analyze(mlir, whycopy.Options(**options))
    found = [(each.code, each.severity, each.line, each.function) for each in report.findings]
    costs = [
        each.cost and (each.cost.copies, each.cost.runs) for each in report.findings if each.code != "fold-available"
    ]
    return (
        [(op.line, op.in_place) for op in report.operations],
        [each for each in found if each[0] != "fold-available"],
        costs,
        [(each.function, each.allocations, each.copies, each.exact) for each in report.functions],
    )


LOOP = f"""
    %r = scf.for %k = %i to %n step %n iter_args(%a = %t) -> ({T}) {{
      %w = tensor.insert %x into TARGET[%k] : {T}
      %v = tensor.extract READ[%i] : {T}
      scf.yield %w : {T}
    }}
    %last = tensor.extract AFTER[%i] : {T}"""


@pytest.mark.parametrize(
    "case", ["%a %w %r", "%a %a %r", "%a %t %r", "%a %w %t", "%t %w %r"], ids=lambda case: case.replace("%", "")
)
@pytest.mark.parametrize("options", [{}, {"model": "precise", "allow_return_allocs_from_loops": True}])
def test_a_taught_loop_in_a_taught_function_is_like_scf_for_in_func_func(rules, case, options):
    mlir = function(LOOP)
    for word, value in zip(("TARGET", "READ", "AFTER"), case.split(), strict=True):
        mlir = mlir.replace(word, value)
    taught = mlir.replace("scf.", "x.").replace("func.func", "x.kernel").replace("func.return", "x.return")
    assert outcome(taught, rules=rules, **options) == outcome(mlir, **options)


def test_a_region_that_runs_once_hands_buffers_in_and_out(solve, rules):
    body = f"""
        %r = "x.once"(%t) ({{ ^bb0(%a: {T}):
          "x.yield"(%a) : ({T}) -> ()
        }}) : ({T}) -> {T}
        %w = tensor.insert %x into %r[%i] : {T}
        %v = tensor.extract READ[%i] : {T}"""
    relations = ("out_of_place", "equivalent_result", "unknown_op", "repetitive")
    ties = {("x.once(%t)", "%a"), ("x.yield(%a)", "%r"), ("tensor.insert(%r)", "%w")}
    assert solve(function(body.replace("READ", "%w")), *relations, rules=rules, model="precise") == (
        set(),
        ties,
        set(),
        set(),
    )
    assert solve(function(body.replace("READ", "%t")), "out_of_place", rules=rules) == {"x.once(%t)"}


def test_threads_may_write_what_is_passed_to_them_but_no_outer_tensor(solve, rules):
    body = f"""
        %outer = tensor.splat %x : {T}
        %r = "x.all"(%t) ({{ ^bb0(%a: {T}):
          %own = tensor.insert %x into %a[%i] : {T}
          %shared = tensor.insert %x into %outer[%i] : {T}
        }}) : ({T}) -> {T}"""
    racing, refused = solve(function(body), "parallel_write", "out_of_place", rules=rules)
    assert ({write for write, _, _ in racing}, refused) == ({"tensor.insert(%outer)"},) * 2


@pytest.mark.parametrize(
    ("load", "store", "copies"),
    [
        ("x.load %m[0]", "x.store %m[0], %w", {"identical-views"}),
        ("x.load %m[0]", "x.store %m[4], %w", {"implicit"}),
        ("x.peek %m[0]", "x.store %m[0], %w", {"out-of-place", "implicit"}),
    ],
)
def test_a_store_copies_unless_the_tensor_lies_there_already(solve, rules, load, store, copies):
    body = f"""
        %l = {load} : {T}
        %w = tensor.insert %x into %l[%i] : {T}
        {store} : {T}"""
    assert {why for _, _, why in solve(function(body), "inserted_copy", rules=rules)} == copies


def test_what_the_safety_rules_are_told(solve, rules):
    body = """
        %s = x.scalar %x : f32
        %u = x.other %x : f32
        %r = x.for %k = %i to %n step %n iter_args(%a = %m) -> (memref<4xf32>) {
          x.yield %a : memref<4xf32>
        }"""
    free, flow = solve(function(body), "taught_effect_free", "taught_flow", rules=rules)
    assert free == {"x.scalar", "x.for", "x.yield"}
    assert flow == {(use, value) for use in ("x.for(%m)", "x.yield(%a)") for value in ("%a", "%r")}


def test_a_region_or_memory_that_does_not_fit_leaves_the_operation_unknown(solve, tmp_path):
    (tmp_path / "x.dl").write_text("""
        op_passes_operands("x.vague", 0, 0).
        op_repeats("x.leak").  op_passes_operands("x.leak", 0, 0).
        op_runs_once("x.mute").  op_yields_with("x.mute", "x.yield").
        op_runs_once("x.two").  op_yields_with("x.two", "x.yield").
        op_loads("x.load", 0, 0).  op_only_reads("x.load").""")
    body = f"""
        "x.vague"(%t) ({{ ^bb0(%a: {T}): }}) : ({T}) -> ()
        "x.leak"(%t) ({{ ^bb0(%b: {T}): }}) : ({T}) -> ()
        %mute = "x.mute"() ({{ "x.end"() : () -> () }}) : () -> {T}
        %two = "x.two"() ({{ "x.yield"(%t) : ({T}) -> () }}, {{ "x.end"() : () -> () }}) : () -> {T}
        %l = x.load %t : {T}"""
    misfit, unknown = solve(function(body), "misfit", "unknown_op", rules=[tmp_path / "x.dl"])
    whys = {"x.vague": "runs", "x.leak": "carried", "x.mute": "yield", "x.two": "blocks", "x.load": "memory"}
    assert {(op, why) for op, why, _ in misfit} == set(whys.items())
    assert unknown == {*whys, "x.yield"}


def test_the_kernel_in_the_manual_costs_nothing():
    report = whycopy.analyze(FIXTURES / "dialects/kernel.mlir", whycopy.Options(rules=FIXTURES / "dialects/kernel.dl"))
    (costs,) = report.functions
    assert (report.findings, costs.function, costs.copies, costs.identical_view_copies) == ([], "clear", 0, 1)


@pytest.mark.parametrize(("crossed", "folds"), [("x.scalar", True), ("x.other", False)])
def test_a_fold_works_in_a_taught_function_and_drops_only_what_has_no_effects(rules, crossed, folds):
    mlir = f"""
        x.kernel @f(%x: f32, %i: index, %n: index) {{
          %r = scf.for %k = %i to %n step %n iter_args(%unneeded = %x) -> (f32) {{
            %next = {crossed} %unneeded : f32
            scf.yield %next : f32
          }}
          x.return
        }}"""
    assert (crossed not in whycopy.fold(mlir, whycopy.Options(rules=rules)).text) == folds
