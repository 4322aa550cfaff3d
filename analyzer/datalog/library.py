"""The rules that ship in rules/, translated once and then kept in the cache."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from whycopy.base.cache import cache_path
from whycopy.datalog.rules import RULES_FOLDER, Clause, Column, Relation, Rules


def load_rules(extra_files: Sequence[Path] = ()) -> Rules:
    """The rules in rules/, and those of `extra_files`, which may use and extend them."""
    return _load([*_builtin_files(), *extra_files]) if extra_files else _builtin_rules()


def _builtin_files() -> list[Path]:
    return [RULES_FOLDER / "main.dl", *sorted(RULES_FOLDER.glob("folds/*.dl"))]


def _load(paths: list[Path]) -> Rules:
    # With the built-in rules in the cache, most runs never need the parser.
    from whycopy.datalog.loader import load

    return load(paths)


@cache
def rules_digest() -> str:
    """Changes whenever the built-in rules or their translation do."""
    here = Path(__file__).parent
    sources = [*sorted(RULES_FOLDER.rglob("*.dl")), here / "datalog.lark", *sorted(here.glob("*.py"))]
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sources)).hexdigest()[:24]


@cache
def _builtin_rules() -> Rules:
    stored = cache_path(f"rules-{rules_digest()}.json")
    with contextlib.suppress(OSError, ValueError, TypeError):
        types, listed = json.loads(stored.read_bytes())
        relations = {}
        for name, columns, doc, file, declaration, clauses in listed:
            relations[name] = Relation(name, [Column(*each) for each in columns], doc, file, declaration)
            relations[name].clauses = [Clause(*each) for each in clauses]
        return Rules(types, relations, [])
    rules = _load(_builtin_files())
    with contextlib.suppress(OSError):
        partial = stored.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps([rules.types, [list(vars(each).values()) for each in rules.relations.values()]]))
        partial.replace(stored)
    return rules
