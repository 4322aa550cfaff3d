"""The lint of the rules' layers can fail."""

import pytest

from tests.support.rule_layers import violations
from whycopy.datalog.rules import Clause, Relation, Rules


def rule_set(head, body, file):
    relations = {
        name: Relation(name, [], "", f"{folder}/a.dl", "") for name, folder in (("low", "ops"), ("high", "costs"))
    }
    relations[head].clauses.append(Clause("", [body], [body], "", file))
    return Rules([], relations, [])


@pytest.mark.parametrize(
    ("rule", "readable", "extensible", "complaint"),
    [
        (("high", "low", "costs/b.dl"), {"ops": {"low"}}, {}, ""),
        (("high", "low", "costs/b.dl"), {}, {}, "reads `low`, which is no `.output` of rules/ops"),
        (("low", "high", "ops/b.dl"), {"costs": {"high"}}, {}, "reads `high` of rules/costs, which is a later layer"),
        (("low", "high", "costs/b.dl"), {"ops": {"low"}}, {}, "adds rows to `low`, which is no `.input`"),
        (("low", "high", "costs/b.dl"), {}, {"ops": {"low"}}, ""),
        (("low", "low", "ops/b.dl"), {"ops": {"high"}}, {}, "`high` is not declared in this folder"),
        (("low", "low", "misc/b.dl"), {}, {}, "rules/misc: it has no place"),
    ],
)
def test_a_folder_uses_only_the_exports_of_earlier_folders(rule, readable, extensible, complaint):
    found = violations(rule_set(*rule), readable, extensible)
    assert len(found) == bool(complaint)
    assert complaint in "".join(found)
