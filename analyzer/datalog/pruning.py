"""Leaves out the rules that cannot fire on the given facts, and then all that only those rules need.

Both engines pay for every rule that they are given, and compute a relation in full even if its only reader never
fires. Most rules are about operations that a given file does not have, so this follows which symbols each column can
hold.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter

from whycopy.datalog.engine import Table
from whycopy.datalog.rules import Clause, Relation, Rules

Symbols = Sequence[frozenset[str]]
"""What each symbol column of a relation can hold."""

# Stands for a computed symbol, which is not followed. No real symbol has a quote.
_ANY = frozenset('"')


def live_relations(rules: Rules, facts: Mapping[str, Table], outputs: Sequence[str]) -> Sequence[Relation]:
    """The relations that `outputs` rest on, each with only its rules that may fire."""
    given = [
        (relation.name, tuple(frozenset(map(itemgetter(index), rows)) for index in _symbol_columns(relation)))
        for relation in rules.needed_for(outputs)
        if (rows := facts.get(relation.name))
    ]
    return _live_relations(rules, tuple(outputs), tuple(given))


def _symbol_columns(relation: Relation) -> list[int]:
    return [index for index, column in enumerate(relation.columns) if column.is_symbol]


# The rounds of a fold ask the same questions about the same kinds of operation.
@lru_cache(maxsize=256)
def _live_relations(
    rules: Rules, outputs: tuple[str, ...], given: tuple[tuple[str, Symbols], ...]
) -> Sequence[Relation]:
    relations = rules.needed_for(outputs)
    live = _propagate(relations, dict(given))
    kept = {each.name: each.with_clauses([one for one in each.clauses if id(one) in live]) for each in relations}
    return Rules(rules.types, kept, []).needed_for(outputs)


def possible_symbols(
    rules: Rules, outputs: Sequence[str], given: Mapping[str, Symbols]
) -> dict[tuple[str, str], frozenset[str]]:
    """By relation and column, all that it can hold on any program. A column that can hold any text is left out."""
    relations = rules.needed_for(outputs)
    columns = {each.name: [column.name for column in each.columns if column.is_symbol] for each in relations}
    filled: dict[str, Symbols] = {each.name: [_ANY] * len(columns[each.name]) for each in relations if not each.clauses}
    filled |= given
    _propagate(relations, filled)
    return {
        (name, column): symbols
        for name in outputs
        for column, symbols in zip(columns[name], filled.get(name) or [frozenset()] * len(columns[name]), strict=True)
        if not symbols >= _ANY
    }


def _propagate(relations: Sequence[Relation], filled: dict[str, Symbols]) -> set[int]:
    """Adds to `filled` what the rules can derive, and gives the `id` of each clause that can fire."""
    live, readers = set(), defaultdict[str, dict[int, tuple[str, Clause]]](dict)
    waiting = {id(clause): (relation.name, clause) for relation in relations for clause in relation.clauses}
    # Sources come before their readers, so only a clause on a cycle is visited again.
    while waiting:
        ready, waiting = waiting, {}
        for key, reader in ready.items():
            name, clause = reader
            for source in clause.needs:
                readers[source][key] = reader
                if source not in filled:
                    break
            else:
                if (given := _head_symbols(clause, filled)) is None:
                    continue
                live.add(key)
                known = filled.get(name)
                if known is None or not all(map(frozenset.issubset, given, known)):
                    filled[name] = given if known is None else list(map(frozenset.union, given, known))
                    waiting |= readers[name]
    return live


def _head_symbols(clause: Clause, filled: dict[str, Symbols]) -> Symbols | None:
    """None if the rule cannot fire, although each relation that it needs may have rows."""
    values: dict[str, frozenset[str]] = {}
    for name, terms in zip(clause.needs, clause.symbols[1:], strict=True):
        for term, possible in zip(terms, filled[name], strict=True) if terms else ():
            if term == "_" or possible >= _ANY:
                continue
            if term[0] == '"':
                if term[1:-1] not in possible:
                    return None
            else:
                values[term] = values[term] & possible if term in values else possible
                if not values[term]:
                    return None
    return [frozenset([term[1:-1]]) if term[0] == '"' else values.get(term, _ANY) for term in clause.symbols[0]]
