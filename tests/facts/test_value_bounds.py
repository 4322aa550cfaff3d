"""Where the value bounds of the two compilers differ on whether slices at `%x` and at `%y` match."""

import pytest

from tests.support.reading import read
from whycopy.facts import lower

SPLAT = "%s = tensor.splat %f[%y] : tensor<?xf32> %x = tensor.dim %s, %c0 : tensor<?xf32>"


@pytest.mark.parametrize(
    ("before", "in_llvm_22", "in_llvm_24"),
    [
        ("scf.for %x = %y to %next step %c1 {", True, True),
        ("scf.for unsigned %x = %y to %next step %c1 {", True, False),
        ("affine.for %x = %y to %next {", False, True),
        (f"scf.execute_region {{ {SPLAT}", False, True),
    ],
)
def test_matching_slices(before, in_llvm_22, in_llvm_24):
    program = read(f"""func.func @f(%t: tensor<9xf32>, %y: index, %f: f32) {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %next = arith.addi %y, %c1 : index
        {before}
          %part = tensor.extract_slice %t[%x] [4] [1] : tensor<9xf32> to tensor<4xf32>
          %whole = tensor.insert_slice %part into %t[%y] [4] [1] : tensor<4xf32> into tensor<9xf32>
          {"affine" if before.startswith("affine") else "scf"}.yield
        }}
        return }}""")
    newer = dict(lower(program, "subset"))
    older = newer | dict(lower(program, "subset_in_llvm_22"))
    assert [len(set(each.values())) == 1 for each in (older, newer)] == [in_llvm_22, in_llvm_24]
