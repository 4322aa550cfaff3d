"""Users' descriptions of their own operations, in the vocabulary of rules/ops/taught.dl."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from whycopy.base.options import Options
from whycopy.datalog.library import load_rules
from whycopy.datalog.rules import Clause, RuleError, Rules

VERSION = 1
_FILE = "ops/taught.dl"


def rule_set(options: Options) -> Rules:
    """The built-in rules and the user's, loaded once for these options. Raises RuleError."""
    kept = vars(options)
    if "rule_set" not in kept:
        kept["rule_set"] = rules_with([Path(file) for file in options.rules])
    rules: Rules = kept["rule_set"]
    return rules


def rules_with(files: Sequence[Path]) -> Rules:
    """The built-in rules and those of `files`. Raises RuleError."""
    if not files:
        return _untaught_rules()
    rules = load_rules(files)
    for clause in rules.relations["vocabulary"].clauses:
        if not re.fullmatch(rf"vocabulary\s*\(\s*{VERSION}\s*\)\s*\.", clause.statement):
            cause = f"this whycopy reads only `vocabulary({VERSION}).`; a later version needs a later whycopy"
            raise RuleError(f"{_place(clause)}: {cause}")
    return rules


@cache
def _untaught_rules() -> Rules:
    """Nothing can be taught, so neither engine has to see those rules or their facts."""
    return load_rules().without([_FILE])


def _place(clause: Clause) -> str:
    before = Path(clause.file).read_text(encoding="utf-8", errors="replace").partition(clause.statement)[0].split("\n")
    return f"{clause.file}:{len(before)}:{len(before[-1]) + 1}"
