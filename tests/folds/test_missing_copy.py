import pytest

import whycopy
from tests.support.execution import needs_llvm, outputs
from tests.support.stateful import LLVM_22, T

FOLD = "missing-copy"


def repeated(body):
    """LLVM takes the body of an `affine.for` to run once."""
    return f"""func.func @main() {{
      %c0 = arith.constant 0 : index
      %one = arith.constant 1 : i32
      %nine = arith.constant 9 : i32
      %t = tensor.splat %one : {T}
      affine.for %k = 0 to 2 {{
        %old = tensor.extract %t[%c0] : {T}
        vector.print %old : i32
        {body}
        %new = vector.transfer_read %w[%c0], %one : {T}, vector<4xi32>
        vector.print %new : vector<4xi32>
      }}
      return
    }}\n"""


SLICE = f"""%s = tensor.extract_slice %t[0] [2] [1] : {T} to tensor<2xi32>
%v = tensor.insert %nine into %s[%c0] : tensor<2xi32>
%w = tensor.insert_slice %v into %t[0] [2] [1] : tensor<2xi32> into {T}"""
CHAIN = f"%v = tensor.insert %nine into %t[%c0] : {T}\n%w = tensor.insert %nine into %v[%c0] : {T}"
# Each with the copies that it needs, and what it prints of the new value.
MISCOMPILED = {
    "insertion": (f"%w = tensor.insert %nine into %t[%c0] : {T}", 1, "( 9, 1, 1, 1 )"),
    "chain": (CHAIN, 1, "( 9, 1, 1, 1 )"),
    "slice": (SLICE, 1, "( 9, 1, 1, 1 )"),
    "fill": (f"%w = linalg.fill ins(%nine : i32) outs(%t : {T}) -> {T}", 0, "( 9, 9, 9, 9 )"),
}


@needs_llvm
@pytest.mark.parametrize(("body", "copies", "new"), MISCOMPILED.values(), ids=MISCOMPILED)
def test_the_program_prints_what_it_means(body, copies, new):
    before = repeated(body)
    after = whycopy.fold(before, only=[FOLD], options=LLVM_22).text
    wrong, right = outputs([before, after])
    assert wrong != right == f"1\n{new}\n1\n{new}"
    assert after.count(" copy(") == copies


def test_analyze_names_the_repair():
    findings = whycopy.analyze(repeated(CHAIN)).findings
    assert next(each.fold for each in findings if each.code == "unsafe-in-place") == FOLD


def test_a_write_that_only_may_be_wrong_is_left():
    unknown = (
        repeated(CHAIN)
        .replace("affine.for %k = 0 to 2 {", '"x.loop"() ({')
        .replace("}\n      return", "}) : () -> ()\nreturn")
    )
    assert {each.severity for each in whycopy.analyze(unknown).findings if each.code == "unsafe-in-place"} == {"note"}
    assert not whycopy.fold(unknown, only=[FOLD]).changed
