"""Short programs for the folds that remove copies. `T4` stands for `tensor<4xi32>`, and `TN` for `tensor<?xi32>`."""

import re
from textwrap import dedent, indent

import whycopy
from tests.support.folding import before_and_after, folded

ARGUMENTS = "%big: T8, %t: T4, %u: T4, %x: i32, %i: index, %n: index, %c: i1"


def spelled(text):
    return re.sub(r"\bT([\dNx]+)\b", lambda short: f"tensor<{short[1].replace('N', '?')}xi32>", text)


def function(body, arguments=ARGUMENTS, name="f"):
    """Its result types are those of the last line. The body starts on line 2."""
    lines = dedent(body).strip("\n")
    results = lines.rpartition("\n")[2].partition(" : ")[2]
    return spelled(f"func.func @{name}({arguments}) -> ({results}) {{\n{indent(lines, '  ')}\n}}\n")


def fill(name, destination, type="T4"):
    return f"{name} = linalg.fill ins(%x : i32) outs({destination} : {type}) -> {type}"


def assert_changes(fold, diff, arguments=ARGUMENTS):
    """The fold makes exactly these changes to the body of a function, with either kind of line end."""
    before, after = (function(body, arguments) for body in before_and_after(diff))
    assert before != after
    assert folded(fold, before) == after
    assert whycopy.fold(before.replace("\n", "\r\n"), only=[fold]).text == after.replace("\n", "\r\n")


def refusals(fold, text, **options):
    """The reasons for which the fold leaves `text` alone."""
    result = whycopy.fold(text, whycopy.Options(**options), only=[fold])
    assert not result.changed
    return {why for finding in result.refused for why in finding.message.rpartition(": ")[2].split(", ")}


def costs_after(fold, text):
    """The allocations and copies that are left."""
    functions = whycopy.analyze(folded(fold, text)).functions
    return sum(each.allocations for each in functions), sum(each.copies for each in functions)
