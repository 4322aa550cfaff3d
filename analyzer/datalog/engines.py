"""The engines that evaluate rules/*.dl."""

import shutil
from collections.abc import Mapping, Sequence

from whycopy.datalog.engine import Engine, EngineError, Table
from whycopy.datalog.pruning import live_relations
from whycopy.datalog.rules import Rules
from whycopy.datalog.souffle_version import souffle_too_old

__all__ = ["Engine", "EngineError", "Table", "available_engines", "select_engine", "souffle_too_old"]

# Soufflé derives rows faster, but is slow to read each rule. docs/performance.md has the measurements.
_FEWEST_FACTS_FOR_SOUFFLE = 20_000
_FEWEST_FACTS_FOR_EACH_RULE = 150


def available_engines() -> list[str]:
    return ["clingo", "souffle"] if shutil.which("souffle") and not souffle_too_old() else ["clingo"]


def select_engine(name: str = "auto") -> Engine:
    if name == "clingo" or (name == "auto" and "souffle" not in available_engines()):
        from whycopy.datalog.embedded import Clingo

        return Clingo()
    if name == "auto":
        return _Quickest()
    from whycopy.datalog.souffle import INSTALLATION_PAGE, Souffle

    if (executable := shutil.which("souffle")) and not souffle_too_old():
        return Souffle(executable)
    advice = f"install it as {INSTALLATION_PAGE} describes, or use `--engine clingo`, which is built in"
    raise EngineError(f"{souffle_too_old() or 'there is no `souffle` on PATH'}: {advice}")


class _Quickest:
    """Chooses by the size of the first question, and stays with that engine."""

    name = "auto"

    def __init__(self) -> None:
        self._chosen: Engine | None = None

    def solve(self, rules: Rules, facts: Mapping[str, Table], outputs: Sequence[str]) -> dict[str, Table]:
        if self._chosen is None:
            live = live_relations(rules, facts, outputs)
            least = _FEWEST_FACTS_FOR_EACH_RULE * sum(len(relation.clauses) for relation in live)
            is_large = sum(map(len, facts.values())) >= max(least, _FEWEST_FACTS_FOR_SOUFFLE)
            self._chosen = select_engine("souffle" if is_large else "clingo")
        return self._chosen.solve(rules, facts, outputs)
