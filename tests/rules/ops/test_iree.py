"""The model `iree`. `test_the_compiler_agrees` holds each case against IREE's own pass."""

import re
import shutil
import subprocess

import pytest

import whycopy
from tests.support.reading import FIXTURES, invoke

T, M = "tensor<4x4xf32>", "memref<4x4xf32>"
WHOLE = "offsets = [0, 0], sizes = [4, 4], strides = [1, 1]"
LAYOUT = "#hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>]>"


def bound(flags="", type=M):
    return f"%m = hal.interface.binding.subspan layout({LAYOUT}) binding(0) offset(%i) {flags} : {type}\n"


def loaded(flags="", memref="%m", view=""):
    return f"{bound(flags)}{view}\n%t = iree_codegen.load_from_buffer {memref} : {M} -> {T}\n"


def dispatch_tensor(access):
    type = f"!iree_tensor_ext.dispatch.tensor<{access}:{T}>"
    return f"{bound(type=type)}%t = iree_tensor_ext.dispatch.tensor.load %m, {WHOLE} : {type} -> {T}\n"


def write(into="%t", store="%w"):
    return f"""%w = tensor.insert %x into {into}[%i, %i] : {T}
        iree_codegen.store_to_buffer {store}, %out : {T} into {M}\n"""


VIEW = f"%view = memref.assume_alignment %m, 64 : {M}"
BARRIER = f"%b = iree_gpu.value_barrier %t : {T}\n"
REGION = f"%b = iree_gpu.barrier_region ins(%t : {T}) {{ ^bb0(%a: {T}): iree_gpu.yield %a : {T} }} : {T}\n"
SCATTER = f"""%row = tensor.extract_slice %given[0, 0] [1, 4] [1, 1] : {T} to tensor<1x4xf32>
    %at = arith.constant dense<2> : tensor<1xi32>
    %s = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true)
        ins(%row, %at : tensor<1x4xf32>, tensor<1xi32>) outs(%t : {T}) {{
    ^bb0(%new: f32, %old: f32):
      iree_linalg_ext.yield %new : f32
    }} -> {T}
    iree_codegen.store_to_buffer %s, %out : {T} into {M}"""
FLAT = f"""%flat = tensor.collapse_shape %t [[0, 1]] : {T} into tensor<16xf32>
    %v = tensor.extract %flat[%i] : tensor<16xf32>
    memref.store %v, %out[%i, %i] : {M}"""
# Each with the number of buffers that it allocates.
CASES = {
    "writable": (loaded("flags(Indirect)") + write(), 0),
    "read-only": (loaded('flags("ReadOnly|Indirect")') + write(), 1),
    "view": (loaded("", "%view", VIEW) + write(), 0),
    "read-only-view": (loaded("flags(ReadOnly)", "%view", VIEW) + write(), 1),
    "no-binding": (loaded("", "%out") + write(), 1),
    "dispatch-tensor": (dispatch_tensor("readwrite") + write(), 0),
    "read-only-dispatch-tensor": (dispatch_tensor("readonly") + write(), 1),
    "reshaped": (dispatch_tensor("readonly") + FLAT, 0),
    "barrier": (loaded() + BARRIER + write("%b"), 0),
    "read-only-barrier": (loaded("flags(ReadOnly)") + BARRIER + write("%b"), 1),
    "region": (loaded() + REGION + write("%b"), 0),
    "read-only-region": (loaded("flags(ReadOnly)") + REGION + write("%b"), 1),
    "scatter": (loaded() + SCATTER, 0),
    "read-only-scatter": (loaded("flags(ReadOnly)") + SCATTER, 1),
}


def dispatch(body):
    return f"func.func @f(%out: {M}, %given: {T}, %x: f32, %i: index) {{\n{body}\nreturn\n}}"


def allocations(mlir):
    report = whycopy.analyze(mlir, whycopy.Options(model="iree"))
    assert [each.code for each in report.findings if each.code == "unknown-op" or each.severity == "error"] == []
    return report.functions[0].allocations


@pytest.mark.parametrize("case", CASES)
def test_allocations(case):
    body, expected = CASES[case]
    assert allocations(dispatch(body)) == expected


@pytest.mark.skipif(not shutil.which("iree-opt"), reason="needs iree-opt")
def test_the_compiler_agrees():
    def run(*options):
        text = "\n// -----\n".join(dispatch(body) for body, _ in CASES.values())
        done = subprocess.run(
            ["iree-opt", "--split-input-file", *options], input=text, capture_output=True, text=True, check=True
        )
        return done.stdout.split("// -----")

    expected = [count for _, count in CASES.values()]
    bufferized = run("--pass-pipeline=builtin.module(func.func(iree-codegen-iree-comprehensive-bufferize))")
    assert [len(re.findall(r"memref\.alloc\(", each)) for each in bufferized] == expected
    assert list(map(allocations, run("--mlir-print-op-generic"))) == expected


@pytest.mark.parametrize(("start", "is_race"), [(f"%t = tensor.splat %x : {T}\n", False), (loaded(), True)])
def test_workgroups_share_a_binding_but_no_allocation(start, is_race):
    loop = f"""scf.forall (%k) in (4) {{
        %w = linalg.fill ins(%x : f32) outs(%t : {T}) -> {T}
        %v = tensor.extract %w[%k, %k] : {T}
        memref.store %v, %out[%k, %k] : {M}
    }} {{mapping = [#iree_codegen.workgroup_mapping<x>]}}"""
    report = whycopy.analyze(dispatch(start + loop), whycopy.Options(model="iree"))
    assert ("unsafe-in-place" in [each.code for each in report.findings]) == is_race


def test_another_model_suggests_this_one():
    assert "pass --model iree" in invoke("analyze", FIXTURES / "dialects/dispatch.mlir").stdout
    assert "--model iree" not in invoke("analyze", FIXTURES / "dialects/signal.mlir").stdout
