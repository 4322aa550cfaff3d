import pytest

import whycopy
from tests.support.execution import needs_llvm
from tests.support.folding import assert_same_in_generic_form, folded
from tests.support.stateful import binary, function, outcome

FOLD, FIVES = "fill-constant", "%k = arith.constant dense<5> : $M\n"
CLAMP = (
    "%j = arith.index_cast %i : i32 to index\n%low = arith.maxsi %j, %c0 : index\n%at = arith.minsi %low, %c3 : index"
)
ROW = "%row = tensor.extract_slice %s[{}, 0] [1, 4] [1, 1] : $M to $T\n"


def scan(trips, body="", row="%t"):
    return function(
        f"""{FIVES}%zero = arith.constant 0 : i32\n%one = arith.constant 1 : i32\n%end = arith.constant {trips} : i32
        %r = scf.for %i = %zero to %end step %one iter_args(%s = %k) -> ($M) : i32 {{
          {CLAMP}
          {body}%next = tensor.insert_slice {row} into %s[%at, 0] [1, 4] [1, 1] : $T into $M
          scf.yield %next : $M
        }}""",
        "%t, %u, %r",
    )


VIEW = "%v = tensor.extract_slice %k[1, 0] [1, 4] [1, 1] : $M to $T\n%r = tensor.insert %x into %v[%n] : $T"
ARM = """%w = scf.if %c -> $M {\n scf.yield %k : $M\n} else {\n scf.yield %m : $M\n}
%r = tensor.insert %x into %w[%n, %n] : $M"""
INSERTED = "%k = arith.constant dense<5> : $T\n%r = tensor.insert_slice %k into %m[%n, 0] [1, 4] [1, 1] : $T into $M"
# Each with the fills that it needs.
FILLED = {
    "insertion": (function(FIVES + "%r = tensor.insert %x into %k[%n, %n] : $M", "%t, %u, %r"), 1),
    "view": (function(FIVES + VIEW, "%r, %u, %m"), 1),
    "arm": (function(FIVES + ARM, "%t, %u, %r"), 1),
    "inserted": (function(INSERTED, "%t, %u, %r"), 1),
    "all overwritten": (scan(4), 0),
    "overwritten in its slice": (scan(4, ROW.format("%at") + binary("%w", "add", "%t", "%u", "%row"), "%w"), 0),
    "a row is left": (scan(3), 1),
    "no trip": (scan(0), 1),
    "old row is read": (scan(4, ROW.format("%at") + binary("%w", "add", "%row", "%u", "%row"), "%w"), 1),
    "element is read": (scan(4, "%e = tensor.extract %s[%c3, %c3] : $M\nvector.print %e : i32\n"), 1),
}


@needs_llvm
@pytest.mark.parametrize(("program", "fills"), FILLED.values(), ids=FILLED)
def test_the_constant_is_no_longer_copied(program, fills):
    found = outcome(program, [each for each, _ in FILLED.values()], [FOLD])
    assert (found.is_same, found.text.count("linalg.fill"), "dense<5>" in found.text) == (True, fills, False)


def written(data, element):
    return f"""func.func @f(%x: {element}, %i: index) -> tensor<2x{element}> {{
      %k = arith.constant dense<{data}> : tensor<2x{element}>
      %r = tensor.insert %x into %k[%i] : tensor<2x{element}>
      return %r : tensor<2x{element}>
    }}\n"""


SPELLINGS = [
    ("-0.0", "f32", "-0.0 : f32"),
    ("0x7FC00001", "f32", "0x7FC00001 : f32"),
    ("[1.5e3, 1.5e3]", "bf16", "1.5e3 : bf16"),
    ('"0x0000803F0000803F"', "f32", "0x3F800000 : f32"),
    ('"0xFEFF"', "i16", "-2 : i16"),
    ("true", "i1", "true"),
    ("3", "index", "3 : index"),
]


def test_the_fill_has_the_bits_of_the_constant():
    texts = folded(FOLD, "// -----\n".join(written(*each[:2]) for each in SPELLINGS)).split("// -----")
    assert [text.partition("arith.constant ")[2].partition("\n")[0] for text in texts] == [
        each[2] for each in SPELLINGS
    ]


def test_what_is_no_splat_of_a_plain_scalar_stays():
    others = [("[0.0, -0.0]", "f32"), ('"0x0100000002000000"', "i32"), ('"0x01"', "i1"), ("1", "ui8")]
    others += [("(1.0, 1.0)", "complex<f32>"), ('"0x01010102"', "i16")]
    assert not whycopy.fold("// -----\n".join(written(*each) for each in others), only=[FOLD]).changed


@needs_llvm
def test_generic_form_folds_alike():
    assert_same_in_generic_form(FOLD, [written("true", "i1"), written("-1.5", "f16"), scan(4)])
