"""What `analyze` says about folds: where one applies, and which findings it would end."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from whycopy.base.findings import Finding
from whycopy.datalog.engines import Table
from whycopy.facts.places import Places
from whycopy.folds import all_folds
from whycopy.folds.judge import judge, promising
from whycopy.folds.verdicts import available_finding
from whycopy.oneshot.decisions import Decisions


def solve_with_folds(decisions: Decisions, outputs: Sequence[str]) -> dict[str, Table]:
    """`outputs`, and in the same run of the rules all that `with_folds` needs."""
    possible = promising(decisions, all_folds().values())
    wanted = [*outputs, *(("legal", "removes", "common_cause") if possible else ())]
    return judge(decisions.solver, possible, wanted, **decisions.facts) if wanted else {}


def with_folds(found: list[tuple[int, Finding]], tables: dict[str, Table], places: Places) -> list[tuple[int, Finding]]:
    """`found` with each cure named, and a finding for each legal fold. The ids say what each finding is about."""
    cures = {entity: all_folds()[name] for name, _, entity in tables.get("removes", ())}
    cured = [
        (entity, replace(finding, help=f"`whycopy fold --only {fold.name}` {fold.summary}", fold=fold.name))
        if (fold := cures.get(entity))
        else (entity, finding)
        for entity, finding in found
    ]
    causes = {(name, site): cause for name, site, cause in tables.get("common_cause", ())}
    alike = defaultdict(list)
    for name, site in tables.get("legal", ()):
        alike[name, causes.get((name, site), site)].append(site)
    return cured + [
        (first, available_finding(all_folds()[name], first, places, len(others)))
        for (name, _), (first, *others) in alike.items()
    ]
