"""The findings that users' own rules add."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import cast

from whycopy.base.findings import Finding, Severity
from whycopy.datalog.engines import EngineError
from whycopy.datalog.symbols import to_text
from whycopy.datalog.tables import Tables
from whycopy.facts.places import Places, holder

RELATIONS = ["user_finding"]


def user_findings(tables: Tables, places: Places) -> Iterator[tuple[int, Finding]]:
    """Each with the id of its subject. Rows that say the same of one operation are one finding with several labels."""
    program, subjects = places.program, defaultdict(list)
    for row in tables.user_finding:
        if not 0 < row.subject < program.size:
            raise EngineError(f"the subject of a `{row.code}` finding is {row.subject}, which is the id of nothing")
        subject = program.entity(row.subject)
        # What lies at the top of a file is in no operation, so its first one stands for it.
        op = holder(subject) or next((op for op in program.operations if op.id > subject.id), None)
        if op:
            subjects[op, row.code, row.severity, row.message].append(subject)
    for (op, code, severity, message), found in subjects.items():
        labels = tuple(places.label("evidence", subject, "") for subject in found)
        yield found[0].id, places.finding(code, cast(Severity, severity), op, to_text(message), labels=labels)
