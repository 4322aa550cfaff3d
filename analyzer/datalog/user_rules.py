"""Users' rule files on top of the built-in rules, with the mistakes that would otherwise pass for a clean result."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from whycopy.base.findings import CODES, Severity
from whycopy.base.options import Model
from whycopy.datalog.id_kinds import check_id_kinds
from whycopy.datalog.loader import extended, load
from whycopy.datalog.own_names import with_own_names
from whycopy.datalog.pruning import possible_symbols
from whycopy.datalog.rules import OWN, VERSION, RuleError, Rules, did_you_mean, documented_relations
from whycopy.datalog.syntax import Node, Statement, atoms, bodies, quoted, read_statements

_VOCABULARY = "Describing your own operations"
# Beside the vocabulary. More rows in these say more about an operation, or make a fold more careful.
_EXTENSIBLE = (
    "user_finding",
    "reads",
    "writes",
    "aliases",
    "forced",
    "read_only",
    "undefined",
    "repetitive",
    "parallel",
    "refused",
)
_CODE = re.compile(r"[A-Za-z][\w./-]*", re.ASCII)
_OP_NAME = re.compile(r"[A-Za-z_]\w*(?:\.[\w$]+)+")
# Names that every release keeps. The reasons in other columns may come and go, so a stale one only gets a warning.
_CLOSED_COLUMNS = {"code": "finding code", "fold": "fold", "name": "model"}


def with_user_rules(
    built_in: Rules, built_in_files: list[Path], paths: Sequence[Path], seen: dict[Path, bytes]
) -> Rules:
    """Adds each file that is read to `seen`."""
    statements = with_own_names([read_statements(path, seen, is_users=True) for path in paths], built_in)
    clauses = [statement for statement in statements if statement.node.data == "clause"]
    for statement in clauses:
        _check_head(statement, built_in)
    rules = extended(built_in, statements)
    if cycle := _cycle_through_built_in(clauses, rules, built_in):
        try:
            rules = load(built_in_files, then=statements)
        except RuleError:
            raise cycle from None
    warnings = [*check_id_kinds(clauses, rules, built_in), *_check_constants(clauses, rules, built_in)]
    return replace(
        rules,
        user_codes=_user_codes(clauses, rules),
        spans_functions=any(_reads_program(statement, built_in) for statement in clauses),
        op_names=_op_names(clauses),
        warnings=list(
            dict.fromkeys([*warnings, *_names_without_dialect(clauses, built_in), *_hidden_in_vain(statements, rules)])
        ),
    )


def _extensible() -> list[str]:
    return [*documented_relations()[_VOCABULARY], *_EXTENSIBLE]


def _body_atoms(statement: Statement) -> list[Node]:
    return atoms(statement.node.children[1:])


def _check_head(statement: Statement, built_in: Rules) -> None:
    name = statement.node.children[0].children[0]
    if name in built_in.relations and name not in _extensible():
        advice = "`user_finding` adds a finding" if name == "finding" else "declare a relation of your own with `.decl`"
        raise statement.error(name, f"whycopy derives `{name}`, and your rules cannot add rows to it; {advice}")
    if name == "vocabulary":
        stated = re.fullmatch(r"vocabulary\s*\(\s*(\d{1,9})\s*\)\s*\.", statement.text)
        if not stated or not 1 <= int(stated[1]) <= VERSION:
            cause = (
                f"this whycopy reads `vocabulary(1).` to `vocabulary({VERSION}).`; a later one needs a later whycopy"
            )
            raise statement.error(name, cause)


def _cycle_through_built_in(clauses: list[Statement], rules: Rules, built_in: Rules) -> RuleError | None:
    """The error to give if such a cycle turns out to hold a negation."""
    for statement in clauses:
        head = statement.node.children[0].children[0]
        for name in (atom.children[0] for atom in _body_atoms(statement) if head in built_in.relations):
            if name != head and any(source.name == head for source in rules.needed_for([name])):
                return statement.error(
                    name, f"`{head}` cannot be derived from `{name}`, which is itself derived from it"
                )
    return None


def _reads_program(statement: Statement, built_in: Rules) -> bool:
    """Whether the rule could say one thing about a function alone, and another about it among others."""
    mentioned = [atom.children[0] for atom in _body_atoms(statement)]
    if mentioned == ["dialect"] and statement.node.children[0].children[0] in documented_relations()[_VOCABULARY]:
        # A rule for a whole dialect, as long as it is about the very names that it finds.
        described, found = (atom.children[1] for atom in (statement.node.children[0], *_body_atoms(statement)))
        return bool(described != found)
    return any(name in built_in.relations for name in mentioned)


def _check_constants(clauses: list[Statement], rules: Rules, built_in: Rules) -> Iterator[str]:
    asked = [
        (statement, str(atom.children[0]), column.name, term)
        for statement in clauses
        for literals in bodies(statement.node)
        for atom in atoms(literals)
        if atom.children[0] in built_in.relations and atom.children[0] not in documented_relations()[_VOCABULARY]
        for argument, column in zip(atom.children[1:], rules.relations[atom.children[0]].columns, strict=True)
        for term in _strings_for(argument, literals)
    ]
    given = {"finding": [frozenset(CODES)], "model": [frozenset(map(str, Model))]}
    possible = possible_symbols(rules, sorted({name for _, name, _, _ in asked}), given)
    for statement, name, column, term in asked:
        symbol, choices = quoted(term) or "", fold_names(built_in) if column == "fold" else possible.get((name, column))
        if choices and symbol not in choices:
            advice = did_you_mean(symbol, choices) or f"; it is one of {', '.join(sorted(choices))}"
            if column in _CLOSED_COLUMNS and (column != "name" or name == "model"):
                raise statement.error(term, f"there is no {_CLOSED_COLUMNS[column]} `{symbol}`{advice}")
            yield statement.warning(term, f"the column `{column}` of `{name}` never holds `{symbol}`{advice}")


def fold_names(built_in: Rules) -> set[str]:
    """Those that the heads of the built-in rules spell out. Python's list of the folds lies in a later layer."""
    names = set()
    for relation in built_in.relations.values():
        columns = [column.name for column in relation.columns if column.is_symbol]
        if "fold" in columns:
            names |= {clause.symbols[0][columns.index("fold")] for clause in relation.clauses}
    return {name[1:-1] for name in names if name.startswith('"')}


