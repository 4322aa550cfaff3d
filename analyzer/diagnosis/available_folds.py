"""What `analyze` says about folds: where one applies, and which findings it would end."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from whycopy.base.findings import Finding
from whycopy.datalog.tables import Tables
from whycopy.facts.places import Places
from whycopy.folds import all_folds
from whycopy.folds.judge import judge, promising
from whycopy.folds.verdicts import available_finding
from whycopy.oneshot.decisions import Decisions

FOLD_RELATIONS = ["legal", "removes", "common_cause"]


def solve_with_folds(decisions: Decisions, outputs: Sequence[str]) -> Tables:
    """`outputs`, and in the same run of the rules all that `with_folds` needs."""
    possible = promising(decisions, (fold for fold in all_folds().values() if fold.is_announced))
    wanted = [*outputs, *(FOLD_RELATIONS if possible else ())]
    return judge(decisions.solver, possible, wanted, **decisions.facts)


def with_folds(found: list[tuple[int, Finding]], tables: Tables, places: Places) -> list[tuple[int, Finding]]:
    """`found` with each cure named, and a finding for each legal fold. The ids say what each finding is about."""
    cures = {row.use: all_folds()[row.fold] for row in tables.removes}
    cured = [
        (entity, replace(finding, help=f"`whycopy fold --only {fold.name}` {fold.summary}", fold=fold.name))
        if (fold := cures.get(entity))
        else (entity, finding)
        for entity, finding in found
    ]
    causes = {(row.fold, row.site): row.cause for row in tables.common_cause}
    alike = defaultdict(list)
    mended = {row.site for row in tables.legal if not all_folds()[row.fold].is_last_resort}
    for row in (row for row in tables.legal if row.site not in mended or not all_folds()[row.fold].is_last_resort):
        alike[row.fold, causes.get((row.fold, row.site), row.site)].append(row.site)
    return cured + [
        (first, available_finding(all_folds()[name], first, places, len(others)))
        for (name, _), (first, *others) in alike.items()
    ]
