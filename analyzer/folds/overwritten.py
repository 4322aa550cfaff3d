"""Says which arguments of public functions are written in place only after folding."""

from collections.abc import Iterator

from whycopy.base.findings import Finding
from whycopy.facts.places import Places
from whycopy.folds.drafts import Draft
from whycopy.frontend import attributes
from whycopy.frontend.facts.calls import donated_argument
from whycopy.frontend.ir import Value


def _arguments(draft: Draft) -> list[Value]:
    functions = sorted(draft.program.named("func.func"), key=lambda op: op.id)
    public = (op for op in functions if attributes.symbol(op, "sym_visibility") != "private")
    entries = (block for op in public for region in op.regions for block in region.blocks[:1])
    return [argument for block in entries for argument in block.arguments if argument.type.kind == "tensor"]


def _is_written(draft: Draft, argument: Value) -> bool:
    return any(draft.decisions.replay.writes_sharing(argument.id))


def newly_overwritten(before: Draft, after: Draft) -> Iterator[Finding]:
    places = Places(before.program)
    donated = {(function, index) for function, index, _ in donated_argument(before.program)}
    for old, new in zip(_arguments(before), _arguments(after), strict=True):
        function = old.block.region.op
        is_kept = function is not None and (function.id, old.index) not in donated
        if function and is_kept and _is_written(after, new) and not _is_written(before, old):
            name = attributes.symbol(function, "sym_name")
            message = f"`@{name}` now writes into its argument `{old.name}`, so a caller that still needs it must copy"
            labels = (places.label("source", old, "overwritten in place after folding"),)
            remedy = "mark the argument `bufferization.writable = false` to keep it"
            yield places.finding("argument-overwritten", "note", function, message, labels=labels, help=remedy)
