"""Custom syntax gives what generic syntax gives, which MLIR printed from it."""

import pytest

import whycopy
from tests.support.reading import FIXTURES, decisions, read
from whycopy.frontend import attributes

CUSTOM = (FIXTURES / "syntax/known-ops.mlir").read_text()
GENERIC = (FIXTURES / "syntax/known-ops.generic.mlir").read_text()
# Custom syntax leaves out the bodies of these.
IMPLIED_BODIES = ("linalg.fill", "linalg.matmul", "linalg.transpose", "linalg.map")


def written_operations(mlir):
    operations = sorted(read(mlir).operations, key=lambda op: op.id)
    return [op for op in operations if op.parent is None or op.parent.name not in IMPLIED_BODIES]


@pytest.fixture(scope="module")
def pairs():
    module, *generic = written_operations(GENERIC)
    assert module.name == "builtin.module"
    return list(zip(written_operations(CUSTOM), generic, strict=True))


def test_the_same_operations_are_read_and_none_is_guessed(pairs):
    assert [custom.name for custom, _ in pairs] == [generic.name for _, generic in pairs]
    assert {custom.form for custom, _ in pairs} == {"custom", "implicit"}


def test_operands_are_the_same_values_in_the_same_order(pairs):
    twins = {}
    for custom, generic in pairs:
        twins.update(zip(custom.results, generic.results, strict=True))
        for ours, theirs in zip(custom.regions, generic.regions, strict=False):
            for block, twin in zip(ours.blocks, theirs.blocks, strict=True):
                twins.update(zip(block.arguments, twin.arguments, strict=True))
    assert [value.type for value in twins] == [value.type for value in twins.values()]
    for custom, generic in pairs:
        assert [twins[use.value] for use in custom.operands] == [use.value for use in generic.operands], custom.name


def test_branches_pass_the_same_operands(pairs):
    branches = [[[successor.operands for successor in op.successors] for op in pair] for pair in pairs]
    assert [custom for custom, _ in branches if custom] == [
        [range(1, 2), range(2, 3)],
        [range(1, 2), range(2, 2)],
        [range(1)],
    ]
    assert all(custom == generic for custom, generic in branches)


def test_lists_of_integers_are_the_same(pairs):
    compared = set()
    for custom, generic in pairs:
        for name in custom.attributes.keys() & generic.attributes.keys():
            if isinstance(custom.attributes[name], tuple):
                assert custom.attributes[name] == attributes.integers(generic, name), (custom.name, name)
                compared.add(name)
    assert compared >= {"operandSegmentSizes", "static_offsets", "static_low", "staticUpperBound"}


@pytest.mark.parametrize("model", ["llvm-24", "llvm-22"])
def test_decisions_are_the_same(model):
    custom = decisions(CUSTOM, model=model)
    assert sorted(custom, key=str) == sorted(decisions(GENERIC, model=model), key=str)
    assert ("tensor.insert", (None, False, None)) in custom


def test_a_linalg_op_with_a_keyword_setting_before_its_operands():
    text = """func.func @f(%a: tensor<2x3x3x5xf32>, %b: tensor<4x4x5x2xf32>) {
      %r = linalg.winograd_filter_transform fmr(F_2_3) ins(%a : tensor<2x3x3x5xf32>)
          outs(%b : tensor<4x4x5x2xf32>) -> tensor<4x4x5x2xf32>
      return
    }"""
    assert whycopy.analyze(text).operations == [("linalg.winograd_filter_transform", 2, 12, (False, False))]
