"""The differential test tells undefined inputs from defined ones, and notices each way in which a fold can go wrong."""

from types import SimpleNamespace

import pytest

import whycopy
from tests.generators import programs_near
from tests.generators.disturbances import DISTURBANCES, disturb
from tests.support.differential import Outcome, Runner, judge
from tests.support.execution import Run, examples, mlir_opt_each, needs_llvm, runs
from tests.support.shrinking import shrink

pytestmark = needs_llvm

ALLOC, STORE = "%m = memref.alloc() : memref<1xi32>", "memref.store %seven, %m[%c0] : memref<1xi32>"
FREE = "memref.dealloc %m : memref<1xi32>"
SHOW = "%x = memref.load %m[%c0] : memref<1xi32>\nvector.print %x : i32"
WRITE_THROUGH_TENSOR = """%t = bufferization.to_tensor %m restrict writable : memref<1xi32> to tensor<1xi32>
%w = tensor.insert %nine into %t[%c0] : tensor<1xi32>"""


def main(*lines):
    constants = ["%c0 = arith.constant 0 : index", "%seven = arith.constant 7 : i32", "%nine = arith.constant 9 : i32"]
    return "\n".join(["func.func @main() {", *constants, *lines, "return", "}"])


def pretend_to_fold(monkeypatch, old, new):
    monkeypatch.setattr(whycopy, "fold", lambda text, only: SimpleNamespace(text=text.replace(old, new), applied=[]))


def test_each_misuse_of_the_heap_shows_and_spoils_no_other_program():
    programs = {
        main(ALLOC, SHOW): Run(fault="prints poison"),
        main(ALLOC, STORE, FREE, SHOW): Run(fault="crashes"),
        main(ALLOC, STORE, SHOW, FREE): Run("7"),
        main(ALLOC, FREE, STORE): Run(fault="crashes"),
        main(SHOW): Run(fault="is rejected: use of undeclared SSA value name"),
        main(ALLOC, FREE, FREE): Run(fault="crashes"),
        main(ALLOC.replace("alloc", "alloca"), FREE): Run(fault="crashes"),
        main(ALLOC.replace("alloc", "alloca"), SHOW): Run(fault="prints poison"),
        main(ALLOC, STORE, SHOW): Run("7"),
    }
    assert runs(list(programs)) == list(programs.values())


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("%nine into", "%seven into", "the result prints something else: as usual; line 1 was 9 and is 7"),
        ("store %seven", "store %nine", "the result prints something else: with copy-before-write; line 1 was 7"),
        (STORE, "", "the result prints poison: with copy-before-write"),
        (STORE, FREE, "the result crashes: as usual"),
        (ALLOC, "", "the result is rejected: as usual; use of undeclared SSA value name"),
        ("return", "return ", "a second fold is not idle"),
    ],
)
def test_a_wrong_fold_is_noticed_and_an_undefined_input_is_not_held_against_it(monkeypatch, old, new, reason):
    pretend_to_fold(monkeypatch, old, new)
    defined, undefined = judge([main(ALLOC, STORE, WRITE_THROUGH_TENSOR, SHOW), main(ALLOC, SHOW)])
    assert (defined.outcome, undefined.outcome) == (Outcome.BROKEN, Outcome.UNDEFINED)
    assert defined.reason.startswith(reason)


@pytest.mark.parametrize(("written", "outcome"), [(("%t", "%own"), Outcome.REPAIRED), (("%own", "%t"), Outcome.BROKEN)])
def test_a_fault_of_the_compiler_excuses_only_an_input_that_it_hits(monkeypatch, written, outcome):
    pretend_to_fold(monkeypatch, *(f"into {name}[" for name in written))
    repeated = f"""%t = tensor.splat %seven : tensor<1xi32>
      affine.for %i = 0 to 2 {{
        %own = tensor.splat %seven : tensor<1xi32>
        %old = tensor.extract %t[%c0] : tensor<1xi32>
        vector.print %old : i32
        %w = tensor.insert %nine into {written[0]}[%c0] : tensor<1xi32>
      }}"""
    assert judge([main(repeated)])[0].outcome is outcome


@pytest.mark.slow
def test_shrinking_keeps_only_what_the_fault_needs(monkeypatch):
    pretend_to_fold(monkeypatch, "constant 7 :", "constant 8 :")
    smaller = shrink(main(ALLOC, STORE, "vector.print %seven : i32", FREE), [], Runner())
    assert [line.split()[0] for line in smaller.splitlines()[1:-2]] == [
        "func.func",
        "%c7_i32",
        "vector.print",
        "return",
    ]


def test_every_disturbance_gives_valid_programs_and_the_same_ones_again():
    programs = [examples(programs_near(fold), 1)[0] for fold in ("loop-destination", "reuse-destination")]
    variants = disturb(programs, 40)
    assert variants == disturb(programs, 40)
    checked = mlir_opt_each([variant.text for variant in variants])
    valid = [variant for variant, run in zip(variants, checked, strict=True) if not run.fault]
    assert len(valid) >= 0.95 * len(variants)
    assert {name for variant in valid for name in variant.disturbances} == set(DISTURBANCES)
