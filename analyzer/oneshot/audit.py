"""An LLVM model's decisions, held against the hazards of `precise`: the needless copies and the missing ones."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from whycopy.base.options import Model
from whycopy.base.timings import phase
from whycopy.datalog.engines import Table
from whycopy.datalog.tables import Tables
from whycopy.facts.places import holder
from whycopy.facts.subsets import accessed_extents
from whycopy.frontend.ir import Operation, Region, Use
from whycopy.frontend.program import Program
from whycopy.oneshot import overlaps, replay
from whycopy.oneshot.decisions import Decisions
from whycopy.oneshot.replay import AliasClasses, Conflict, Replay

TRIGGER = "models_may_differ"
"""What `audit` needs from the run of the rules that made the decisions."""

# Enough witnesses to find a real one among those that only share a class, and few enough to stay linear.
_MOST_WITNESSES = 8


class _Imposed(Replay):
    """The classes that the given decisions make, whatever conflicts they hold."""

    def __init__(self, program: Program, tables: Tables, out_of_place: dict[int, Conflict]) -> None:
        AliasClasses.__init__(self, program, tables)
        self.out_of_place, self.unavoidable = out_of_place, []
        for use in program.tensor_uses:
            if use.id not in out_of_place:
                self.put_in_place(use, regardless=True)


@dataclass
class Audit:
    precise: Decisions
    """The LLVM model's decisions, with the relations of `precise`."""
    unsafe: list[Conflict] = field(default_factory=list)
    """The conflicts that in-place writes are left with."""
    assumed: set[int] = field(default_factory=set)
    """The operands of which it is only assumed that they are read or written."""
    foreign: set[int] = field(default_factory=set)
    unsettled: set[int] = field(default_factory=set)
    """The writes that may yet leave alone what each read takes."""
    needless: list[int] = field(default_factory=list)
    """The out-of-place operands that could all be in place."""


def miscompiles(decisions: Decisions) -> set[int]:
    """The writes that are `unsafe-in-place`, certainly or perhaps."""
    if decisions.miscompiles is None:
        audit(decisions)
    return decisions.miscompiles or set()


def certain_miscompiles(decisions: Decisions) -> Table:
    """The rows of `certain_miscompile`, which are among the facts of `decisions` from their first audit on."""
    return decisions.facts["certain_miscompile"] if miscompiles(decisions) else []


def audit(decisions: Decisions, also: Sequence[str] = ()) -> Audit | None:
    """None if the models cannot differ on this program. The relations `also` are kept in `precise`."""
    found = _audit(decisions, also)
    certain = {each.write for each in found.unsafe if _is_certain(found, each)} if found else set()
    decisions.miscompiles = {each.write for each in found.unsafe} if found else set()
    decisions.facts["certain_miscompile"] = [(write,) for write in sorted(certain)]
    return found


def _is_certain(found: Audit, conflict: Conflict) -> bool:
    """Neither the write, nor all the reads, nor the loop between them are merely assumed."""
    program, hazard = found.precise.program, conflict.hazard
    if conflict.write in found.assumed or hazard is None:
        return conflict.write not in found.assumed
    if conflict.write in found.unsettled:
        return False
    loop = holder(program.entity(hazard.site)) if hazard.cause == "next-iteration" else None
    others = [use.id for use in program.value(conflict.other_side).uses if use.id != conflict.write]
    reads = [use for use in others if use > conflict.write] or others
    return not (loop and loop.id in found.foreign) and not (reads and found.assumed.issuperset(reads))


