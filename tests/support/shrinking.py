"""Makes a program that a fold breaks smaller, by deleting lines and regions and bypassing operations."""

import re

from tests.support.differential import Outcome, judge
from tests.support.execution import mlir_opt_each

_VALUE = r"%[\w$.-]+(?:#\d+)?"


def shrink(program, only, runner):
    """A program with the same kind of fault, from which no single cut below can be made."""
    kind = _kind(judge([program], only, runner)[0])

    def still_broken(candidates):
        valid = [text for text, run in zip(candidates, mlir_opt_each(candidates), strict=True) if not run.fault]
        verdicts = zip(valid, judge(valid, only, runner), strict=True)
        return {text for text, verdict in verdicts if verdict.outcome is Outcome.BROKEN and _kind(verdict) == kind}

    # The usual spelling has one operation to a line, but the fault may lie in the spelling.
    program = next(iter(still_broken([mlir_opt_each([program], "--mlir-print-local-scope")[0].printed])), program)
    while True:
        lines = list(filter(None, program.split("\n")))
        singly = {_made(lines, [cut]): cut for cut in _cuts(lines)}
        broken = still_broken(list(singly))
        good = sorted((singly[text] for text in singly if text in broken), key=lambda cut: -len(cut[0]))
        if not good:
            return program
        together = [_made(lines, good[: count + 1]) for count in range(len(good))]
        program = min(still_broken(together), key=lambda text: (len(text), text))


def _kind(verdict):
    return verdict.reason.partition(":")[0]


def _cuts(lines):
    """The lines of an operation, and a replacement for its result: none, or one of its operands."""
    for start, line in enumerate(lines):
        stop, depth = start + 1, line.count("{") - line.count("}")
        while depth > 0 and stop < len(lines):
            depth, stop = depth + lines[stop].count("{") - lines[stop].count("}"), stop + 1
        yield range(start, stop), None
        if match := re.match(rf"\s*({_VALUE}) = (.*)", line):
            for operand in dict.fromkeys(re.findall(_VALUE, match[2])):
                yield range(start, stop), (match[1], operand)


def _made(lines, cuts):
    lines = list(lines)
    for span, bypass in cuts:
        if bypass and lines[span.start]:
            _rename(lines, span.stop, *bypass)
        lines[span.start : span.stop] = [""] * len(span)
    return "\n".join(filter(None, lines))


def _rename(lines, start, old, new):
    """Up to where the name is defined again."""
    for number in range(start, len(lines)):
        if lines[number].lstrip().startswith(("func.func", f"{old} = ")):
            return
        lines[number] = re.sub(_VALUE, lambda match: new if match[0] == old else match[0], lines[number])
