"""The help that findings give, and that the passes which it names do what it says."""

import subprocess

import pytest

import whycopy
from tests.support.compilers import compiler
from tests.support.programs import program
from tests.support.snippets import SCRATCH_TILE, SHARED_FILL, function
from whycopy.diagnosis import advice
from whycopy.diagnosis import available_folds as availability

BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"
ELIMINATE = "--eliminate-empty-tensors"
IDENTITY = "function-boundary-type-conversion=identity-layout-map"
DECOMPOSE = "transform.apply_patterns.tensor.decompose_concat"
MATERIALIZED = """
    %e = tensor.empty() : T4
    %t = linalg.fill ins(%x : f32) outs(%e : T4) -> T4
    %r = bufferization.materialize_in_destination %t in %b : (T4, T4) -> T4
    return %r : T4
"""
CONCATENATED = """
    %e = tensor.empty() : T4
    %t = linalg.fill ins(%x : f32) outs(%e : T4) -> T4
    %f = tensor.empty() : T8
    %u = linalg.fill ins(%x : f32) outs(%f : T8) -> T8
    %r = tensor.concat dim(0) %t, %u : (T4, T8) -> T12
    return %r : T12
"""
SCRIPT = f"""module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
    %all = transform.structured.match ops{{["func.func"]}} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %all {{ {DECOMPOSE} }} : !transform.any_op
    transform.yield
  }}
}}"""


@pytest.fixture(autouse=True)
def no_folds(monkeypatch):
    """Where a fold is proven, it is the help."""
    monkeypatch.setattr(availability, "all_folds", dict)


def helps(body):
    return [finding.help for finding in whycopy.analyze(function(body)).findings]


def bufferizes_without_copies(text, *passes):
    command = [compiler("llvm-22"), *passes, "--canonicalize", "--cse", "--canonicalize"]
    run = subprocess.run(command, input=text, capture_output=True, text=True)
    return run.returncode == 0 and "memref.copy" not in run.stdout


@pytest.mark.skipif(not compiler("llvm-22"), reason="needs mlir-opt-22")
@pytest.mark.parametrize(
    ("body", "named", "passes"),
    [
        (SCRATCH_TILE, ELIMINATE, [ELIMINATE, BUFFERIZE]),
        (MATERIALIZED, ELIMINATE, [ELIMINATE, BUFFERIZE]),
        (CONCATENATED, DECOMPOSE, ["--transform-interpreter", ELIMINATE, BUFFERIZE]),
        (
            "%r = tensor.collapse_shape %m [[0, 1]] : T4x6 into T24\nreturn %r : T24",
            IDENTITY,
            [f"{BUFFERIZE} {IDENTITY}"],
        ),
        (
            "%r = arith.addf %b, %b : T4\nreturn %r : T4",
            "--convert-elementwise-to-linalg",
            ["--convert-elementwise-to-linalg", BUFFERIZE],
        ),
    ],
    ids=["insert_slice", "materialize", "concat", "collapse", "elementwise"],
)
def test_the_named_pass_helps(body, named, passes):
    assert {named in text for text in helps(body)} == {True}
    assert not bufferizes_without_copies(function(body), BUFFERIZE)
    assert bufferizes_without_copies(function(body) + SCRIPT, *passes)


def test_writers_of_one_tensor_are_told_to_repeat_its_producer():
    assert {text.split(",")[0] for text in helps(SHARED_FILL)} == {
        "if the `linalg.fill` on line 3 is cheaper than a copy"
    }


@pytest.mark.parametrize(
    ("read", "opening"),
    [
        ("%v = tensor.extract %b[%i] : T4", "move the read on line 3"),
        ("return %b : T4", "if the read on line 3 may see"),
    ],
)
def test_a_terminator_is_never_told_to_move(read, opening):
    (text,) = helps(f"%w = tensor.insert %x into %b[%i] : T4\n{read}")
    assert text.startswith(opening)


def test_a_new_buffer_without_a_copy_is_told_to_reuse_one():
    body = """
        %e = tensor.empty() : T4
        %p = linalg.fill ins(%x : f32) outs(%e : T4) -> T4
        %q = linalg.fill ins(%x : f32) outs(%e : T4) -> T4
        return %p, %q : T4, T4
    """
    (text,) = helps(body)
    assert text.startswith("to save the allocation, move the read of `%p` on line 5")


@pytest.mark.parametrize(
    ("callee", "is_external"),
    [("", True), (" {\n%w = tensor.insert %y into %t[%j] : tensor<4xf32>\nreturn\n}", False)],
)
def test_only_an_external_callee_is_told_to_declare_its_access(callee, is_external):
    caller = function("func.call @g(%b, %x, %i) : (T4, f32, index) -> ()\nreturn %b : T4")
    (finding,) = whycopy.analyze(
        f"{caller}func.func private @g(%t: tensor<4xf32>, %y: f32, %j: index){callee}"
    ).findings
    assert (finding.help == advice.DECLARE_ACCESS) == is_external


@pytest.mark.skipif(not compiler("llvm-22"), reason="needs mlir-opt-22")
def test_the_copy_that_a_yield_is_told_to_make_ends_the_error():
    loop = "%o = tensor.splat %x : T4\n%r = scf.for %j = %i to %i step %i iter_args(%t = %b) -> T4 {{\n{} : T4\n}}"
    rejected = loop.format("scf.yield %o")
    (text,) = helps(rejected)
    mended = loop.format(f"%k = {text.split('`')[3]} : (T4, T4) -> T4\nscf.yield %k")
    runs = [
        subprocess.run([compiler("llvm-22"), BUFFERIZE], input=function(body), capture_output=True, text=True)
        for body in (rejected, mended)
    ]
    assert [run.returncode for run in runs] == [1, 0]


def test_every_finding_on_generated_programs_has_help():
    findings = whycopy.analyze("// -----\n".join(map(program, range(30)))).findings
    assert len({finding.code for finding in findings}) >= 5
    assert [finding.message for finding in findings if not finding.help[:1].isalpha()] == []
