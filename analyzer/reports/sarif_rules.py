"""What a code host shows about each finding code."""

from whycopy.base.findings import CODES

_USERS = "A rule that was given to `whycopy --rules` reports this."
_EXPLAIN = "`whycopy explain FILE:LINE` shows the finding in full."
_BACKGROUND_AND_HELP = {
    "read-after-write": (
        "One-Shot Bufferize gives the write a new buffer, and copies the old contents into it if the write needs them.",
        "Read the old contents before the write, or give the write a destination that nothing else needs.",
    ),
    "not-writable": (
        "Constants, read-only arguments and tensors of unknown origin are never written, so they are copied first.",
        "Write into a `tensor.empty`, or mark the buffer as writable if its owner allows that.",
    ),
    "parallel-region": (
        "Each thread gets a buffer of its own instead.",
        "Write into a slice of the loop's `shared_outs`, or create the tensor inside the loop.",
    ),
    "yield-not-equivalent": (
        "One-Shot Bufferize rejects such a loop, unless it may allocate on each iteration.",
        "Make the loop's iter_arg the destination of the operation whose result it yields.",
    ),
    "unavoidable-conflict": (
        "The pass cannot resolve the conflict with a copy, and fails.",
        "Remove the later read, or keep the old contents with `bufferization.alloc_tensor() copy(...)`.",
    ),
    "copy-before-write": (
        "Without its analysis, the pass gives every write a new buffer.",
        "Drop the option that the message names, so that the pass copies only where there is a conflict.",
    ),
    "implicit-copy": (
        "Pads, concatenations and insertions copy their operands, as do reshapes of buffers that are not contiguous.",
        "Compute the operand in the slice where it ends up.",
    ),
    "needless-copy": (
        "One-Shot's analysis is conservative here, and whycopy's precise model finds no conflict.",
        "Restate the code so that the compiler sees it too; the message names the rule that it errs by.",
    ),
    "unsafe-in-place": (
        "The compiled program can then compute something else than the tensor program says.",
        "Copy the tensor before the write, with `bufferization.alloc_tensor() copy(...)`.",
    ),
    "unknown-op": (
        "It is taken to read and write all its tensors, which may predict copies that your compiler does not make.",
        "Lower the operation first, or describe it in a file for `--rules`.",
    ),
    "unused-allow": (
        "The finding that it was written for is gone, or the comment names another code.",
        "Remove the comment, or correct its code.",
    ),
    "not-bufferizable": (
        "The pass fails on this input, so none of the predicted decisions is ever carried out.",
        "Lower or remove the operation first, or change the options of the pass as the message says.",
    ),
    "broken-promise": (
        "The compiler relies on the promise, so the compiled program may compute something else.",
        "Remove the attribute or keyword that makes the promise, or make the code keep it.",
    ),
    "misplaced-result": (
        "The function allocates the result, and the caller has to copy it into the argument that it donated.",
        "Compute the result in that argument, after the last read of its old contents.",
    ),
    "undefined-read": (
        "The result depends on whatever the memory held before.",
        "Fill the tensor before it is read.",
    ),
    "data-movement": (
        "Bufferization inserts no copy here, but the operation itself is one.",
        "Let the reader index the source directly, or use a view.",
    ),
    "constant-work": (
        "The same values are computed again on every call.",
        "Compute the tensor ahead of time, and store it as a constant.",
    ),
    "fold-available": (
        "A fold is a rewrite that whycopy has proven not to change what the program computes.",
        "`whycopy fold --diff FILE` shows the change, and `--write` makes it.",
    ),
}


def descriptions(code: str) -> tuple[str, str, str]:
    """The short and the full description, and the help."""
    short = CODES.get(code, _USERS)
    background, help = _BACKGROUND_AND_HELP.get(code, ("", ""))
    return short, f"{short} {background}".strip(), f"{help} {_EXPLAIN}".strip()
