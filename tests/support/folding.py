"""Short ways to state what a fold does to a text."""

from textwrap import dedent

import whycopy
from tests.support.execution import MLIR_OPT, mlir_opt


def folded(fold, text):
    """The result of `fold`, which a second run leaves alone and LLVM, where it is installed, accepts."""
    result = whycopy.fold(text, only=[fold]).text
    assert whycopy.fold(result, only=[fold]).text == result
    if MLIR_OPT:
        mlir_opt(result, "--allow-unregistered-dialect", "--split-input-file")
    return result


def before_and_after(diff):
    """The two texts of a listing whose lines start with `-`, `+` or a blank."""
    lines = dedent(diff).strip("\n").split("\n")
    return tuple("".join(line[1:] + "\n" for line in lines if not line.startswith(other)) for other in "+-")


def assert_folds(fold, diff):
    """The fold makes exactly the changes of `diff`, with either kind of line end."""
    before, after = before_and_after(diff)
    assert before != after
    assert folded(fold, before) == after
    assert whycopy.fold(before.replace("\n", "\r\n"), only=[fold]).text == after.replace("\n", "\r\n")


def in_generic_form(text):
    return mlir_opt(text, "--allow-unregistered-dialect", "--mlir-print-op-generic")


def assert_same_in_generic_form(fold, programs):
    """Folding commutes with printing in generic form, and generic text stays generic."""
    flags, text = ("--split-input-file", "--mlir-print-op-generic"), "\n// -----\n".join(programs)
    result = folded(fold, mlir_opt(text, *flags))
    assert " scf." not in result
    assert mlir_opt(result, *flags) == mlir_opt(folded(fold, text), *flags)


def allocations(programs):
    """How many buffers One-Shot allocates in each program."""
    flag = "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
    chunks = mlir_opt("\n// -----\n".join(programs), "--split-input-file", flag).split("// -----")
    return [chunk.count("memref.alloc(") for chunk in chunks]


def verdicts(solve, fold, mlir):
    """The legal sites of `fold`, and its refusals as `(site, reason)`."""
    legal, refused = solve(mlir, "legal", "refused")
    return (
        {site for name, site in legal if name == fold},
        {(site, why) for name, site, why, _ in refused if name == fold},
    )
