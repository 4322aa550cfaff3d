"""Edits that leave a valid program, but not the one that was meant."""

import pytest

from tests.support.editing import Editing, function, read
from whycopy.frontend.editor.spans import Edit, Patch
from whycopy.frontend.verifier.frame import Intent, departures

LOAD, STORE = "%y = memref.load %m[] : memref<i32>", "memref.store %x, %m[] : memref<i32>"
ONE = "%one = arith.constant 1 : i32"
TEXT = function([LOAD, STORE, ONE, "scf.if %c { vector.print %y : i32 }"], arguments="%m: memref<i32>, %x: i32, %c: i1")
NOTHING = Intent({}, {}, (), (), {}, ())


def span(part):
    return TEXT.index(part), TEXT.index(part) + len(part)


def moved(part, before):
    return [Edit(*span(part)), Edit(span(before)[0], span(before)[0], [span(part), " "])]


def causes(edits, meant=lambda _: {}):
    original, patch = Editing(TEXT), Patch(TEXT, edits)
    intent = NOTHING._replace(**meant(original))
    found = departures(original.program.chunks, read(patch.text).chunks, intent, patch.origin)
    return [f"{op.name}: {cause}" for op, cause in found]


def test_blanks_comments_names_and_new_operations_are_no_departure():
    edits = [Edit(*span("%one"), "// why\n%two = arith.constant 2 : i32  %uno")]
    assert causes(edits) == []


OTHER_OPERAND = [Edit(*span("%x, %m"), "%y, %m")]
SWAP = moved(STORE, before=LOAD)
REMOVAL = [Edit(*span(STORE))]


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        (OTHER_OPERAND, "memref.store: its operands are not those that were meant"),
        ([Edit(*span(" 1 "), " 2 ")], "arith.constant: its attributes have changed"),
        ([Edit(*span("1 : i32"), "1 : i8")], "arith.constant: its results or block arguments have changed"),
        (SWAP, "memref.load: it is not where it was meant to be"),
        (moved(STORE, before="vector.print"), "memref.store: it lies in another operation"),
        (REMOVAL, "memref.store: it is gone"),
    ],
)
def test_a_change_that_was_not_meant(edits, cause):
    assert cause in causes(edits)


def store(original):
    return original.program.named("memref.store")[0]


@pytest.mark.parametrize(
    ("edits", "meant"),
    [
        (OTHER_OPERAND, lambda original: {"operands": {store(original).operands[0]: original["%y"]}}),
        (SWAP, lambda original: {"moved": {store(original): original.op("%y")}}),
        (REMOVAL, lambda original: {"erased": {store(original)}}),
    ],
    ids=["operand", "move", "erasure"],
)
def test_a_change_that_was_meant_has_to_be_made(edits, meant):
    assert causes(edits, meant) == []
    assert causes([], meant) != []
