from tests.support.execution import needs_llvm
from tests.support.stateful import binary, function, outcome, refusals

FOLD = "tile-scratch"


def tiled(target="%s", init="%m"):
    return function(
        f"""%big = tensor.empty() : $M
        %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%s = {init}) -> ($M) {{
          %part = tensor.extract_slice %big[%i, 0] [1, 4] [1, 1] : $M to $T
          {binary("%w", "add", "%t", "%u", "%part")}
          %next = tensor.insert_slice %w into {target}[%i, 0] [1, 4] [1, 1] : $T into $M
          scf.yield %next : $M
        }}""",
        "%t, %u, %r",
    )


@needs_llvm
def test_the_large_buffer_goes():
    found = outcome(tiled(), [tiled()], [FOLD])
    assert found.is_same
    assert "%big" not in found.text
    assert "tensor.empty() : tensor<4xi32>" in found.text


def test_a_tensor_that_tiles_are_inserted_into_stays():
    assert refusals(FOLD, tiled("%big")) == {"whole-is-needed"}
