"""The edits of `loop-destination`; rules/folds/loop_destination.dl says when they are legal."""

from collections.abc import Iterator, Sequence

from whycopy.datalog.engines import Table
from whycopy.folds import positions, printing
from whycopy.folds.base import Fold
from whycopy.folds.edits import Edit, Rewrite, move_below
from whycopy.frontend.ir import Operation
from whycopy.frontend.program import Program


def _may_apply(program: Program) -> bool:
    ends = (end for loop in program.named(positions.LOOP) for end in positions.yields(loop))
    writers = (use.value.producer for end in ends for use in end.operands if use.value.type.kind == "tensor")
    return any(op and op.name.startswith(("vector.transfer_write", "linalg.")) for op in writers)


def _avoid_clashes(program: Program, writer: Operation, anchor: Operation) -> Iterator[Edit]:
    """Rename the values inside `writer` whose names the operations that it moves past define."""
    blocks = [block for region in writer.regions for block in region.blocks]
    passed = (op for op in writer.block.operations if writer.id < op.id <= anchor.id) if blocks else ()
    taken = {result.name.partition("#")[0] for op in passed for result in op.results}
    while blocks:
        block = blocks.pop()
        blocks += (inner for op in block.operations for region in op.regions for inner in region.blocks)
        groups = [group for op in block.operations for group in printing.result_groups(op)]
        for group in (*([argument] for argument in block.arguments), *groups):
            if (old := group[0].name.partition("#")[0]) in taken:
                new = printing.fresh_names(program, writer).fresh(old)
                yield Edit(group[0].start, group[0].end, new)
                for value, name in zip(group, printing.group_members(new, len(group)), strict=True):
                    yield from printing.rename(value.uses, name)


def _rewrite(program: Program, sites: Sequence[int], tables: dict[str, Table]) -> Iterator[Rewrite]:
    destinations = {argument: destination for argument, _, _, destination in tables["scratch_write"]}
    anchors: dict[int, int] = dict(tables["sinks_below"])
    for site in sites:
        destination = program.use(destinations[site])
        writer, redirect = destination.op, Edit(destination.start, destination.end, program.value(site).name)
        if site in anchors:
            anchor, text = program.operation(anchors[site]), program.chunk_of(site).source.text
            changes = [redirect, *_avoid_clashes(program, writer, anchor)]
            yield Rewrite(site, move_below(text, writer, anchor, changes), [(anchor.start, anchor.name_end)])
        else:
            yield Rewrite(site, [redirect], [(writer.start, writer.name_end)])


FOLD = Fold(
    name="loop-destination",
    summary="writes into the iter_arg instead of a scratch tensor, so that the loop keeps one buffer",
    may_apply=_may_apply,
    relations=["scratch_write", "sinks_below"],
    rewrite=_rewrite,
    wording={
        "overwrites-all": "every element is overwritten, so the old contents do not matter",
        "same-static-shape": "has the same static shape as the scratch tensor",
        "sinks-below": "the last reader of the old contents; the write moves below it",
        "reads-come-first": "no read of the old contents comes after this",
        "dynamic-size": "its size is dynamic, so the scratch tensor may have another",
        "masked": "masked-off elements keep what the destination held",
        "keeps-old-elements": "the result may depend on what this destination held",
        "inside-unknown-op": "the loop is inside this operation, whose effects are unknown",
        "old-value-yielded": "the old contents are still needed here, at the end of the iteration",
        "old-value-escapes": "the old contents go where their readers cannot be followed",
        "writer-reads-old-value": "the write itself reads the old contents, and not element by element",
        "yielded-twice": "the same value is yielded again, and cannot be the buffer of two iter_args",
        "result-needed-first": "the new value is needed here, before the last read of the old one",
        "crosses-unknown-op": "the write would have to move past this operation, whose effects are unknown",
        "writer-has-effects": "the write would have to move, but it has side effects",
    },
)
