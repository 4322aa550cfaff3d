"""Leaves out the rules that cannot fire on the given facts, and then all that only those rules need.

Both engines pay for every rule that they are given, and compute a relation in full even if its only reader never
fires. Most rules are about operations that a given file does not have, so this follows which symbols each column can
hold.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from whycopy.datalog.engine import Table
from whycopy.datalog.rules import Clause, Relation, Rules

Symbols = list[set[str]]
"""What each symbol column of a relation can hold."""

# Stands for a computed symbol, which is not followed. No real symbol has a quote.
_ANY = {'"'}


def live_relations(rules: Rules, facts: Mapping[str, Table], outputs: Sequence[str]) -> list[Relation]:
    """The relations that `outputs` rest on, each with only its rules that may fire."""
    relations = rules.needed_for(outputs)
    filled: dict[str, Symbols] = {}
    for relation in relations:
        if rows := facts.get(relation.name):
            filled[relation.name] = [
                {row[index] for row in rows} for index, column in enumerate(relation.columns) if column.is_symbol
            ]
    live = _propagate(relations, filled)
    kept = {
        each.name: replace(each, clauses=[clause for clause in each.clauses if id(clause) in live])
        for each in relations
    }
    return Rules(rules.types, kept, []).needed_for(outputs)


def possible_symbols(
    rules: Rules, outputs: Sequence[str], given: Mapping[str, Symbols]
) -> dict[tuple[str, str], set[str]]:
    """By relation and column, all that it can hold on any program. A column that can hold any text is left out."""
    relations = rules.needed_for(outputs)
    columns = {each.name: [column.name for column in each.columns if column.is_symbol] for each in relations}
    filled = {each.name: [_ANY] * len(columns[each.name]) for each in relations if not each.clauses} | dict(given)
    _propagate(relations, filled)
    return {
        (name, column): symbols
        for name in outputs
        for column, symbols in zip(columns[name], filled.get(name) or [set()] * len(columns[name]), strict=True)
        if not symbols >= _ANY
    }


def _propagate(relations: list[Relation], filled: dict[str, Symbols]) -> set[int]:
    """Adds to `filled` what the rules can derive, and gives the `id` of each clause that can fire."""
    readers = defaultdict(list)
    for relation in relations:
        for clause in relation.clauses:
            for name in clause.needs:
                readers[name].append((relation.name, clause))
    live = set()
    waiting = {id(clause): (relation.name, clause) for relation in relations for clause in relation.clauses}
    while waiting:
        ready, waiting = waiting, {}
        for name, clause in ready.values():
            if (given := _head_symbols(clause, filled)) is None:
                continue
            live.add(id(clause))
            known = filled.get(name)
            if known is None or any(not new <= old for new, old in zip(given, known, strict=True)):
                filled[name] = given if known is None else [new | old for new, old in zip(given, known, strict=True)]
                waiting.update((id(reader[1]), reader) for reader in readers[name])
    return live


def _head_symbols(clause: Clause, filled: dict[str, Symbols]) -> Symbols | None:
    """None if the rule cannot fire."""
    if not all(name in filled for name in clause.needs):
        return None
    values: dict[str, set[str]] = {}
    for name, terms in zip(clause.needs, clause.symbols[1:], strict=True):
        for term, possible in zip(terms, filled[name], strict=True):
            if possible >= _ANY:
                continue
            if term.startswith('"'):
                if term[1:-1] not in possible:
                    return None
            elif term != "_":
                values[term] = values.get(term, possible) & possible
                if not values[term]:
                    return None
    return [{term[1:-1]} if term.startswith('"') else values.get(term, _ANY) for term in clause.symbols[0]]
