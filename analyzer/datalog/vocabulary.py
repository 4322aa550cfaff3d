"""The rules for a run: the built-in ones, and users' descriptions of their own operations and their checks."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from whycopy.base.options import Options
from whycopy.datalog.library import load_rules
from whycopy.datalog.rules import Rules

# Letters that only one of two names has. `dsp.fitler` is a slip for `dsp.filter`, but `dsp.min` is none for `dsp.max`.
_MOST_UNMATCHED = 3


def rule_set(options: Options) -> Rules:
    """The built-in rules and the user's, loaded once for these options. Raises RuleError."""
    kept = vars(options)
    if "rule_set" not in kept:
        teaches = options.rules or options.model == "iree"
        kept["rule_set"] = load_rules([Path(file) for file in options.rules]) if teaches else _untaught_rules()
    rules: Rules = kept["rule_set"]
    return rules


@cache
def _untaught_rules() -> Rules:
    """Nothing can be taught, so neither engine has to see the rules for that, or their facts."""
    rules = load_rules()
    files = {clause.file for relation in rules.relations.values() for clause in relation.clauses}
    return rules.without({file for file in files if file.partition("/")[2].startswith(("taught", "iree"))})


def misspelt_op_warnings(rules: Rules, occurring: Collection[str]) -> Iterator[str]:
    """For each name in the user's rules that no input has, although it has one that is spelt nearly the same."""
    if not rules.op_names:
        return
    from difflib import SequenceMatcher, get_close_matches

    unnamed = sorted(set(occurring) - rules.op_names.keys())
    for name, place in rules.op_names.items():
        for near in get_close_matches(name, unnamed, n=1) if name not in occurring else ():
            matched = sum(block.size for block in SequenceMatcher(None, name, near).get_matching_blocks())
            if len(name) + len(near) - 2 * matched <= _MOST_UNMATCHED:
                yield f"{place}: warning: no input has the op `{name}`; did you mean `{near}`?"