def _strings_for(term: Node, literals: list[Node]) -> list[Node]:
    """The string that the term is, or those that it is compared with."""
    comparisons = (each.children for each in literals if each.data == "comparison" and term.data == "variable")
    others = [other for left, _, right in comparisons for one, other in ((left, right), (right, left)) if one == term]
    return [each for each in (term, *others) if quoted(each) is not None]


def _user_codes(clauses: list[Statement], rules: Rules) -> list[str]:
    """They have to be known before any input is, since `--fail-on` checks its words against them."""
    codes: set[str] = set()
    relation = rules.relations["user_finding"]
    for statement in (each for each in clauses if each.node.children[0].children[0] == "user_finding"):
        alone = replace(
            relation, name="", clauses=[each for each in relation.clauses if each.statement == statement.text]
        )
        found = possible_symbols(replace(rules, relations=rules.relations | {"": alone}), [""], {})
        possible = {column: symbols for (_, column), symbols in found.items()}
        _, code, severity, *_ = statement.node.children[0].children
        for term, column in ((code, "code"), (severity, "severity")):
            if column not in possible:
                raise statement.error(
                    term, f"the {column} must be a string that stands in your rules, not a computed one"
                )
        for wrong in sorted(possible["severity"] - set(get_args(Severity))):
            raise statement.error(severity, f"there is no severity `{wrong}`; it is one of error, warning, note")
        for name in sorted(possible["code"]):
            if name in (*CODES, *get_args(Severity)):
                raise statement.error(code, f"`{name}` already means something to whycopy; choose a code of your own")
            if not _CODE.fullmatch(name):
                raise statement.error(code, "a code starts with a letter, and has only letters, digits and `-_./`")
        codes |= possible["code"]
    return sorted(codes)


def _op_names(clauses: list[Statement]) -> dict[str, str]:
    places: dict[str, str] = {}
    for statement in clauses:
        for term in statement.node.find_data("constant"):
            if _OP_NAME.fullmatch(name := quoted(term) or ""):
                places.setdefault(name, statement.place(term))
    return places


def _names_without_dialect(clauses: list[Statement], built_in: Rules) -> Iterator[str]:
    """Custom syntax leaves out `func.` and `builtin.`, but the facts never do."""
    for statement in clauses:
        for literals in bodies(statement.node):
            for name, *terms in (atom.children for atom in atoms([statement.node.children[0], *literals])):
                columns = built_in.relations[name].columns if name in built_in.relations else []
                for argument, column in zip(terms, columns, strict=False):
                    is_op_name = column.type == "Name" and column.name in ("name", "terminator")
                    for term in _strings_for(argument, literals) if is_op_name else ():
                        if "." not in (short := quoted(term) or ""):
                            cause = f"`{short}` matches no op, since an op's name has its dialect, as in `func.call`"
                            yield statement.warning(term, cause)


def _hidden_in_vain(statements: list[Statement], rules: Rules) -> Iterator[str]:
    """A `.decl` of a relation that was meant to be extended makes it the user's own, which whycopy never reads."""
    read = {
        *rules.outputs,
        *(name for each in rules.relations.values() for clause in each.clauses for name in clause.mentions),
    }
    for statement in (each for each in statements if each.node.data == "declaration"):
        name = statement.node.children[1]
        if name.startswith(OWN) and name.removeprefix(OWN) in _extensible() and name not in read:
            yield statement.warning(
                name, f"this hides whycopy's own `{name}`; remove the `.decl` to add rows to that one"
            )