def _audit(decisions: Decisions, also: Sequence[str]) -> Audit | None:
    program, refused = decisions.program, decisions.replay.out_of_place
    if decisions.solver.options.model == Model.PRECISE or not (is_doubtful := _doubts(decisions)):
        return None
    given = decisions.facts | {"model": [(str(Model.PRECISE),)]}
    wanted = list(dict.fromkeys([*replay.RELATIONS, *overlaps.RELATIONS, *also]))

    def impose() -> tuple[Decisions, list[Conflict]]:
        tables = decisions.solver.solve(wanted, **given)
        with phase("replay"):
            classes = _Imposed(program, tables, refused)
            return Decisions(decisions.solver, classes, tables), list(_violations(program, classes, tables))

    precise, suspects = impose()
    contested = [conflict.write for conflict in (*suspects, *refused.values())]
    apart = overlaps.apart_pairs(program, precise.tables, precise.replay.hazards, contested)
    if apart.pairs:
        given["proven_exempt"] = apart.pairs
        precise, suspects = impose()
    result = Audit(precise, unsettled=apart.unsettled)

    rejected = {conflict.write for conflict in decisions.replay.unavoidable}
    if suspects := [
        conflict for conflict in suspects if conflict.write not in rejected and is_doubtful(conflict.write)
    ]:
        rows = set(map(_suspicion, suspects))
        tables = decisions.solver.solve(
            ["confirmed_miscompile", "assumed_access", "foreign"], suspected_miscompile=rows, **given
        )
        confirmed = set(tables.confirmed_miscompile)
        result.unsafe = [conflict for conflict in suspects if _suspicion(conflict) in confirmed]
        result.assumed = {row.use for row in tables.assumed_access}
        result.foreign = {row.op for row in tables.foreign}
    with phase("replay"):
        classes = precise.replay
        result.needless = [
            use.id
            for use in (program.use(id) for id, conflict in refused.items() if conflict.code != replay.UNANALYZED)
            if is_doubtful(use.id) and not (classes.may_hide_conflict(use) or classes.put_in_place(use))
        ]
    return result


def _suspicion(conflict: Conflict) -> tuple[int, int, int]:
    """A row of `suspected_miscompile`."""
    return conflict.write, conflict.other_side, conflict.hazard.definition if conflict.hazard else conflict.other_side


def _doubts(decisions: Decisions) -> Callable[[int], bool] | None:
    """Whether the models may differ in the function around an id; None if they cannot anywhere.

    Only those functions are reported on, so that the findings of one never depend on what else is in the run.
    """
    program = decisions.program
    parts: list[Operation | Region] = [*program.named("func.func"), *(chunk.body for chunk in program.chunks)]
    bounds = sorted(bound for part in parts for bound in (part.id, part.last + 1))
    doubtful = {bisect_right(bounds, row.place) for row in decisions.tables.models_may_differ}
    # Arithmetic can matter where something conflicts, and some operand is accessed only in part.
    if conflicting := {bisect_right(bounds, use) for use in decisions.replay.out_of_place} - doubtful:
        doubtful |= conflicting & {bisect_right(bounds, use.id) for use in program.tensor_uses if accessed_extents(use)}
    return (lambda id: bisect_right(bounds, id) in doubtful) if doubtful else None


def _violations(program: Program, classes: Replay, tables: Tables) -> Iterator[Conflict]:
    def conflict(code: str, write: int, other: int, value: int) -> Conflict:
        return Conflict(write, code, write, value, other, value)

    for owner, hazards in classes.hazards.items():
        if owner in classes.out_of_place:
            continue
        entity = program.entity(owner)
        value = entity.value.id if isinstance(entity, Use) else owner
        for hazard in hazards:
            for write in islice(classes.writes_sharing(value, hazard.first, hazard.last), _MOST_WITNESSES):
                yield Conflict(write, "read-after-write", write, value, hazard.group, value, hazard)
    unknown = {row.use for row in tables.unknown_use}
    for value in (row.value for row in tables.read_only):
        # That an unknown operation may write what it yields, or what it is given, says nothing new.
        known = (write for write in islice(classes.writes_sharing(value), _MOST_WITNESSES) if write not in unknown)
        yield from (conflict("not-writable", write, value, value) for write in known)
    for row in tables.parallel_write:
        if row.write not in classes.out_of_place and (read := classes.read_sharing(program.use(row.write).value.id)):
            yield conflict("parallel-region", row.write, read, row.origin)
