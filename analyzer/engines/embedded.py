"""clingo's grounder as a Datalog engine. Stratified rules ground to facts, so nothing is left to search."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

import clingo

from whycopy.engines.base import EngineError, Table
from whycopy.engines.pruning import live_relations
from whycopy.engines.rules import Relation, Rules, predicate

_TO_TUPLES = str.maketrans("[]", "()")
_TO_ARRAYS = str.maketrans("()", "[]")


class Clingo:
    name = "clingo"

    def solve(self, rules: Rules, facts: Mapping[str, Table], outputs: Sequence[str]) -> dict[str, Table]:
        relations = live_relations(rules, facts, outputs)
        given = [relation for relation in relations if facts.get(relation.name)]
        program = [clause.text for relation in relations for clause in relation.clauses]
        program += [_loading_rule(relation) for relation in given]
        program += ["#show.", *(_showing_rule(number, rules.relations[name]) for number, name in enumerate(outputs))]
        messages: list[str] = []
        control = clingo.Control(["--warn=none"], logger=lambda _, message: messages.append(message))
        try:
            control.add("\n".join(program))
            control.ground(context=_Facts(facts))
            with control.solve(yield_=True) as models:
                shown = str(
                    clingo.Tuple_([clingo.Number(0), *next(iter(models)).symbols(shown=True), clingo.Number(0)])
                )
        except (RuntimeError, StopIteration) as error:
            raise EngineError(f"clingo failed: {error} {' '.join(messages)}".strip()) from error
        tables: list[Table] = [[] for _ in outputs]
        for row in json.loads(_swap_brackets(shown, _TO_ARRAYS))[1:-1]:
            tables[row[0]].append(tuple(row[2:]))
        return dict(zip(outputs, tables, strict=True))


class _Facts:
    """Hands rows to the grounder as terms, which is several times faster than parsing them as rules."""

    def __init__(self, facts: Mapping[str, Table]) -> None:
        self._facts = facts

    def rows(self, relation: clingo.Symbol) -> Sequence[clingo.Symbol]:
        text = json.dumps(self._facts[relation.string], separators=(",", ":"), ensure_ascii=False)
        return clingo.parse_term(_swap_brackets(f"{text[:-1]},]", _TO_TUPLES)).arguments


def _swap_brackets(text: str, table: dict[int, int]) -> str:
    """JSON arrays and clingo tuples differ only in their brackets. Symbols hold no quotes."""
    parts = text.split('"')
    parts[::2] = '"'.join(parts[::2]).translate(table).split('"')
    return '"'.join(parts)


def _variables(relation: Relation) -> list[str]:
    return [f"X{position}" for position in range(len(relation.columns))]


def _loading_rule(relation: Relation) -> str:
    row = ",".join(_variables(relation))
    return f'{predicate(relation.name)}({row}) :- ({row}) = @rows("{relation.name}").'


def _showing_rule(number: int, relation: Relation) -> str:
    # The second zero keeps a row without columns from being printed as `(n,)`.
    row = _variables(relation)
    return f"#show ({','.join([str(number), '0', *row])}) : {predicate(relation.name)}({','.join(row)})."
