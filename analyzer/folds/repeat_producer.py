"""The edits of `repeat-producer`; rules/folds/repeat_producer.dl says when they are legal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from whycopy.datalog.engines import Table
from whycopy.folds.base import Fold
from whycopy.folds.building import empty_like
from whycopy.folds.edits import Edit, Rewrite
from whycopy.folds.leftovers import Redirection
from whycopy.folds.moving import repeated
from whycopy.folds.printing import insert_above
from whycopy.frontend.ir import Operation, Use
from whycopy.frontend.program import Program
from whycopy.oneshot.decisions import Decisions

_BLANKS = ("tensor.empty", "bufferization.alloc_tensor")
_PRODUCERS = ("linalg.", "scf.for", "tensor.splat", "tensor.generate", "tensor.insert", "vector.transfer_write")


def _may_apply(program: Program) -> bool:
    return bool(program.tensor_uses) and any(name.startswith(_PRODUCERS) for name in program.operation_names)


def _may_pay(decisions: Decisions) -> bool:
    producers = (decisions.program.use(use).value.producer for use in decisions.replay.out_of_place)
    return any(op and op.name not in (*_BLANKS, "arith.constant") for op in producers)


def _reshapes(producer: Operation, use: Use) -> list[Operation]:
    """The operations between `producer` and `use`, in their order."""
    path = []
    while (op := use.value.producer) and op is not producer:
        path.append(op)
        use = op.operands[0]
    return path[::-1]


def _repeat(
    program: Program, producer: Operation, destination: Use | None, blank: Operation | None, use: Use
) -> list[Edit]:
    lines, operands = [], {}
    if destination:
        line, operands[destination] = (
            repeated(program, blank, use.op, {}) if blank else empty_like(program, destination.value, use.op)
        )
        lines.append(line)
    line, name = repeated(program, producer, use.op, operands)
    lines.append(line)
    for reshape in _reshapes(producer, use):
        line, name = repeated(program, reshape, use.op, {reshape.operands[0]: name})
        lines.append(line)
    return [insert_above(program.chunk_of(use.id).source.text, use.op, lines), Edit(use.start, use.end, name)]


def _by_site(program: Program, rows: Table) -> dict[int, list[Use]]:
    uses = defaultdict(list)
    for site, use in rows:
        uses[site].append(program.use(use))
    return uses


def _rewrite(program: Program, sites: Sequence[int], tables: dict[str, Table]) -> Iterator[Rewrite]:
    destinations = {site: (program.use(use), is_blank) for site, use, is_blank in tables["product_destination"]}
    writers, copiers = (_by_site(program, tables[name]) for name in ("repeated_for", "copying_accumulator"))
    # Handing the original to its first writer can cost others the buffer that they share with it. If so, it stays.
    plans = [(site, writers[site]) for site in sites]
    plans += [(site, copiers[site]) for site in sites if copiers[site] != writers[site]]
    for site, uses in plans:
        producer = program.operation(site)
        destination, is_blank = destinations.get(site, (None, False))
        blank = destination.value.producer if destination and is_blank else None
        originals = {producer, *filter(None, [blank]), *(op for use in uses for op in _reshapes(producer, use))}
        yield Redirection(
            site,
            [edit for use in uses for edit in _repeat(program, producer, destination, blank, use)],
            relies_on=[(op.start, op.end) for op in originals],
            redirected=uses,
            discardable=list(originals if blank or not destination else originals - {producer}),
        )


FOLD = Fold(
    name="repeat-producer",
    summary="makes the tensor anew for each of its writers, so that none has to copy it",
    may_apply=_may_apply,
    may_pay=_may_pay,
    relations=["product_destination", "repeated_for", "copying_accumulator"],
    rewrite=_rewrite,
    wording={
        "cheap": "has no effects, and costs no more to run again than its result does to copy",
        "repeated-for": "gets a tensor of its own",
        "not-cheap": "this does more work than a copy, and would be done again",
        "reads-as-much-as-a-copy": "a repeat would read all of this, and be a copy by another name",
        "input-may-change": "a repeat would read this later, when its buffer may have been reused",
        "keeps-old-elements": "the result may depend on what this destination held",
        "no-empty-like-it": "its sizes are dynamic or it has an encoding, so no `tensor.empty` is known to match it",
        "producer-has-effects": "its side effects would happen again",
        "not-shared": "its only writer follows it already, and is copied for another reason",
        "inside-unknown-op": "the producer is inside this operation, whose effects are unknown",
        "crosses-unknown-op": "a repeat would come after this operation, whose effects are unknown",
    },
)
